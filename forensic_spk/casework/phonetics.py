"""Pitch and long-term formants, by Praat. A description only: it enters no LR."""

from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.quality import NARROWBAND_HZ, sex_from_pitch
from forensic_spk.audio.recording import Voice
from forensic_spk.errors import FspkError

PHONETICS_S = 300.0


@dataclass(frozen=True)
class Distribution:
    """Over the voiced frames, in Hz."""

    measure: str
    p5: float
    median: float
    p95: float


def describe_voice(voice: Voice, measured: Quality) -> tuple[Distribution, ...]:
    return tuple(
        Distribution(name, *np.quantile(hz, [0.05, 0.5, 0.95]).round().tolist())
        for name, hz in voice_tracks(voice, measured).items()
        if len(hz)
    )


def voice_tracks(voice: Voice, measured: Quality) -> dict[str, Array]:
    """The pitch, F1, F2 and F3 in Hz, over the voiced frames of the first five minutes."""
    try:
        import parselmouth
    except ImportError as error:
        raise FspkError(
            "Pitch and formants need the phonetics extra, which installs Praat."
        ) from error
    speech = voice.portion(0, PHONETICS_S).speech(voice.signal.rate_hz)
    sound = parselmouth.Sound(speech.samples.astype(float), speech.rate_hz)
    # In the telephone band, Praat would take a deep voice's harmonics for its pitch.
    pitch = sound.to_pitch(0.01, 60, max(2.2 * measured.pitch_hz, 200))
    pitch_hz = pitch.selected_array["frequency"]
    ceiling_hz, count = (5500 if sex_from_pitch(measured.pitch_hz) == "F" else 5000), 5
    if measured.high_hz < NARROWBAND_HZ:
        ceiling_hz, count = 3800, 4
    formants = sound.to_formant_burg(0.01, count, ceiling_hz)
    tracks = {"pitch": pitch_hz[pitch_hz > 0]}
    for number in (1, 2, 3):
        hz = np.array([formants.get_value_at_time(number, t) for t in pitch.xs()[pitch_hz > 0]])
        tracks[f"F{number}"] = hz[np.isfinite(hz)]
    return tracks
