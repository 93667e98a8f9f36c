"""Whether the Cllr that `compare` claims is true of speakers it has never seen.

    python benchmarks/new_speakers.py SHARED [SYSTEM...] [EVIDENCE...]

In each of 20 seeded splits, a fifth of each sex are case recordings and the rest the population.
Each held-out speaker gives one evidence, from a session that rotates with the split, and one studio
reference from the next session. Every evidence meets every reference of its sex, through the same
code as `fspk compare`, guards included. It needs sox with AMR.
"""

import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from alterations import alter
from common import BUILD, install_test_model, print_table
from held_out import compared, cost, item, log10_lrs, with_verdict, withheld

from forensic_spk.lr.caution import Caution
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.store import open_population
from forensic_spk.systems.store import open_system
from forensic_spk.testing.voices import write_wav

SPLITS = 20
SCENARIOS = [
    ("recordings.csv", "phone"),
    ("studio-only.csv", "phone"),
    ("studio-only.csv", "clean"),
    ("studio-only.csv", "AMR in rumble"),
    ("studio-only.csv", "unforeseen"),
]
SYSTEMS = ("classic", "neural")


def evidence_file(kind, member):
    studio = Path(member.file.listed.path)
    if kind == "phone":
        return studio.with_name(f"{studio.stem}-phone.wav")
    path = (
        BUILD
        / "evidence"
        / f"{member.speaker}-{member.session}-{kind}.{'wav' if kind == 'clean' else 'amr'}"
    )
    if not path.exists():
        voice = member.file.load().voice
        if kind == "clean":
            return write_wav(path, voice.signal.read(20, 35))
        if kind == "AMR in rumble":
            start, end = voice.portion(20, 28).spans[[0, -1], [0, 1]]
            rng = np.random.default_rng(int(member.file.sha256[:8], 16))
            return alter(kind, voice.signal.read(start - 0.2, end + 0.2), path, None, rng)
        # 5 s of speech, engine noise 15 dB down, AMR at 7.4 kbit/s.
        start, end = voice.portion(20, 25).spans[[0, -1], [0, 1]]
        speech = voice.signal.read(start - 0.2, end + 0.2)
        rng, times = (
            np.random.default_rng(int(member.file.sha256[:8], 16)),
            np.arange(len(speech)) / 16000,
        )
        engine = sum(
            np.sin(2 * np.pi * n * 47 * times + rng.uniform(0, 7)) / n**0.5 for n in range(1, 40)
        )
        noise = (engine + 3 * rng.standard_normal(len(times))) * (
            1 + 0.4 * np.sin(2 * np.pi * 1.3 * times)
        )
        mixed = speech / speech.std() + noise / noise.std() * 10 ** (-15 / 20)
        wav = write_wav(path.with_suffix(".noisy.wav"), 0.5 * mixed / np.abs(mixed).max())
        subprocess.run(
            ["sox", "-R", wav, "-r", "8000", "-C", "4", "-t", "amr-nb", path], check=True
        )
    return path


def split(seed, matcher, sessions):
    """The pairs of one split."""
    rng = np.random.default_rng(seed)
    by_sex = [[name for name, own in sessions.items() if own[0][0].sex == sex] for sex in "FM"]
    held = [rng.choice(names, round(len(names) / 5), replace=False) for names in by_sex]
    everyone = [sessions[name] for name in sorted(np.concatenate(held))]
    evidence = [own[seed % len(own)][0] for own in everyone]
    return compared(matcher, evidence, [own[(seed + 1) % len(own)][1] for own in everyone])


def given(pairs):
    return [(same, c) for same, c in pairs if c and c.log10_lr is not None]


def summary(splits, plain):
    actual = [cost(given(pairs)) for pairs in splits]
    claimed = [np.mean([c.validation.cllr for _, c in given(pairs)]) for pairs in splits]
    gaps, every = np.subtract(actual, claimed), [pair for pairs in splits for pair in pairs]
    different = log10_lrs(given(every))[1]
    shares = (
        with_verdict(every, "unlike"),
        with_verdict(every, "outside"),
        withheld(every),
        np.mean(different > 1),
        np.mean(different > 2),
    )
    figures = (
        f"{np.mean(claimed):.3f}",
        f"{np.mean(actual):.3f}",
        f"{gaps.mean():+.3f} ± {gaps.std():.3f}",
        f"{np.mean(list(map(cost, plain))):.3f}",
    )
    return (*figures, *(f"{share:.2%}" for share in shares))


def main(shared, words):
    install_test_model(shared)
    folder, rows = shared / "speech/population", []
    studio = open_population(folder / "studio-only.csv").members
    known = list(pmap(lambda m: item(Path(m.file.listed.path), m, known=True), studio))
    kinds = [word for word in words if word not in SYSTEMS]
    for listing, kind in (one for one in SCENARIOS if one[1] in kinds or not kinds):
        questioned = pmap(lambda m, kind=kind: item(evidence_file(kind, m), m, known=False), studio)
        sessions = {}
        for member, *pair in zip(studio, questioned, known, strict=True):
            sessions.setdefault(member.speaker, []).append(pair)
        population = open_population(folder / listing)
        for name in [word for word in words if word in SYSTEMS] or SYSTEMS:
            matcher = Matcher(population, open_system(name))
            splits = [split(seed, matcher, sessions) for seed in range(SPLITS)]
            # The validations, and so the bounds, come from the cache as they were.
            with patch.object(Caution, "__call__", lambda _, log10_lrs, __: log10_lrs[0]):
                plain = [given(split(seed, matcher, sessions)) for seed in range(SPLITS)]
            rows.append((name, listing, kind, *summary(splits, plain)))
            print(rows[-1], file=sys.stderr, flush=True)
    costs = ("Claimed Cllr", "Actual Cllr", "Excess", "With no ceilings")
    shares = ("Unlike", "Outside", "Withheld", "Different, LR > 10", "Different, LR > 100")
    print_table(
        ("System", "Population", "Evidence", *costs, *shares), sorted(rows, key=lambda row: row[0])
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
