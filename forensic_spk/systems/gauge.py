"""The gauge: what is measured on every piece of speech for the test of fit, whatever the system.

It rests on `classic`, which is cheap, and hears channels that a neural network passes over. The
axes of `classic`'s vectors are in order of how well they tell voices apart. Another kind of voice
shows on the first, and sound that is no voice at all on the last.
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
from forensic_spk.systems.system import System, extract

REVISION = 3
"""Raise it when windows or these measures give other numbers, as a new `classic` or `sex` does."""
SEX_MODEL = PRESETS / "sex.npz"
RATE_HZ = 8000
"""That of every part of `classic`."""
FRAME = 512
TAPER = np.hanning(FRAME).astype(np.float32)
BINS = slice(26, 221)
"""400 to 3450 Hz: inside a telephone's band."""
BANDS = SMOOTHING_BINS = 13
LEADING_AXES, VOICE_AXES, TRAILING_AXES = slice(60), slice(120), slice(250, None)
SHRILL_HZ = 300
DOUBT = 1.0
"""Log10 odds under which a speaker's sex is in doubt."""


@cache
def key() -> str:
    return files.digest(REVISION, classic().sha256)


def listen(voices: Sequence[Voice]) -> Arrays:
    """A row for each of these short windows, as ``vectors/<part>`` and ``heard/<name>``."""
    parts, speeches = classic().parts, [voice.speech(RATE_HZ) for voice in voices]
    features = [[extract(part.extractor, speech) for part in parts] for speech in speeches]
    heard = [
        _spectrum(speech.samples) | _likeness_to_speech(own[0])
        for speech, own in zip(speeches, features, strict=True)
    ]
    return {f"heard/{name}": np.array([one[name] for one in heard]) for name in heard[0]} | {
        f"vectors/{number}": np.array(part.modeler.represent([own[number] for own in features]))
        for number, part in enumerate(parts)
    }


def places(parts: Sequence[Array]) -> Arrays:
    """Where pieces lie, from each part's (pieces, d) vectors.

    `leading` and `trailing` keep their share of the whole vector. `voice` has a length of its own,
    as `spreads` do. `sex` is the place on the line from men's voices to women's.
    """
    units = [_unit(own) for own in parts]
    return {
        "leading": np.hstack([own[:, LEADING_AXES] for own in units]),
        "trailing": np.hstack([own[:, TRAILING_AXES] for own in units]),
        "voice": _voice(parts),
        "sex": position(classic(), parts) @ _sex_model()["axis"],
    }


def spreads(windows: Sequence[Array]) -> Array:
    """How a piece's (windows, d) vectors vary within it, as two logs of squared distances.

    They are between the voices of its halves, and between neighbouring windows at the vectors' own
    size. Whatever squeezes all voices together squeezes these too.
    """
    half = len(windows[0]) // 2
    first, second = _voice([np.array([w[:half].mean(0), w[half:].mean(0)]) for w in windows])
    steps = np.diff(np.hstack(_scaled(classic(), windows)), axis=0)
    squares = np.array([np.vecdot(first - second, first - second), np.vecdot(steps, steps).mean()])
    logs: Array = np.log(squares + 1e-9)
    return logs


def position(system: System, parts: Sequence[Array | Sequence[Array]]) -> Array:
    """(n, d) points between which distance tells voices apart, from each part's (n, d) vectors."""
    return np.hstack([_unit(own) for own in _scaled(system, parts)])


def log10_odds_female(along_axis: float, pitch_hz: float) -> float:
    return float(_sex_model()["weights"] @ sex_features(along_axis, pitch_hz))


def sex_features(along_axis: float, pitch_hz: float) -> Array:
    # Held to the adult range, so that a wild pitch cannot outvote the voice.
    return np.array([along_axis, np.log(np.clip(pitch_hz, 110, 230)), 1])


@cache
def _sex_model() -> Arrays:
    return arrays.load(SEX_MODEL, type(None))[1]


def _spectrum(samples: Array) -> dict[str, Array]:
    """The mean spectrum in dB, as its `envelope` and its `ripples`.

    A room, a hum or a steady noise leaves ripples. A voice leaves next to none, because its
    harmonics move.
    """
    starts = np.arange(0, max(len(samples) - FRAME, 0) + 1, FRAME // 2)
    power = dsp.over_frames(
        samples, starts, FRAME, lambda frames: dsp.power_spectrum(frames * TAPER, FRAME)[:, BINS]
    )
    mean = power.mean(axis=0) + 1e-12
    level = 10 * np.log10(power + 1e-3 * mean).mean(axis=0)
    smooth = np.convolve(level, np.ones(SMOOTHING_BINS, np.float32) / SMOOTHING_BINS, "valid")
    envelope = 10 * np.log10(mean).reshape(BANDS, -1).mean(axis=1)
    return {
        "ripples": level[SMOOTHING_BINS // 2 : -(SMOOTHING_BINS // 2)] - smooth,
        "envelope": envelope - envelope.mean(),
    }


def _likeness_to_speech(frames: Array) -> dict[str, Array]:
    """From the first part's frames, which end in the log of the pitch over 150 Hz and the voicing.

    `misfit` is minus their log density among the training speech. `shrill` is the share that is
    voiced above an adult's usual pitch, as a cry, a bark or a tune is.
    """
    background = classic().parts[0].modeler.ubm  # type: ignore[attr-defined]
    pitches = frames[frames[:, -1] >= np.median(frames[:, -1]), -2]
    return {
        "misfit": -background.log_likelihoods(frames).mean(),
        "pitch": pitches.mean(),
        "shrill": np.mean(pitches > np.log(SHRILL_HZ / 150), dtype=np.float32) / 2,
    }


def _voice(parts: Sequence[Array]) -> Array:
    return np.hstack([_unit(own[:, VOICE_AXES]) for own in _scaled(classic(), parts)])


def _scaled(system: System, parts: Sequence[Array | Sequence[Array]]) -> list[Array]:
    return [
        part.modeler.scaled(np.asarray(own))
        for part, own in zip(system.parts, parts, strict=True)
        if isinstance(part.modeler, VectorModeler)
    ]


def _unit(vectors: Array) -> Array:
    scaled: Array = vectors / (np.sqrt(np.vecdot(vectors, vectors))[:, None] + 1e-12)
    return scaled
