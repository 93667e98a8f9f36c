"""A speaker's median pitch, also where a telephone has cut off the fundamental."""

from functools import cache

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array
from forensic_spk.audio.acoustics import BIN_HZ
from forensic_spk.audio.signal import Signal

FRAME_S = 0.055
"""Long enough to part a deep voice's harmonics, which the frames of `Acoustics` are not."""
OCTAVES = np.linspace(np.log2(55), np.log2(520), 224, dtype=np.float32)
HARMONICS = slice(round(60 / BIN_HZ), round(2400 / BIN_HZ))
RANGE_OCTAVES = 0.6


def median_pitch_hz(signal: Signal, times_s: Array) -> float:
    """Over the frames at `times_s`, by autocorrelation of a compressed spectrum.

    Compression keeps one strong harmonic from passing for the fundamental. A first
    estimate gives the speaker's range for the next.
    """
    frames = signal.frames(times_s, round(FRAME_S * signal.rate_hz))
    frames -= frames.mean(axis=1, keepdims=True)
    frames *= np.hanning(frames.shape[1]).astype(np.float32)
    power = dsp.power_spectrum(frames, round(signal.rate_hz / BIN_HZ))
    compressed = (power[:, HARMONICS] + 1e-20) ** 0.3
    correlation = compressed @ _combs() / compressed.sum(axis=1, keepdims=True)
    median = _median(correlation)
    for _ in range(2):
        median = _median(correlation - np.maximum(np.abs(OCTAVES - median) - RANGE_OCTAVES, 0))
    return 2**median


def _median(correlation: Array) -> float:
    """In octaves, without the least periodic quarter of the frames."""
    strength = correlation.max(axis=1)
    periodic = strength >= np.quantile(strength, 0.25)
    return float(np.median(OCTAVES[correlation[periodic].argmax(axis=1)]))


@cache
def _combs() -> Array:
    """(bins, pitches) cosines, with most of the window's taper undone."""
    periods_s = 2.0**-OCTAVES
    hz = np.arange(HARMONICS.start, HARMONICS.stop) * BIN_HZ
    combs = np.cos(2 * np.pi * np.outer(hz, periods_s)) * (1 + 2.5 * periods_s / FRAME_S)
    return np.asarray(combs, np.float32)
