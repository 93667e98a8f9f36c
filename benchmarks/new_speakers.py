"""Whether the Cllr that `compare` claims is true of speakers it has never seen.

    python benchmarks/new_speakers.py SHARED [SYSTEM...]

In each of 20 seeded splits, a fifth of each sex are case recordings and the rest the population.
Each held-out speaker gives one evidence, from a session that rotates with the split, and one studio
reference from the next session. Every evidence meets every reference of its sex, through the same
code as `fspk compare`, guards included. It needs sox with AMR.
"""

import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from common import BUILD, install_test_model, print_table

from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.comparison import validation
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.results import Examined
from forensic_spk.comparison.rules import Comparer
from forensic_spk.comparison.specimens import Specimen
from forensic_spk.lr.metrics import cllr
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.store import open_population
from forensic_spk.storage.cache import Cache
from forensic_spk.storage.files import file_sha256
from forensic_spk.systems.store import open_system
from forensic_spk.testing.voices import write_wav

SPLITS = 20
# No figure here uses the interval, which takes a third of the time.
validation.RESAMPLES = 1
SCENARIOS = [
    ("recordings.csv", "phone"),
    ("studio-only.csv", "phone"),
    ("studio-only.csv", "clean"),
    ("studio-only.csv", "unforeseen"),
    ("studio-only.csv", "two rooms"),
    ("studio-only.csv", "both denoised"),
]
ON_BOTH_SIDES = ("two rooms", "both denoised")


def through_sox(kind, member, start_s):
    """15 s in a room of sox's, or with hiss added and then taken out by its noise reduction."""
    path = BUILD / "evidence" / f"{member.speaker}-{member.session}-{start_s}-{kind}.wav"
    if not path.exists():
        speech = member.file.load().voice.signal.read(start_s, start_s + 15)
        speech = 0.03 * speech / speech.std()
        rng = np.random.default_rng([int(member.file.sha256[:8], 16), start_s])
        effect = ["reverb", *map(str, rng.integers([30, 20, 30], [70, 80, 90]))]
        if kind == "both denoised":
            hiss = 0.005 * rng.standard_normal(len(speech))
            noise, profile = (
                write_wav(path.with_suffix(".hiss.wav"), hiss),
                path.with_suffix(".txt"),
            )
            subprocess.run(["sox", noise, "-n", "noiseprof", profile], check=True)
            speech, effect = speech + hiss, ["noisered", profile, "0.15"]
        wav = write_wav(path.with_suffix(".before.wav"), speech)
        subprocess.run(["sox", "-R", wav, path, *effect], check=True)
    return path


def reference_file(kind, member):
    return through_sox(kind, member, 0) if kind in ON_BOTH_SIDES else Path(member.file.listed.path)


def evidence_file(kind, member):
    studio = Path(member.file.listed.path)
    if kind in ON_BOTH_SIDES:
        return through_sox(kind, member, 20)
    if kind == "phone":
        return studio.with_name(f"{studio.stem}-phone.wav")
    path = (
        BUILD
        / "evidence"
        / f"{member.speaker}-{member.session}.{'wav' if kind == 'clean' else 'amr'}"
    )
    if not path.exists():
        voice = member.file.load().voice
        if kind == "clean":
            return write_wav(path, voice.signal.read(20, 35))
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


def specimen(role, path, member):
    name, speaker = f"{role} {member.speaker}", member.speaker if role == "R" else ""
    examined = Examined(name, path.name, file_sha256(path), speaker, WHOLE, load(path).description)
    return Specimen(examined, partial(load, path), member.sex)


def split(seed, system, population, pairs):
    """The comparisons of one split."""
    rng, comparisons = np.random.default_rng(seed), []
    by_sex = [[name for name, own in pairs.items() if own[0][0].sex == sex] for sex in "FM"]
    held = [rng.choice(names, round(len(names) / 5), replace=False) for names in by_sex]
    out = set(np.concatenate(held))
    kept = [index for index, member in enumerate(population.members) if member.speaker not in out]
    rest = replace(
        population,
        roll=replace(population.roll, members=tuple(population.members[index] for index in kept)),
        fingerprints=[population.fingerprints[index] for index in kept],
    )
    everyone = [pairs[name] for name in sorted(out)]
    evidence = [own[seed % len(own)][0] for own in everyone]
    references = [own[(seed + 1) % len(own)][1] for own in everyone]
    comparer = Comparer(Matcher(rest, system), Plan(), Cache(BUILD / "case-cache"))
    for sex in "FM":
        sides = ([one for one in side if one.sex == sex] for side in (evidence, references))
        comparisons += comparer.run(*sides).comparisons
    return comparisons


def summary(splits):
    actual, claimed, different, withheld = [], [], [], []
    for comparisons in splits:
        given = [c for c in comparisons if c.log10_lr is not None]
        lrs = np.array([c.log10_lr for c in given])
        same = np.array([c.evidence_id.endswith(f" {c.speaker}") for c in given], bool)
        if same.any() and not same.all():
            actual.append(cllr(lrs[same], lrs[~same]))
            claimed.append(np.mean([c.validation.cllr for c in given]))
        different += list(lrs[~same])
        withheld += [c.log10_lr is None for c in comparisons]
    gaps = np.subtract(actual, claimed)
    shares = (
        np.mean(withheld),
        np.mean(np.greater(different, 1)),
        np.mean(np.greater(different, 2)),
    )
    figures = (
        f"{np.mean(claimed):.3f}",
        f"{np.mean(actual):.3f}",
        f"{gaps.mean():+.3f} ± {gaps.std():.3f}",
    )
    return (*figures, *(f"{share:.2%}" for share in shares))


def main(shared, names):
    install_test_model(shared)
    folder, rows = shared / "speech/population", []
    studio = open_population(folder / "studio-only.csv").members
    for listing, kind in SCENARIOS:
        questioned = pmap(lambda m, kind=kind: specimen("E", evidence_file(kind, m), m), studio)
        known = list(pmap(lambda m, kind=kind: specimen("R", reference_file(kind, m), m), studio))
        pairs = {}
        for member, *pair in zip(studio, questioned, known, strict=True):
            pairs.setdefault(member.speaker, []).append(pair)
        population = open_population(folder / listing)
        for system in map(open_system, names):
            figures = summary([split(seed, system, population, pairs) for seed in range(SPLITS)])
            rows.append((system.spec.name, listing, kind, *figures))
            print(rows[-1], file=sys.stderr, flush=True)
    headings = (
        "Claimed Cllr",
        "Actual Cllr",
        "Excess",
        "Withheld",
        "Different, LR > 10",
        "Different, LR > 100",
    )
    print_table(
        ("System", "Population", "Evidence", *headings), sorted(rows, key=lambda row: row[0])
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["classic", "neural"])
