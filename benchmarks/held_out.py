"""Comparing speakers who are not in the population, through the same code as `fspk compare`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import BUILD

from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Description
from forensic_spk.audio.recording import REVISION
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.results import Examined
from forensic_spk.comparison.run import run
from forensic_spk.errors import AudioError
from forensic_spk.lr.metrics import cllr
from forensic_spk.populations.builtin import BuiltinMatcher
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache

CACHE = Cache(BUILD / "case-cache")


@dataclass(frozen=True)
class Item:
    path: Path
    speaker: str
    sex: str
    examined: Examined | None
    """None where fspk refuses the file."""


def item(path, member, *, known, sex_stated=True):
    def describe():
        try:
            return load(path).description, {}
        except AudioError:
            return None, {}

    sha256, kind = files.file_sha256(path), Description | None
    if (description := CACHE.fetch(files.digest(sha256, REVISION), kind, describe)[0]) is None:
        return Item(path, member.speaker, member.sex, None)
    examined = Examined(
        f"{'R' if known else 'E'} {member.speaker}",
        path.name,
        sha256,
        member.speaker * known,
        WHOLE,
        description,
        sex=member.sex * (sex_stated and not known),
    )
    return Item(path, member.speaker, member.sex, examined)


def compared(matcher, evidence, references):
    """For each pair of one sex: whether it is of one speaker, and its comparison or None."""
    pairs = [(e, r) for e in evidence for r in references if e.sex == r.sex]
    good = [(e, r) for e, r in pairs if e.examined and r.examined]
    tasks = [
        Task(e.examined.id, e.path.name, (e.examined.id,), r.speaker, (r.examined.id,))
        for e, r in good
    ]
    items = {one.examined.id: one for one in (*evidence, *references) if one.examined}
    outcome = run(
        matcher.without({one.speaker for one in (*evidence, *references)}),
        Plan(population="builtin" * isinstance(matcher, BuiltinMatcher)),
        [one.examined for one in items.values()],
        tasks,
        lambda examined: load(items[examined.id].path),
        CACHE,
        brief=True,
    )
    found = zip(good, outcome.result.comparisons, strict=True)
    refused = [(e, r) for e, r in pairs if not (e.examined and r.examined)]
    return [(e.speaker == r.speaker, c) for (e, r), c in found] + [
        (e.speaker == r.speaker, None) for e, r in refused
    ]


def log10_lrs(pairs):
    """Of the same-speaker and the different-speaker pairs. A withheld LR counts as 1."""
    values = np.array([(c and c.log10_lr) or 0.0 for _, c in pairs])
    same = np.array([same for same, _ in pairs])
    return values[same], values[~same]


def cost(pairs):
    return cllr(*log10_lrs(pairs))


def withheld(pairs):
    return np.mean([c is None or c.log10_lr is None for _, c in pairs])


def with_verdict(pairs, verdict):
    return np.mean([bool(c and c.fit and c.fit.verdict == verdict) for _, c in pairs])
