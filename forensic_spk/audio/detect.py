"""Speech detection: louder than its surroundings, partly voiced, and never still."""

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.acoustics import HOP_S, Acoustics

NEIGHBOURHOOD_FRAMES = 750
CONTEXT_FRAMES = 151
LEAST_RISE_DB = 3.0
MOST_RISE_DB = 9.0
DEPTH_DB = 38.0
VOICED = 0.42
LEAST_VOICED_SHARE = 0.06
HELD = 0.7
MOST_HELD_SHARE = 0.42


def find_speech(acoustics: Acoustics) -> Array:
    """Spans of speech, in seconds."""
    power = acoustics.power
    active = 10 * np.log10(power + 1e-20) > _threshold_db(power)
    count = _nearby(active) + 1e-3
    voiced = active & (acoustics.voicing > VOICED)
    held = active & (acoustics.held > HELD)
    active &= _nearby(voiced) / count > LEAST_VOICED_SHARE
    active &= _nearby(held) / count < MOST_HELD_SHARE
    found = spans.merged((spans.runs(active) + 0.5) * HOP_S, gap=0.13)
    found = found[found[:, 1] - found[:, 0] > 0.09]
    padded = found + np.array([-HOP_S, HOP_S])
    return spans.merged(np.clip(padded, 0, (len(power) + 1) * HOP_S))


def audible(power: Array) -> Array:
    """The frames that are not digital silence, which says nothing of the noise."""
    heard: Array = power[power > max(1e-9 * float(power.max(initial=0)), 1e-12)]
    return heard


def _threshold_db(power: Array) -> Array:
    """Set from the 15 s around each frame, so that it follows changing noise and level."""
    count = max(round(2 * len(power) / NEIGHBOURHOOD_FRAMES) - 1, 1)
    starts = np.linspace(0, max(len(power) - NEIGHBOURHOOD_FRAMES, 0), count).astype(int)
    thresholds = []
    for start in starts:
        heard = np.sort(audible(power[start : start + NEIGHBOURHOOD_FRAMES * (1 + (count == 1))]))
        if len(heard) < 5:
            thresholds.append(np.nan)
            continue
        floor, peak = 10 * np.log10(heard[[len(heard) // 20, len(heard) * 97 // 100]])
        rise = np.clip(0.25 * (peak - floor), LEAST_RISE_DB, MOST_RISE_DB)
        thresholds.append(max(floor + rise, peak - DEPTH_DB))
    known = ~np.isnan(thresholds)
    if not known.any():
        return np.full(len(power), np.inf)
    centres = starts + NEIGHBOURHOOD_FRAMES / 2
    smooth: Array = np.interp(np.arange(len(power)), centres[known], np.array(thresholds)[known])
    return smooth


def _nearby(mask: Array) -> Array:
    """How many frames are set within 1.5 s of each."""
    half = CONTEXT_FRAMES // 2
    running = np.cumsum(np.pad(mask, (half + 1, half)))
    counts: Array = running[CONTEXT_FRAMES:] - running[:-CONTEXT_FRAMES]
    return counts
