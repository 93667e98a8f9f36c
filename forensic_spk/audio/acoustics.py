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
# A key sounds one tone of each row (ITU-T Q.23).
KEYPAD_HZ = np.array([[697, 770, 852, 941], [1209, 1336, 1477, 1633]])


@dataclass(frozen=True)
class Acoustics:
    """A row per 20 ms."""

    bands: Array
    """(frames, 9) power in each band."""
    pitch_hz: Array
    voicing: Array
    held: Array
    """How far the spectrum's fine structure is the same 100 ms later, from -1 to 1."""
    keypad: Array
    """Whether nearly all the power lies in the two tones of a telephone key."""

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
    pitch_hz, voicing, keypad, held = table[:, -4:].T
    return Acoustics(table[:, :-4], pitch_hz, voicing, held, keypad > 0)


def frame_power(samples: Array, rate_hz: int) -> Array:
    """`Acoustics.power` alone."""
    band = slice(*(round(hz / BIN_HZ) for hz in BAND_EDGES_HZ[[0, -1]]))
    pitch = tracker(rate_hz)
    starts = _starts(samples, rate_hz)
    return dsp.over_frames(
        samples, starts, pitch.length, lambda frames: pitch.spectrum(frames)[:, band].sum(axis=1)
    )


def nearby(values: Array, frames: int) -> Array:
    """The sum over an odd number of frames, centred on each."""
    running = np.zeros(len(values) + frames)
    running[frames // 2 + 1 :][: len(values)] = values
    np.cumsum(running, out=running)
    sums: Array = running[frames:] - running[:-frames]
    return sums


def _starts(samples: Array, rate_hz: int) -> Array:
    return np.arange(0, max(len(samples) - tracker(rate_hz).length, 0) + 1, round(rate_hz * HOP_S))


@cache
def _matrices() -> tuple[Array, Array]:
    """One sums bins into bands and key tones; the other takes the envelope off a log spectrum."""
    edges = np.round(BAND_EDGES_HZ / BIN_HZ)
    bins = np.arange(edges[-1])[:, None]
    count = PARTIALS.stop - PARTIALS.start
    fine = dsp.dct_matrix(count, count)[:, 8:72]
    bands = (bins >= edges[:-1]) & (bins < edges[1:])
    tones = np.abs(bins * BIN_HZ - KEYPAD_HZ.ravel()) < 2.3 * BIN_HZ
    return np.hstack([bands, tones], dtype=np.float32), fine


def _analyse_block(samples: Array, rate_hz: int) -> Array:
    pitch = tracker(rate_hz)
    sums, fine = _matrices()

    def measure(frames: Array) -> Array:
        power = pitch.spectrum(frames)
        partials = power[:, PARTIALS]
        # The floor hides whatever lies between strong partials, such as a codec's noise.
        detail = np.log(partials + (0.01 * partials.mean(axis=1, keepdims=True) + 1e-20)) @ fine
        bands, tones = np.hsplit(power[:, : len(sums)] @ sums, [-KEYPAD_HZ.size])
        return np.column_stack([bands, pitch.track(power), _is_key(bands, tones), detail])

    table = dsp.over_frames(samples, _starts(samples, rate_hz), pitch.length, measure)
    measures, detail = np.hsplit(table, [-fine.shape[1]])
    size = np.sqrt(np.einsum("ij,ij->i", detail, detail)) + 1e-3
    held = np.zeros(len(table), np.float32)
    now, later = slice(0, -HELD_FRAMES), slice(HELD_FRAMES, None)
    held[now] = np.einsum("ij,ij->i", detail[now], detail[later]) / (size[now] * size[later])
    return np.column_stack([measures, held])


def _is_key(bands: Array, tones: Array) -> Array:
    low, high = np.ascontiguousarray(tones.T).reshape(*KEYPAD_HZ.shape, -1).max(axis=1)
    total = bands @ np.ones(bands.shape[1], np.float32)
    is_key: Array = (low + high > 0.9 * total) & (np.minimum(low, high) > 0.1 * total)
    return is_key
