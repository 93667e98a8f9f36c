"""A system that is validated in one pair of conditions, and the weight that it gives to a pair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.conditions import Cell
from forensic_spk.comparison import reasons, validation
from forensic_spk.comparison.backend import Scorer, TrialData
from forensic_spk.comparison.results import Basis, Fit, Refusal
from forensic_spk.lr import caution
from forensic_spk.parallel import expect, pmap
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.population import LEAST_SPEAKERS, repeat_speakers
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System

Setting = tuple[Cell, Cell, str]
"""The cells of the questioned and the known recording, and the sex of the trials."""
RECORDINGS_AT_ONCE = 64


@dataclass(frozen=True)
class Weight:
    log10_lrs: Array
    """Before any bound. Any after the first are from the resampled calibrations."""
    fit: Fit


@dataclass(frozen=True)
class Weigher:
    system: System
    basis: Basis
    data: TrialData
    lrs: Arrays
    """The arrays of `validation.validate`."""

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.system, self.data, self.basis.sex)

    def features(self, questioned: Sequence[Pieces], known: Sequence[Pieces]) -> Array:
        """(questioned, known, features). Every piece meets every piece, and their mean counts."""
        second, rows = Pieces.joined(known), []
        for start in range(0, len(questioned), RECORDINGS_AT_ONCE):
            first = questioned[start : start + RECORDINGS_AT_ONCE]
            rows.append(_means(self.scorer(Pieces.joined(first), second), first))
        return _means(np.concatenate(rows).swapaxes(0, 1), known).swapaxes(0, 1)

    def weigh(self, features: Array, *, interval: bool) -> Weight:
        """One pair, from its features."""
        rule = self.basis.validation.rule
        assert rule
        log10_lrs = []
        for n, own in enumerate(rule.inputs(features[None])):
            others = self.lrs[f"resampled/{n}"] @ np.append(own, 1) if interval else []
            log10_lrs.append(np.r_[rule.calibrations[n](own), others][:, None])
        excesses = rule.norms.excesses(features[None])
        given = rule.caution(log10_lrs, excesses)
        return Weight(given[:, 0], reasons.fit(rule, features, excesses))


def weighers(
    matcher: Matcher, settings: Iterable[Setting]
) -> tuple[dict[Setting, Weigher], tuple[Refusal, ...]]:
    """A weigher for each setting in which the population has enough speakers, or else why not."""
    counts, left_out = repeat_speakers(matcher.included), len(matcher.excluded)
    settings = list(dict.fromkeys(settings))
    # Counted first from the list, so that a hopeless population is never prepared.
    short = {one: counts[one[2]] for one in settings if counts[one[2]] < LEAST_SPEAKERS}
    hopeful = [one for one in settings if one not in short]
    # The longest first: its windows serve the shorter ones.
    cells = sorted({cell for one in hopeful for cell in one[:2]}, key=lambda c: -c.speech_s)
    expect(len(cells) * len({(m.speaker, m.session) for m in matcher.included}) + len(hopeful))
    sides = {cell: matcher.side(cell) for cell in cells}
    data = {
        (first, second): TrialData.of(
            matcher.system, sides[first], sides[second], quick=matcher.quick
        )
        for first, second in dict.fromkeys(one[:2] for one in hopeful)
        if sides[first].pieces and sides[second].pieces
    }
    for one in hopeful:
        count = validation.speakers_with_trials(data[one[:2]], one[2]) if one[:2] in data else 0
        if count < LEAST_SPEAKERS:
            short[one] = count

    def validated(setting: Setting) -> Weigher:
        first, second, sex = sides[setting[0]], sides[setting[1]], setting[2]
        method = (validation.REVISION, caution.shipped(), matcher.system.sha256, matcher.quick)
        key = files.digest(method, first.key, second.key, sex)
        make = partial(validation.validate, matcher.system, data[setting[:2]], sex)
        figures, lrs = Cache.shared().fetch(key, validation.Validation, make)
        basis = Basis(first.match, second.match, sex, figures)
        return Weigher(matcher.system, basis, data[setting[:2]], lrs)

    good = [one for one in hopeful if one not in short]
    # A single validation has the cores to itself.
    made = (
        pmap(validated, good, "Validating", local=True) if len(good) > 1 else map(validated, good)
    )
    refusals = (Refusal(*one, reasons.too_few(n, one[2], left_out)) for one, n in short.items())
    return dict(zip(good, made, strict=True)), tuple(refusals)


def _means(features: Array, recordings: Sequence[Pieces]) -> Array:
    """The mean of each recording's rows."""
    counts = np.array([len(one) for one in recordings])
    means: Array = np.add.reduceat(features, counts.cumsum() - counts) / counts[:, None, None]
    return means
