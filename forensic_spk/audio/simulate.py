"""Degrading clean speech as a room, a noisy place and a channel would."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.acoustics import frame_power
from forensic_spk.audio.codecs import transcode
from forensic_spk.audio.quality import snr_db
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal, resample

Noise: TypeAlias = Literal["mixed", "babble", "steady"]
BLOCK_S = 60.0
TALKERS = 5
CLIPPED_FRACTION = 0.05


@dataclass(frozen=True)
class Degradation:
    """The steps to apply, in the order that sound meets them. The defaults do nothing."""

    reverb_s: float = 0.0
    snr_db: float | None = None
    """What `quality.snr_db` should measure afterwards, the recording's own noise included."""
    noise: Noise = "mixed"
    """With "mixed", each recording gets one of the two kinds at random."""
    low_hz: int = 0
    high_hz: int = 8000
    clipped: bool = False
    codec: str = "none"


def degraded(voice: Voice, steps: Degradation, seed: str) -> Voice:
    """`voice` after `steps`, with its speech found afresh as it would be in an exhibit."""
    if steps == Degradation():
        return voice
    rng, signal = np.random.default_rng(int(seed[:16], 16)), None
    edges = np.linspace(0, voice.net_speech_s, math.ceil(voice.net_speech_s / BLOCK_S) + 1)
    for start_s, end_s in pairwise(edges):
        speech = voice.portion(start_s, end_s).speech(voice.signal.rate_hz, pause_s=0.3)
        samples, rate_hz = degrade(speech.samples, speech.rate_hz, steps, rng)
        (signal := signal or Signal(rate_hz)).append(samples)
    return Voice.find(signal) if signal else voice


def degrade(
    samples: Array, rate_hz: int, steps: Degradation, rng: np.random.Generator
) -> tuple[Array, int]:
    """The degraded samples and their rate, which is 8 kHz where the band allows."""
    out_hz = 8000 if steps.high_hz <= 4000 else rate_hz
    samples = resample(samples, rate_hz, out_hz)
    if steps.reverb_s:
        samples = reverberate(samples, out_hz, steps.reverb_s, rng, rng.uniform(1, 4))
    if steps.snr_db is not None:
        is_babble = rng.random() < 0.5 if steps.noise == "mixed" else steps.noise == "babble"
        noise = babble(samples, rng) if is_babble else steady_noise(len(samples), out_hz, rng)
        samples = samples + _noise_gain(samples, noise, out_hz, steps.snr_db) * noise
    if steps.low_hz or steps.high_hz < out_hz // 2:
        samples = band_limit(samples, out_hz, steps.low_hz, steps.high_hz)
    limit = (
        np.quantile(np.abs(samples), 1 - CLIPPED_FRACTION)
        if steps.clipped
        else np.abs(samples).max()
    )
    samples = np.clip(samples * (0.7 / (limit + 1e-12)), -0.7, 0.7).astype(np.float32)
    if steps.codec != "none":
        samples = resample(*transcode(samples, out_hz, steps.codec), out_hz)
    return samples, out_hz


def band_limit(samples: Array, rate_hz: int, low_hz: float, high_hz: float) -> Array:
    """Butterworth slopes: 24 dB an octave below the band, and far steeper above it."""
    spectrum, hz = _spectrum(samples, rate_hz, rate_hz // 10)
    gain = ((1 + (low_hz / hz) ** 8) * (1 + (hz / high_hz) ** 48)) ** -0.5
    return _samples(spectrum * gain.astype(np.float32), len(samples))


def reverberate(
    samples: Array, rate_hz: int, rt60_s: float, rng: np.random.Generator, distance: float
) -> Array:
    """A direct sound and a tail of decaying noise, as loud as it at 0.6 s and `distance` 1."""
    times_s = np.arange(round(rt60_s * rate_hz)) / rate_hz
    response = rng.standard_normal(len(times_s)) * 10 ** (-3 * times_s / rt60_s) * (times_s > 0.004)
    response *= distance * np.sqrt(rt60_s / 0.6) / np.linalg.norm(response)
    response[0] = 1
    spectrum, _ = _spectrum(samples, rate_hz, len(response))
    room = np.fft.rfft(response, 2 * len(spectrum) - 2).astype(np.complex64)
    return _samples(spectrum * room, len(samples))


def suppress_noise(samples: Array, rate_hz: int, rng: np.random.Generator) -> Array:
    """Spectral subtraction (Boll 1979) of a random strength, as a phone or an editor does it."""
    hop = rate_hz // int(rng.choice([125, 100, 50, 25]))
    halves = np.pad(samples, (hop, hop + -len(samples) % hop)).reshape(-1, hop)
    window = np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
    spectra = np.fft.rfft(np.hstack([halves[:-1], halves[1:]]) * window, norm="ortho")
    power = np.abs(spectra) ** 2 + 1e-20
    if rng.random() < 0.5:
        power[1:] = (power[1:] + power[:-1]) / 2
    noise = np.quantile(power[::3], 0.2, axis=0) * rng.uniform(3, 10)
    gain = np.maximum(1 - noise / power, 0) ** rng.uniform(0.5, 1) + 10 ** rng.uniform(-2, -0.7)
    frames = np.fft.irfft(spectra * gain, norm="ortho") * window
    cleaned: Array = (frames[:-1, hop:] + frames[1:, :hop]).ravel()[: len(samples)]
    return cleaned.astype(np.float32)


def babble(samples: Array, rng: np.random.Generator) -> Array:
    """Several talkers at once, each the recording itself, reversed and at another speed.

    The change of speed gives each a different voice. No other speaker's audio enters a recording,
    so none can reach a trial from which that speaker is held out.
    """
    total = np.zeros(len(samples), np.float32)
    for speed in np.exp(rng.uniform(0.13, 0.33, TALKERS) * rng.choice([-1, 1], TALKERS)):
        talker = resample(samples[::-1].copy(), round(100 * speed), 100)
        total += np.resize(np.roll(talker, rng.integers(len(talker))), len(samples))
    return total


def steady_noise(count: int, rate_hz: int, rng: np.random.Generator) -> Array:
    """Noise of a random colour, from white to the rumble of traffic."""
    spectrum, hz = _spectrum(rng.standard_normal(count, dtype=np.float32), rate_hz, 0)
    colour = (1 + hz / 200) ** -rng.uniform(0, 1.2)
    return _samples(spectrum * colour.astype(np.float32), count)


def _noise_gain(samples: Array, noise: Array, rate_hz: int, target_db: float) -> float:
    speech_power, noise_power = frame_power(samples, rate_hz), frame_power(noise, rate_hz)
    unit = float(speech_power.mean() / (noise_power.mean() + 1e-20))
    quiet_db, loud_db = -70.0, 10.0
    for _ in range(9):
        level_db = (quiet_db + loud_db) / 2
        if snr_db(speech_power + unit * 10 ** (level_db / 10) * noise_power) > target_db:
            quiet_db = level_db
        else:
            loud_db = level_db
    return float(np.sqrt(unit * 10 ** (level_db / 10)))


def _spectrum(samples: Array, rate_hz: int, margin: int) -> tuple[Array, Array]:
    needed = len(samples) + margin
    # Round up to four significant bits: such lengths have only small factors.
    step = 1 << max(needed.bit_length() - 4, 1)
    size = -(-needed // step) * step
    spectrum = np.fft.rfft(samples.astype(np.float32), size, norm="ortho")
    return spectrum, np.maximum(np.fft.rfftfreq(size, 1 / rate_hz), 1)


def _samples(spectrum: Array, count: int) -> Array:
    return np.fft.irfft(spectrum, norm="ortho")[:count]
