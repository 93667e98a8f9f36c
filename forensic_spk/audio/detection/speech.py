"""Speech detection: louder than its surroundings, partly voiced, and never still."""

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.acoustics import HELD_FRAMES, HOP_S, Acoustics, nearby
from forensic_spk.audio.facts import LeftOut
from forensic_spk.audio.left_out import as_left_out, stretches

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
    return find_sounds(acoustics)[0]


def find_sounds(acoustics: Acoustics) -> tuple[Array, list[LeftOut]]:
    """Spans of speech, and the voiced sounds that are not speech."""
    power = acoustics.power
    level_db = 10 * np.log10(power + 1e-20)
    rise_db = np.maximum(level_db - _threshold_db(power), 0)
    active = rise_db > 0
    voiced = active & (acoustics.voicing > VOICED)
    speech = active & (_mean(voiced, active) > LEAST_VOICED_SHARE)
    left_out = []
    for code, frames in _other_sounds(acoustics, level_db, rise_db):
        if (lost := speech & frames).any():
            left_out += as_left_out(code, spans.merged(_spans(lost), gap=0.5))
            speech &= ~frames
    # Padding, and the pauses that are bridged, must not reach into what is left out.
    return spans.difference(_spans(speech), stretches(left_out)), left_out


def _spans(frames: Array) -> Array:
    found = spans.merged((spans.runs(frames) + 0.5) * HOP_S, gap=0.13)
    found = found[found[:, 1] - found[:, 0] > 0.09]
    padded = found + np.array([-HOP_S, HOP_S])
    return spans.merged(np.clip(padded, 0, (len(frames) + 1) * HOP_S))


def _other_sounds(acoustics: Acoustics, level_db: Array, rise_db: Array) -> list[tuple[str, Array]]:
    """The frames of each kind, by `LeftOut.code`.

    The limits lie just beyond what speech reaches, be it clean, clipped, in a room, in noise at
    5 dB or over music at 10 dB.
    """
    power, held, active = acoustics.power + 1e-20, acoustics.held, rise_db > 0
    prominence_db = _mean(rise_db, active)
    shares = 10 * np.log10(np.ascontiguousarray(acoustics.bands.T) / power + 1e-3)
    # Syllables change both the level and the shape of the spectrum.
    swing_db = _mean(np.minimum(_change(level_db), 10), active)
    reshaping_db = _mean(_change(shares - shares.mean(axis=0)).mean(axis=0), active)
    low_db = _mean(shares[:2].max(axis=0), active)
    holding = _mean(held, active)
    loud = active & (power > nearby(power, 51) / 51)
    moving = np.maximum(held, np.roll(held, HELD_FRAMES)) < 0.45
    vowels = _mean(moving & (acoustics.voicing > VOICED), loud)

    notes = _mean(held > HELD, active) >= MOST_HELD_SHARE
    notes |= (holding > 0.46) & (vowels < 0.12) & ((swing_db < 3.5) | (reshaping_db < 2.9))
    # A hall holds a voice's harmonics too, but there the pauses are deep.
    tuneful = (holding > 0.2) & (vowels < 0.12) & (prominence_db < 20)
    music = _grown(notes & active, tuneful, active)
    siren = (low_db < -22) & (swing_db < 4.5)
    machine = _grown((swing_db < 2.1) & active, swing_db < 2.5, active)
    # Amid ten seconds of music, what passes for speech must have vowels to show.
    amid = (_mean(music, active, 501) > 0.3) & (_mean(music | machine, active, 501) > 0.5)
    music |= amid & (vowels < 0.2)
    # A room's stir is much like distant speech in noise, and shows only beside plain speech.
    plain = level_db[loud & (vowels > 0.25) & (swing_db > 5)]
    stir = (prominence_db < 11) & (swing_db < 5) & (reshaping_db < 4) & (vowels < 0.25)
    stir &= len(plain) > 0.5 / HOP_S and _mean(level_db, active) < np.median(plain) - 12
    return [
        ("tones", _keys(acoustics.keypad, active) | siren),
        ("music", music),
        ("not-speech", machine | stir),
    ]


def _keys(keypad: Array, active: Array) -> Array:
    """Two harmonics of a vowel can pass for a key, but then little of the sound nearby does."""
    pressed = keypad & (nearby(keypad, 3) > 1) & (_mean(keypad, active, 15) > 0.25)
    keys: Array = nearby(pressed & (nearby(pressed, 51) > 3), 9) > 0
    return keys


def _grown(sure: Array, likely: Array, active: Array) -> Array:
    """`sure`, and each run of `likely` of whose sound a quarter is sure."""
    grown = sure.copy()
    if sure.any():
        for start, end in spans.runs(likely | sure):
            grown[start:end] |= 4 * sure[start:end].sum() > active[start:end].sum()
    return grown


def _change(values: Array) -> Array:
    """How far each value differs 80 ms later, along the last axis."""
    change: Array = np.abs(np.roll(values, -4, axis=-1) - values)
    return change


def _mean(values: Array, among: Array, frames: int = CONTEXT_FRAMES) -> Array:
    """Over the frames of `among` that are near each frame."""
    mean: Array = nearby(values * among, frames) / (nearby(among, frames) + 1e-3)
    return mean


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
