"""Grouped calls and `link`, on speakers whom the population does not hold.

    python benchmarks/casework.py SHARED [SYSTEM...]

In each of three folds, up to ten speakers of each sex are in the case, and the rest are the
population. Everything runs through real cases. A withheld LR counts as 1. It needs sox.
"""

import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from common import BUILD, install_test_model, print_table

import forensic_spk as fspk
from forensic_spk.lr.metrics import cllr
from forensic_spk.populations.population import LEAST_SPEAKERS, filtered
from forensic_spk.populations.store import open_population
from forensic_spk.storage.tables import to_csv
from forensic_spk.testing.voices import write_wav

WORK = BUILD / "casework"
FOLDS = 3
CALL_S = 15
LINE = "equalizer 900 1q 9 equalizer 2400 1q -8 sinc 300-3400 gain -n -3"
"""A colouring that every call of a set shares, and that no population has."""


def folds(members):
    """The held-out speakers of one sex, and the CSV of everyone outside their fold."""
    sexes = {sex: sorted({m.speaker for m in members if m.sex == sex}) for sex in "FM"}
    for fold in range(FOLDS):
        held = [own[fold::FOLDS][: len(own) - LEAST_SPEAKERS] for own in sexes.values()]
        rest = [
            m for m in filtered(members, ["condition=studio"]) if m.speaker not in held[0] + held[1]
        ]
        rows = [(m.file.listed.path, m.speaker, m.session, m.sex) for m in rest]
        listing = WORK / f"population-{fold}.csv"
        listing.write_bytes(to_csv([("path", "speaker", "session", "sex"), *rows]))
        for speakers in held:
            yield [m for m in members if m.speaker in speakers], str(listing)


def copied(member):
    return shutil.copy(member.file.listed.path, WORK / f"{member.file.sha256}.wav")


def on_one_line(member):
    speech = member.file.voice().portion(0, CALL_S).speech(16000, pause_s=0.3)
    source = write_wav(WORK / "source.wav", 0.2 * speech.samples / np.abs(speech.samples).max())
    path = WORK / f"line-{member.file.sha256}.wav"
    options = ["-r", "8000", "-e", "gsm-full-rate"]
    subprocess.run(["sox", "-V1", "-R", source, *options, path, *LINE.split()], check=True)
    return path


def case_of(calls, make):
    """A case with these calls as evidence, and the speaker behind each id."""
    case = fspk.Case.create(tempfile.mkdtemp(dir=WORK))
    for call in calls:
        fspk.add_evidence(case, [make(call)], sex=call.sex)
    ids = [one.id for one in case.active("evidence")]
    return case, {one: call.speaker for one, call in zip(ids, calls, strict=True)}


def grouped(held, condition, make, plan):
    """Trials of single calls, then of those calls grouped. The first session is the reference."""
    known = {m.speaker: m for m in reversed(filtered(held, ["condition=studio"]))}
    calls = [m for m in filtered(held, [condition]) if m.session != known[m.speaker].session]
    calls = [m for m in calls if sum(other.speaker == m.speaker for other in calls) > 1]
    case, truth = case_of(calls, make)
    for speaker, member in known.items():
        fspk.add_references(case, speaker, [member.file.listed.path])
    single = fspk.compare(case, plan).comparisons
    for speaker in {call.speaker for call in calls}:
        ids = [one for one, own in truth.items() if own == speaker]
        truth[fspk.add_group(case, speaker, ids, "Known to be one speaker.").id] = speaker
    return [
        [(truth[c.evidence_id] == c.speaker, c.log10_lr, c.validation) for c in comparisons]
        for comparisons in (single, fspk.compare(case, plan).comparisons)
    ]


def linked(calls, make, plan):
    """For each pair: whether it is of one speaker, its LR, and whether a group holds it."""
    case, truth = case_of(calls, make)
    links = fspk.link(case, plan)
    joined = {frozenset(pair) for group in links.group_ids for pair in combinations(group, 2)}
    return [
        (truth[p.first_id] == truth[p.second_id], p.log10_lr, {p.first_id, p.second_id} in joined)
        for p in links.pairs
    ]


def figures(trials):
    """Same-speaker and different-speaker log10 LRs, and the cells that both tables have."""
    same, different = (
        np.array([lr or 0.0 for truth, lr, _ in trials if truth == kind]) for kind in (True, False)
    )
    withheld = np.mean([lr is None for _, lr, _ in trials])
    counts = f"{len(same)} + {len(different)}"
    return (
        counts,
        f"{withheld:.0%}",
        f"{cllr(same, different):.2f}",
        f"{np.mean(different > 1):.1%}",
    )


def main(shared, systems):
    install_test_model(shared)
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    members = open_population(shared / "speech/population/recordings.csv").members
    foreign = open_population(shared / "speech/foreign/volunteers/recordings.csv").members
    men = sorted({one.speaker for one in foreign if one.sex == "M"})[:20]
    sets = {"Telephone": ("condition=phone", copied), "One line": ("condition=studio", on_one_line)}
    groups, links = defaultdict(list), defaultdict(list)
    for system in systems:
        for held, listing in folds(members):
            plan = fspk.Plan(system, listing)
            for name, (condition, make) in sets.items():
                both = grouped(held, condition, make, plan)
                for way, trials in zip(("single", "two together"), both, strict=True):
                    groups[system, name, way] += trials
                links[system, name] += linked(filtered(held, [condition]), make, plan)
        plan = fspk.Plan(system, str(shared / "speech/population/studio-only.csv"))
        calls = [one for one in foreign if one.speaker in men]
        links[system, "One line, many languages"] = linked(calls, on_one_line, plan)
    shutil.rmtree(WORK)

    headings = ("Trials", "Withheld", "Cllr", "Different, LR > 10")
    rows = [
        (*key, *figures(own), f"{np.mean([v.cllr for _, _, v in own if v]):.2f}")
        for key, own in groups.items()
    ]
    print_table(("System", "Calls", "Weighed", *headings, "Claimed Cllr"), rows)
    rows = [
        (*key, *figures(own), *(f"{np.mean([j for t, _, j in own if t == k]):.1%}" for k in (1, 0)))
        for key, own in links.items()
    ]
    print_table(("System", "Calls", *headings, "Same, grouped", "Different, grouped"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["classic", "neural"])
