"""Diarization error, and how often the several-voices guard stops a recording.

    python benchmarks/diarization.py SHARED [turns] [guard]

A conversation joins two speakers of one sex. A turn is a cut of a recording, pauses included, and
the reference is the whole turn. The segmentation network is downloaded from the hub.
"""

import csv
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
from common import BUILD, install_test_model, print_table
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from forensic_spk.audio.channels import load
from forensic_spk.audio.facts import Turn
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal, resample
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.diarization.guard import holds_several_voices
from forensic_spk.diarization.turns import proposals
from forensic_spk.parallel import pmap
from forensic_spk.sources.labels import read_turns
from forensic_spk.systems import networks
from forensic_spk.systems.store import open_system

CONVERSATIONS, CALLS = 20, 60
LINE = Degradation(low_hz=300, high_hz=3400, codec="gsm")
NOISY_LINE = Degradation(snr_db=20, low_hz=300, high_hz=3400, codec="gsm")


def use_networks(shared, wanted):
    os.environ["FSPK_HOME"] = str(BUILD / ("with-networks" if wanted else "without-networks"))
    if wanted:
        install_test_model(shared)
        networks.pull(networks.SEGMENTATION)


def listed(folder, name="recordings.csv"):
    return [row | {"path": folder / row["path"]} for row in csv.DictReader((folder / name).open())]


def samples_of(row):
    signal = load(row["path"]).voice.signal
    return resample(signal.read(0, 60), signal.rate_hz, 16000)


def conversation(rows, turn_s, steps, seed):
    """Up to a minute, in turns whose length lies within `turn_s`."""
    rng = np.random.default_rng(seed)
    first = rows[rng.integers(len(rows))]
    others = [r for r in rows if r["speaker"] != first["speaker"] and r["sex"] == first["sex"]]
    sources = [samples_of(row) for row in (first, others[rng.integers(len(others))])]
    parts, turns, used, now = [], [], [0, 0], 0.0
    while now < 55 and len(sources[who := len(turns) % 2]) - used[who] > 16000:
        count = round(16000 * rng.uniform(*turn_s))
        parts.append(sources[who][used[who] : used[who] + count] / sources[who].std() / 30)
        turns.append(Turn(now, now := now + len(parts[-1]) / 16000, str(who)))
        used[who] += count
    return Voice.find(Signal.of(*degrade(np.concatenate(parts), 16000, steps, rng))), turns


def meetings(shared):
    paths = sorted(shared.glob("meetings/*.flac"))
    return [(load(path).voice, read_turns(path.with_suffix(".rttm"))) for path in paths]


def error_rate(recordings, proposed):
    def annotation(turns):
        result = Annotation()
        for number, turn in enumerate(turns):
            result[Segment(turn.start_s, turn.end_s), number] = turn.label
        return result

    # pyannote's collar is the whole width: 0.25 s leaves 0.125 s on either side of a change.
    metric = DiarizationErrorRate(collar=0.25)
    for (voice, turns), own in zip(recordings, proposed, strict=True):
        whole = Timeline([Segment(0, voice.signal.duration_s)])
        metric(annotation(turns), annotation(own), uem=whole)
    return f"{abs(metric):.1%}"


def turns(shared):
    studio = listed(shared / "speech/population", "studio-only.csv")
    sets = {
        name: list(pmap(partial(conversation, studio, (2, 10), steps), range(CONVERSATIONS)))
        for name, steps in (("clean", Degradation()), ("telephone", NOISY_LINE))
    }
    sets["meetings"] = meetings(shared)

    def propose(recording):
        voice, reference = recording
        return proposals(open_system(), voice, [None, len({turn.label for turn in reference})])

    rows = []
    for wanted in (True, False):
        use_networks(shared, wanted)
        for name, recordings in sets.items():
            rates = [
                error_rate(recordings, own) for own in zip(*pmap(propose, recordings), strict=True)
            ]
            rows.append(("both" if wanted else "none", name, *rates))
    print_table(("Networks", "Recordings", "DER", "DER, count given"), rows)


def guard(shared):
    def as_recorded(row):
        return load(row["path"]).voice

    def on_the_line(row):
        return Voice.find(
            Signal.of(*degrade(samples_of(row), 16000, LINE, np.random.default_rng(0)))
        )

    def call(rows, seed):
        return conversation(rows, (5, 5), LINE, seed)[0]

    population = listed(shared / "speech/population")
    sources = {
        "population": [row for row in population if row["condition"] == "studio"],
        "mandarin": listed(shared / "speech/foreign/mandarin"),
        "actors": [r for r in listed(shared / "speech/foreign/actors") if r["style"] == "neutral"],
    }
    sets = {
        "population, one voice, phone": (
            as_recorded,
            [r for r in population if r["condition"] == "phone"],
        )
    }
    for name, rows in sources.items():
        sets[f"{name}, one voice"] = (as_recorded, rows)
        sets[f"{name}, one voice, on the line"] = (on_the_line, rows)
        sets[f"{name}, calls"] = (partial(call, rows), range(CALLS))
    rows = []
    for name, (make, items) in sets.items():
        voices, cells = list(pmap(make, items)), []
        for wanted in (True, False):
            use_networks(shared, wanted)
            cells.append(f"{sum(pmap(holds_several_voices, voices))} of {len(voices)}")
        rows.append((name, *cells))
    print_table(("Recordings", "Stopped, with the networks", "Without"), rows)


if __name__ == "__main__":
    for table in (turns, guard):
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            table(Path(sys.argv[1]))
