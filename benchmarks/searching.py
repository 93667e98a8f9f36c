"""How well `identify` ranks calls for one suspect, and what `population check` finds.

    python benchmarks/searching.py SHARED [SYSTEM...]

The check's thresholds were set on `speech/population`, which is therefore not reported for it.
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from common import BUILD, install_test_model, print_table

from forensic_spk.audio.channels import WHOLE
from forensic_spk.parallel import pmap
from forensic_spk.populations.population import filtered
from forensic_spk.populations.store import open_population
from forensic_spk.research.gallery import Gallery
from forensic_spk.research.population_check import check_population, mislabelled
from forensic_spk.research.searched import hear, read_labelled
from forensic_spk.storage.cache import Cache
from forensic_spk.storage.tables import to_csv
from forensic_spk.systems.store import open_system
from forensic_spk.testing.voices import write_wav

PLANTED = 20


def foreign(shared):
    """Each set's members. Of the actors, the two calm styles."""
    where = {"volunteers": [], "mandarin": [], "actors": ["style=calm", "style=neutral"]}
    for name, chosen in where.items():
        population = open_population(shared / "speech/foreign" / name / "recordings.csv")
        yield name, filtered(population.members, chosen)


def firsts(members):
    return list({member.speaker: member for member in reversed(members)}.values())


def two_party(members):
    """Each member in three turns with the next, as (path, speakers)."""
    for number, pair in enumerate(zip(members, [*members[1:], members[0]], strict=True)):
        turns = [np.array_split(one.file.voice().speech(8000, 0.3).samples, 3) for one in pair]
        samples = np.concatenate([turn for both in zip(*turns, strict=True) for turn in both])
        path = write_wav(BUILD / "two-party" / f"{number}.wav", samples, 8000)
        yield path, {one.speaker for one in pair}


def searches(shared):
    def alone(members):
        return [(Path(one.file.listed.path), {one.speaker}) for one in members]

    members = open_population(shared / "speech/population/recordings.csv").members
    known = firsts(filtered(members, ["condition=studio"]))
    used = {(one.speaker, one.session) for one in known}
    phone = [
        m for m in filtered(members, ["condition=phone"]) if (m.speaker, m.session) not in used
    ]
    yield "Telephone calls", known, alone(phone)
    yield "The same, two parties", known, list(two_party(firsts(phone)))
    for name, own in foreign(shared):
        yield name, firsts(own), alone(one for one in own if one not in firsts(own))


def ranking(system, known, calls):
    """For each suspect alone: how many calls without them outrank each call with them."""
    read = read_labelled(system, [one.file for one in known], Cache.shared(), False)
    heard = list(pmap(partial(hear, system, WHOLE), [path for path, _ in calls]))
    above = []
    for index, speaker in enumerate(read.speakers):
        gallery = Gallery(system, [speaker], [[own[index]] for own in read.parts])
        scores = np.array([max(gallery.scores(v.pieces).mean() for v in own) for own in heard])
        holds = np.array([speaker in speakers for _, speakers in calls])
        above += [np.mean(scores[~holds] > score) for score in scores[holds]]
    above = np.array(above)
    return len(calls), f"{np.mean(above == 0):.0%}", f"{np.mean(above <= 0.05):.0%}"


def planted(system, members):
    """How many of the faults are found, each planted alone in the labels."""
    rng, found = np.random.default_rng(0), Counter()
    for index in rng.permutation(len(members))[:PLANTED]:
        moved = members[index]
        others = sorted({m.speaker for m in members if m.sex == moved.sex} - {moved.speaker})
        other = str(rng.choice(others))
        for name, wanted in (("twin", {"twin", moved.speaker}), (other, {other})):
            changed = [replace(m, speaker=name) if m is moved else m for m in members]
            found[len(wanted)] += any(
                set(f.speakers) == wanted for f in mislabelled(system, changed)
            )
    return f"{found[2]} of {PLANTED}", f"{found[1]} of {PLANTED}"


def alarms(name, members):
    rows = [(m.file.listed.path, m.speaker, m.session, m.sex) for m in members]
    (listing := BUILD / "checked.csv").write_bytes(
        to_csv([("path", "speaker", "session", "sex"), *rows])
    )
    counts = Counter(finding.code for finding in check_population(listing, name).findings)
    codes = ("one-person-two-names", "two-people-one-name", "several-voices", "doubtful-sex")
    return [counts[code] for code in codes]


def main(shared, names):
    install_test_model(shared)
    systems = {name: open_system(name) for name in names}
    rows = [
        (title, name, *ranking(system, known, calls))
        for title, known, calls in searches(shared)
        for name, system in systems.items()
    ]
    print_table(("Searched", "System", "Calls", "Ranked first", "In the first 5%"), rows)
    rows = [
        (title, name, len(firsts(own)), len(own), *alarms(name, own), *planted(system, own))
        for title, own in foreign(shared)
        for name, system in systems.items()
    ]
    raised = ("Two names", "Two people", "Several voices", "Sex")
    found = ("Planted: two names", "Planted: two people")
    print_table(("Set", "System", "Speakers", "Files", *raised, *found), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["classic", "neural"])
