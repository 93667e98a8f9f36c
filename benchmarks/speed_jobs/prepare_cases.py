"""Two cases of 30 calls against three suspects, all men who are not in the population.

Each folder also gets `plain/`, WAV copies for the peer, which cannot read AMR. It needs sox.
"""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np

from forensic_spk.audio.channels import load
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.testing.voices import write_wav

CALLS, SUSPECTS = 30, 3
KINDS = {
    "telephone.wav": ("-r 8000 -e gsm-full-rate", "sinc 300-3400"),
    "mobile.amr": ("-r 8000 -C 4 -t amr-nb", ""),
    "clean.wav": ("", ""),
}


def sox(*words):
    subprocess.run(["sox", "-R", "-V1", *map(str, words)], check=True)


def write_case(folder, paths, rng):
    for name in ("calls", "suspects", "plain"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(paths):
        signal, kind = load(path).voice.signal, list(KINDS)[number % len(KINDS)]
        if number >= CALLS:
            target = folder / f"suspects/{number}.wav"
            write_wav(target, signal.read(0, 60).clip(-1, 1), signal.rate_hz)
        else:
            steps = Degradation(snr_db=None if kind == "clean.wav" else rng.uniform(15, 30))
            samples = degrade(signal.read(0, rng.uniform(15, 45)), signal.rate_hz, steps, rng)
            (form, effects), target = KINDS[kind], folder / f"calls/{number}-{kind}"
            sox(write_wav(folder / "source.wav", *samples), *form.split(), target, *effects.split())
        sox(target, "-e", "signed", "-b", 16, folder / f"plain/{number}.wav")


def main(shared, data):
    train = shared / "speech/train"
    men = {
        row["speaker"]: train / row["path"]
        for row in csv.DictReader((train / "recordings.csv").open())
        if (row["sex"], row["corpus"]) == ("M", "librispeech")
    }
    longest = sorted(men.values(), key=lambda path: (-path.stat().st_size, path))
    rng = np.random.default_rng(0)
    chosen = rng.permutation(longest[: 2 * (CALLS + SUSPECTS)]).reshape(2, -1)
    for name, paths in zip(("first", "second"), chosen, strict=True):
        write_case(data / name, paths, rng)
    for name, session in (("a", 288045), ("b", 288046)):
        signal = load(shared / f"speech/population/ls116/{session}.opus").voice.signal
        write_wav(data / f"{name}.wav", signal.read(0, 60).clip(-1, 1), signal.rate_hz)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
