"""One pass over a signal, giving the per-frame measures that the rest of `audio` works from."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array
from forensic_spk.audio.signal import Signal

HOP_S = 0.02
BLOCK_S = 60
BIN_HZ = 15.625
"""The spacing of `PitchTracker.spectrum`, at 8 and at 16 kHz alike."""
# Inside the telephone band, so that a measure means the same on any channel.
BAND_EDGES_HZ = np.geomspace(300, 3400, 10)
# Speech moves its harmonics within this time; a played note holds them.
HELD_FRAMES = 5
PARTIALS = slice(16, 128)


@dataclass(frozen=True)
class Acoustics:
    """A row per 20 ms."""

    bands: Array
    """(frames, 9) power in each band."""
    pitch_hz: Array
    voicing: Array
    held: Array
    """How far the spectrum's fine structure is the same 100 ms later, from -1 to 1."""

    @property
    def power(self) -> Array:
        power: Array = self.bands @ np.ones(self.bands.shape[1], np.float32)
        return power

    @property
    def times_s(self) -> Array:
        """The centre of each frame."""
        return (np.arange(len(self.bands)) + 1) * HOP_S


@cache
def tracker(rate_hz: int) -> dsp.PitchTracker:
    return dsp.PitchTracker(rate_hz)


def analyse(signal: Signal) -> Acoustics:
    per_block = round(BLOCK_S / HOP_S)
    blocks = []
    for start in np.arange(0, max(signal.duration_s - 2 * HOP_S, HOP_S), BLOCK_S):
        samples = signal.read(start, start + BLOCK_S + HOP_S * (HELD_FRAMES + 1))
        blocks.append(_analyse_block(samples, signal.rate_hz)[:per_block])
    table = np.concatenate(blocks)
    return Acoustics(table[:, :-3], table[:, -3], table[:, -2], table[:, -1])


def frame_power(samples: Array, rate_hz: int) -> Array:
    """`Acoustics.power` alone."""
    band = slice(*(round(hz / BIN_HZ) for hz in BAND_EDGES_HZ[[0, -1]]))
    pitch = tracker(rate_hz)
    starts = _starts(samples, rate_hz)
    return dsp.over_frames(
        samples, starts, pitch.length, lambda frames: pitch.spectrum(frames)[:, band].sum(axis=1)
    )


def _starts(samples: Array, rate_hz: int) -> Array:
    return np.arange(0, max(len(samples) - tracker(rate_hz).length, 0) + 1, round(rate_hz * HOP_S))


@cache
def _matrices() -> tuple[Array, Array]:
    """One matrix sums bins into bands; the other takes the envelope out of a log spectrum."""
    edges = np.round(BAND_EDGES_HZ / BIN_HZ)
    bins = np.arange(edges[-1])[:, None]
    count = PARTIALS.stop - PARTIALS.start
    fine = dsp.dct_matrix(count, count)[:, 8:72]
    return ((bins >= edges[:-1]) & (bins < edges[1:])).astype(np.float32), fine


def _analyse_block(samples: Array, rate_hz: int) -> Array:
    pitch = tracker(rate_hz)
    bands, fine = _matrices()

    def measure(frames: Array) -> Array:
        power = pitch.spectrum(frames)
        partials = power[:, PARTIALS]
        # The floor hides whatever lies between strong partials, such as a codec's noise.
        detail = np.log(partials + (0.01 * partials.mean(axis=1, keepdims=True) + 1e-20)) @ fine
        return np.hstack([power[:, : len(bands)] @ bands, pitch.track(power), detail])

    table = dsp.over_frames(samples, _starts(samples, rate_hz), pitch.length, measure)
    measures, detail = np.hsplit(table, [-fine.shape[1]])
    size = np.sqrt(np.einsum("ij,ij->i", detail, detail)) + 1e-3
    held = np.zeros(len(table), np.float32)
    now, later = slice(0, -HELD_FRAMES), slice(HELD_FRAMES, None)
    held[now] = np.einsum("ij,ij->i", detail[now], detail[later]) / (size[now] * size[later])
    return np.column_stack([measures, held])
