"""The audio that both sides of each race get, as 16-bit WAV files, and the lists of it."""

import csv
import sys
from pathlib import Path

import numpy as np

from forensic_spk.api import Speech
from forensic_spk.audio.channels import load
from forensic_spk.audio.signal import resample
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.parallel import pmap
from forensic_spk.testing.voices import write_wav
from fspk_plugins.extractors.mfcc import Mfcc, MfccSettings

TELEPHONE = Degradation(snr_db=20, low_hz=300, high_hz=3400, codec="gsm")
NEURAL_SPEAKERS = 20


def rows_of(folder):
    rows = csv.DictReader((folder / "recordings.csv").open())
    return [row | {"path": folder / row["path"]} for row in rows]


def training_cuts(data, row):
    """The speech and a telephone copy of it, in cuts of about 10 s."""
    cuts = []
    for number, piece in enumerate(load(row["path"]).voice.pieces(8)):
        samples = piece.speech(8000, pause_s=0.3).samples
        for kind, own in (
            ("a", samples),
            ("b", degrade(samples, 8000, TELEPHONE, np.random.default_rng(number))[0]),
        ):
            name = f"{row['speaker']}-{row['session']}-{number}{kind}"
            cuts.append(
                (
                    name,
                    row["speaker"],
                    write_wav(data / "train" / f"{name}.wav", own.clip(-1, 1), 8000),
                )
            )
    return cuts


def test_files(data, row):
    signal = load(row["path"]).voice.signal
    samples, name = signal.read(0, 60), f"{row['speaker']}-{row['session']}-{row['condition']}"
    narrow = write_wav(
        data / "test" / f"{name}.wav", resample(samples, signal.rate_hz, 8000).clip(-1, 1), 8000
    )
    return (
        name,
        narrow,
        write_wav(data / "wide" / f"{name}.wav", samples.clip(-1, 1), signal.rate_hz),
    )


def main(shared, data):
    def write(name, lines):
        (data / name).write_text("".join(f"{line}\n" for line in lines))

    cuts = sorted(
        c
        for own in pmap(lambda r: training_cuts(data, r), rows_of(shared / "speech/train"))
        for c in own
    )
    write("train.scp", (f"{name} {path}" for name, _, path in cuts))
    write("utt2spk", (f"{name} {speaker}" for name, speaker, _ in cuts))
    speakers = sorted({speaker for _, speaker, _ in cuts})
    write(
        "spk2utt", (" ".join([s, *(name for name, own, _ in cuts if own == s)]) for s in speakers)
    )
    write("train.csv", ["path,speaker", *(f"{path},{speaker}" for _, speaker, path in cuts)])

    rows = rows_of(shared / "speech/population")
    sexes = {row["speaker"]: row["sex"] for row in rows}
    tests = sorted(pmap(lambda row: test_files(data, row), rows))
    write("test.scp", (f"{name} {path}" for name, path, _ in tests))
    write("test.txt", (path for _, path, _ in tests))
    chosen = list(sexes)[:NEURAL_SPEAKERS]
    write("neural.txt", (path for name, _, path in tests if name.split("-")[0] in chosen))
    parts = [name.split("-") for name, _, _ in tests]
    pairs = [
        (k, q)
        for k in parts
        for q in parts
        if (k[2], q[2]) == ("studio", "phone") and k[:2] != q[:2]
    ]
    write(
        "trials", (f"{'-'.join(k)} {'-'.join(q)}" for k, q in pairs if sexes[k[0]] == sexes[q[0]])
    )

    whole = {
        name.split("-")[0]: path for name, _, path in tests if path.stat().st_size >= 60 * 32000
    }
    clips = np.array([load(path).voice.signal.read(0, 60) for path in list(whole.values())[:40]])
    mfcc = Mfcc(MfccSettings(rate_hz=16000, deltas=2), {})
    np.save(
        data / "frames.npy",
        np.concatenate([mfcc.extract(Speech(c, 16000, np.array([[0, 60]]))) for c in clips]),
    )
    np.save(data / "clips.npy", clips)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
