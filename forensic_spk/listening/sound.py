"""A channel as the page carries it: lossless chunks, and an overview for wide views."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soundfile

from forensic_spk import dsp
from forensic_spk.api import Array
from forensic_spk.audio.signal import Signal

CHUNK_S = 30
DETAIL_S = 240
"""The page draws a view up to this wide from the samples, and a wider one from the overview."""
COLUMN_S = 0.25
FRAMES = 20
"""In a column of the overview."""
EMPHASIS = 0.97
PEAK = 0.99


@dataclass(frozen=True)
class Sound:
    """What the page's script needs to read the blocks."""

    key: str
    rate_hz: int
    duration_s: float
    column_bytes: int
    chunk_s: int = CHUNK_S
    column_s: float = COLUMN_S
    detail_s: int = DETAIL_S

    @classmethod
    def of(cls, key: str, signal: Signal) -> "Sound":
        return cls(key, signal.rate_hz, signal.duration_s, _frame_length(signal.rate_hz) // 2 + 2)


def sound_blocks(key: str, signal: Signal) -> Iterator[tuple[str, bytes]]:
    """By name, with the peak at full scale. The overview, which the page needs first, leads."""
    gain = PEAK / max(float(np.abs(samples).max()) for samples in _chunks(signal))
    if signal.duration_s > DETAIL_S:
        columns = (_overview(gain * samples, signal.rate_hz) for samples in _chunks(signal))
        yield f"{key}-overview", b"".join(columns)
    for number, samples in enumerate(_chunks(signal)):
        buffer = io.BytesIO()
        soundfile.write(buffer, gain * samples, signal.rate_hz, "PCM_16", format="FLAC")
        yield f"{key}-{number}", buffer.getvalue()


def _chunks(signal: Signal) -> Iterator[Array]:
    for start_s in range(0, math.ceil(signal.duration_s), CHUNK_S):
        yield signal.read(start_s, start_s + CHUNK_S)


def _frame_length(rate_hz: int) -> int:
    return round(COLUMN_S * rate_hz / FRAMES)


def _overview(samples: Array, rate_hz: int) -> bytes:
    """For each column its peak, then its mean spectrum, in half decibels with full scale at 255."""
    length = _frame_length(rate_hz)
    samples = np.pad(samples, (0, -len(samples) % (FRAMES * length)))
    peaks = np.abs(samples).reshape(-1, FRAMES * length).max(axis=1)
    frames = (samples - EMPHASIS * np.r_[samples[0], samples[:-1]]).reshape(-1, length)
    window = np.hanning(length)
    power = dsp.power_spectrum(frames * (window / window.sum()), length)
    rows = np.column_stack([peaks**2, power.reshape(len(peaks), FRAMES, -1).mean(axis=1)])
    return bytes(np.clip(255.5 + 20 * np.log10(rows + 1e-20), 0, 255).astype(np.uint8))
