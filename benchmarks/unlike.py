"""Whether LRs stay true when both recordings are unlike the population.

    python benchmarks/unlike.py SHARED [classic] [builtin] [neural] [SET...]

The population is speech/population/studio-only.csv, or the built-in one. In the altered sets, each
of its speakers gives 12.5 s of speech from each of two sessions, and a fifth of each sex at a time
are taken out of it. Every evidence meets every reference of its sex. It needs sox.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from alterations import alter
from common import BUILD, install_test_model, print_table
from held_out import compared, cost, item, log10_lrs, with_verdict, withheld

from forensic_spk.parallel import pmap
from forensic_spk.populations.builtin import BuiltinMatcher
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.store import open_population
from forensic_spk.sources.lists import read_source
from forensic_spk.systems.store import open_system

FOREIGN = {
    "actors, neutral against calm": ("actors", "neutral", "calm"),
    "actors, angry against calm": ("actors", "angry-strong", "calm"),
    "mandarin": ("mandarin", "1", "2"),
    "volunteers": ("volunteers", "1", "2"),
}
ALTERED = (
    "speed x0.8", "speed x1.38", "music", "mains buzz", "noise", "room", "noise reduction",
    "sox GSM",
)  # fmt: skip
FURTHER = (
    "speed x0.88",
    "noise dog-bark_2-114280-A.opus",
    "room phone_kitchen_hhp_0.flac",
    "noise baby-cry_1-187207-A.opus",
)
SETUPS = ("classic", "builtin", "neural")
SPLITS = 5
SPEECH_S = 12.5


def foreign(shared, folder, questioned, known):
    listed = read_source(shared / "speech/foreign" / folder / "recordings.csv")
    return [
        [
            [item(Path(one.path), one, known=side) for one in listed if Path(one.path).stem == stem]
            for stem, side in ((questioned, False), (known, True))
        ]
    ]


def altered_item(shared, kind, job):
    member, known = job
    path = BUILD / "altered" / f"{kind} {member.speaker} {member.session}.wav"
    if not path.exists():
        voice, factor = member.file.load().voice, float(kind.partition(" x")[2] or 1)
        start_s, end_s = voice.portion(3, 3 + SPEECH_S * factor).spans[[0, -1], [0, 1]]
        rng = np.random.default_rng(int(member.file.sha256[:8], 16))
        alter(kind, voice.signal.read(start_s - 0.3, end_s + 0.3), path, shared / "sounds", rng)
    return item(path, member, known=known)


def altered(shared, members, kind):
    sessions = {}
    for member in sorted(members, key=lambda m: (m.sex, m.speaker, m.session)):
        sessions.setdefault(member.speaker, []).append(member)
    sides = [
        list(
            pmap(
                partial(altered_item, shared, kind), [(own[n], not n) for own in sessions.values()]
            )
        )
        for n in (1, 0)
    ]
    return [[side[split::SPLITS] for side in sides] for split in range(SPLITS)]


def figures(pairs):
    same, different = log10_lrs(pairs)
    shares = (
        (different > 1).mean(),
        (different >= 2).mean(),
        (same < -1).mean(),
        with_verdict(pairs, "unlike"),
        withheld(pairs),
    )
    return (f"{len(same)}, {len(different)}", f"{cost(pairs):.2f}", *(f"{s:.1%}" for s in shares))


def main(shared, words):
    install_test_model(shared)
    population, rows = open_population(shared / "speech/population/studio-only.csv"), []
    for setup in [word for word in words if word in SETUPS] or SETUPS:
        system = open_system("classic" if setup == "builtin" else setup)
        matcher = BuiltinMatcher(system) if setup == "builtin" else Matcher(population, system)
        for name in [word for word in words if word not in SETUPS] or (
            *FOREIGN,
            *ALTERED,
            *FURTHER,
        ):
            if name in FOREIGN:
                splits = foreign(shared, *FOREIGN[name])
            else:
                splits = altered(shared, population.members, name)
            pairs = [pair for sides in splits for pair in compared(matcher, *sides)]
            rows.append((setup, name, *figures(pairs)))
            print(rows[-1], file=sys.stderr, flush=True)
    shares = ("Different, LR > 10", "Different, LR ≥ 100", "Same, LR < 1/10", "Unlike", "Withheld")
    print_table(("System", "Both sides", "Pairs", "Cllr", *shares), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
