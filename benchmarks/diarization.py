"""Diarization error, and how often the several-voices guard stops a recording.

    python benchmarks/diarization.py SHARED [SYSTEM...]

Conversations join two population speakers in turns of 2 to 10 s, half of them same-sex. A turn is
a cut of a recording, pauses included, and the reference is the whole turn.
"""

import sys
from pathlib import Path

import numpy as np
from common import install_test_model, print_table
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from forensic_spk.audio.channels import load
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.diarization import turns as diarization
from forensic_spk.diarization import voices as grouping
from forensic_spk.diarization.turns import diarize
from forensic_spk.diarization.voices import holds_several_voices
from forensic_spk.parallel import pmap
from forensic_spk.populations.store import open_population
from forensic_spk.sources.labels import Turn, read_turns
from forensic_spk.systems.store import open_system

CONVERSATIONS = 20
TELEPHONE = Degradation(snr_db=20, low_hz=300, high_hz=3400, codec="gsm")


EMBEDDED = {}


def embed_once(system, voice, embed=diarization.embed):
    """Each recording is diarized twice and guarded once, all from the same vectors."""
    key = (system.sha256, id(voice))
    if key not in EMBEDDED:
        EMBEDDED[key] = (voice, embed(system, voice))
    return EMBEDDED[key][1]


diarization.embed = grouping.embed = embed_once


def conversation(members, seed, telephone):
    rng = np.random.default_rng(seed)
    first = members[rng.integers(len(members))]
    others = [
        m for m in members if m.speaker != first.speaker and (m.sex == first.sex) == (seed % 2 == 0)
    ]
    sources = [
        m.file.load().voice.signal.read(0, 60) for m in (first, others[rng.integers(len(others))])
    ]
    parts, turns, used, now = [], [], [0, 0], 0.0
    while now < 55:
        who, count = len(turns) % 2, round(16000 * rng.uniform(2, 10))
        parts.append(sources[who][used[who] : used[who] + count] / sources[who].std() / 30)
        turns.append(Turn(now, now := now + len(parts[-1]) / 16000, str(who)))
        used[who] += count
    signal = degrade(np.concatenate(parts), 16000, TELEPHONE if telephone else Degradation(), rng)
    return Voice.find(Signal.of(*signal)), turns


def annotation(turns):
    result = Annotation()
    for number, turn in enumerate(turns):
        result[Segment(turn.start_s, turn.end_s), number] = turn.label
    return result


def error_rate(system, recordings, counted):
    def propose(recording):
        voice, turns = recording
        return diarize(system, voice, len({t.label for t in turns}) if counted else None)

    # pyannote's collar is the whole width: 0.25 s leaves 0.125 s on either side of a change.
    metric = DiarizationErrorRate(collar=0.25)
    for (voice, turns), proposed in zip(recordings, pmap(propose, recordings), strict=True):
        metric(
            annotation(turns),
            annotation(proposed),
            uem=Timeline([Segment(0, voice.signal.duration_s)]),
        )
    return f"{abs(metric):.1%}"


def stopped(system, voices):
    return (
        f"{sum(pmap(lambda voice: holds_several_voices(system, voice), voices))} of {len(voices)}"
    )


def main(shared, names):
    install_test_model(shared)
    members = open_population(shared / "speech/population/recordings.csv").members
    studio, phone = (
        [m for m in members if m.file.listed.value("condition") == c] for c in ("studio", "phone")
    )
    sets = {
        name: list(
            pmap(
                lambda seed, t=telephone: conversation(studio, seed, t),
                range(start, start + CONVERSATIONS),
            )
        )
        for name, telephone, start in (("clean", False, 0), ("telephone", True, 100))
    }
    sets["meetings"] = [
        (load(p).voice, read_turns(p.with_suffix(".rttm")))
        for p in sorted(shared.glob("meetings/*.flac"))
    ]
    rows = []
    for system in map(open_system, names):
        for name, recordings in sets.items():
            rates = [error_rate(system, recordings, counted) for counted in (True, False)]
            rows.append(
                (
                    system.spec.name,
                    name,
                    *rates,
                    stopped(system, [voice for voice, _ in recordings]),
                )
            )
        for name, own in (("one speaker, studio", studio), ("one speaker, phone", phone)):
            rows.append(
                (system.spec.name, name, "", "", stopped(system, [m.file.voice() for m in own]))
            )
    print_table(
        ("System", "Recordings", "DER, count given", "DER, count estimated", "Guard stops"), rows
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["classic", "neural"])
