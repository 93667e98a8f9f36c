"""The gauge: what is measured on every piece of speech for the test of fit, whatever the system.

It rests on `classic`, which is cheap, and hears channels that a neural network passes over.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Arrays, VectorModeler
from forensic_spk.audio.recording import Voice
from forensic_spk.storage import arrays, files
from forensic_spk.systems.recipes import PRESETS
from forensic_spk.systems.store import classic
from forensic_spk.systems.system import System

REVISION = 1
"""Raise it when windows or these measures give other numbers, as a new `classic` or `sex` does."""
SEX_MODEL = PRESETS / "sex.npz"
FRAME = 512
BINS = slice(26, 221)
"""At 8 kHz, 400 to 3450 Hz: inside a telephone's band."""
SMOOTHING_BINS = 13
DOUBT = 1.0
"""Log10 odds under which a speaker's sex is in doubt."""


@cache
def key() -> str:
    return files.digest(REVISION, classic().sha256)


def colouring(voice: Voice) -> Array:
    """Ripples in the mean spectrum, in dB. A room, a hum or a steady noise leaves them.

    A voice leaves next to none, because its harmonics move.
    """
    samples = voice.speech(8000).samples
    starts = np.arange(0, max(len(samples) - FRAME, 0) + 1, FRAME // 2)
    window = np.hanning(FRAME).astype(np.float32)
    power = dsp.over_frames(
        samples, starts, FRAME, lambda frames: dsp.power_spectrum(frames * window, FRAME)[:, BINS]
    )
    level = 10 * np.log10(power + 1e-3 * power.mean(axis=0) + 1e-12).mean(axis=0)
    envelope = np.convolve(level, np.ones(SMOOTHING_BINS) / SMOOTHING_BINS, "valid")
    ripples: Array = level[SMOOTHING_BINS // 2 : -(SMOOTHING_BINS // 2)] - envelope
    return ripples.astype(np.float32)


def position(system: System, parts: Sequence[Array]) -> Array:
    """(n, d) points between which distance tells voices apart, from each part's (n, d) vectors."""
    return np.hstack([_unit(own) for own in _scaled(system, parts)])


def measure(windows: Sequence[Array]) -> Array:
    """How a piece's (windows, d) vectors vary within it, as three logs of squared distances.

    They are between its halves, between neighbouring windows, and the same at the vectors' own
    size. Whatever squeezes all voices together squeezes these too.
    """
    half, spreads = len(windows[0]) // 2, np.full(3, 1e-9)
    for own in _scaled(classic(), windows):
        halves = np.array([own[:half].mean(axis=0), own[half:].mean(axis=0)])
        steps = (np.diff(one, axis=0) for one in (_unit(halves), _unit(own), own))
        spreads += [np.vecdot(step, step).mean() for step in steps]
    logs: Array = np.log(spreads)
    return logs


def along_sex_axis(positions: Array) -> Array:
    """Where the gauge's positions lie on the line from men's voices to women's."""
    along: Array = positions @ _sex_model()["axis"]
    return along


def log10_odds_female(along_axis: float, pitch_hz: float) -> float:
    return float(_sex_model()["weights"] @ sex_features(along_axis, pitch_hz))


def sex_features(along_axis: float, pitch_hz: float) -> Array:
    # Held to the adult range, so that a wild pitch cannot outvote the voice.
    return np.array([along_axis, np.log(np.clip(pitch_hz, 110, 230)), 1])


@cache
def _sex_model() -> Arrays:
    return arrays.load(SEX_MODEL, type(None))[1]


def _scaled(system: System, parts: Sequence[Array]) -> list[Array]:
    return [
        part.modeler.scaled(np.asarray(own))
        for part, own in zip(system.parts, parts, strict=True)
        if isinstance(part.modeler, VectorModeler)
    ]


def _unit(vectors: Array) -> Array:
    scaled: Array = vectors / (np.sqrt(np.vecdot(vectors, vectors))[:, None] + 1e-12)
    return scaled
