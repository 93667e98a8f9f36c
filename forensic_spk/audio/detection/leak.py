"""Finding where a channel holds only a faint copy of another: crosstalk, or a line's echo."""

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.acoustics import HOP_S, Acoustics, nearby

WINDOW_FRAMES = 15
DELAYS = range(-3, round(0.6 / HOP_S))
"""In frames. A mobile network returns its echo late."""
FAINT_DB = -15.0
"""A copy this far down is a leak even on a channel that never has a speaker of its own."""
SWING_DB = 12.0
"""A nearer one is a leak only if the balance is this much higher at other times."""
SAME_SOUND = 0.3


def find_leak(own: Acoustics, speech: Array, other: Acoustics) -> Array:
    """The stretches in which `speech`, found in `own`, is what `other` holds, but fainter."""
    speaking = spans.contains(speech, own.times_s)
    none = np.zeros((0, 2))
    if speaking.sum() < WINDOW_FRAMES:
        return none
    ours, theirs = _level_db(own), _level_db(other)
    under = np.flatnonzero(speaking & (ours < theirs - 3))
    if len(under) < WINDOW_FRAMES:
        return none
    likeness, delay = _likeness(own, other, under[:: len(under) // 3000 + 1])
    # Unrelated speech agrees by chance, the more so the less there is of it.
    if likeness < max(SAME_SOUND, 2.5 / np.sqrt(len(under))):
        return none
    balance = ours - np.roll(theirs, delay)
    limit = np.clip(np.quantile(balance[speaking], 0.98) - SWING_DB, FAINT_DB, -3)
    if not (faint := speaking & (balance < limit)).any():
        return none
    # Speech well above the leak's usual level is the channel's own, spoken over the other party.
    leak = balance < min(limit + 3, np.median(balance[faint]) + 9)
    kept = spans.intersection(speech, (spans.runs(speaking & ~leak) + 0.5) * HOP_S)
    kept = spans.merged(kept[np.diff(kept)[:, 0] > 0.09] + np.array([-HOP_S, HOP_S]))
    return spans.difference(spans.merged(spans.difference(speech, kept), gap=1.0), kept)


def _level_db(acoustics: Acoustics) -> Array:
    level: Array = 10 * np.log10(np.maximum(nearby(acoustics.power, WINDOW_FRAMES), 1e-20))
    return level


def _likeness(own: Acoustics, other: Acoustics, frames: Array) -> tuple[float, int]:
    """How far the bands rise and fall together at `frames`, at the delay where they do most."""

    def slopes(acoustics: Acoustics, at: Array) -> Array:
        after, before = (acoustics.bands.take(at + i, axis=0, mode="clip") for i in (1, -1))
        signs: Array = np.sign(after - before)
        return signs

    ours = slopes(own, frames)
    return max((float(np.mean(ours * slopes(other, frames - delay))), delay) for delay in DELAYS)
