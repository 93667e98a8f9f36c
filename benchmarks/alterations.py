"""Ways in which a recording can be unlike the population. None is one that fspk simulates."""

import subprocess

import numpy as np
import soundfile
import soxr
from scipy.signal import fftconvolve

from forensic_spk.testing.voices import write_wav

RATE_HZ = 16000
ROOM = "binaural_meeting_0_1_4.flac"
NOISE = "helicopter_2-188822-A.opus"


def read(path):
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples[:, 0], rate_hz, RATE_HZ)


def mixed(speech, sound, level_db):
    return speech / speech.std() + sound / sound.std() * 10 ** (-level_db / 20)


def looped(sound, count, rng):
    return np.resize(np.roll(sound, rng.integers(len(sound))), count)


def music(count, rng):
    """A random tune of plucked three-note chords."""
    times, notes = np.arange(RATE_HZ // 2) / RATE_HZ, []
    for root in rng.choice([0, 2, 4, 5, 7, 9], count // len(times) + 1) + rng.integers(-5, 7):
        pitches = 220 * 2 ** ((root + np.array([0, rng.choice([3, 4]), 7])) / 12)
        partials = (np.sin(2 * np.pi * n * hz * times) / n for hz in pitches for n in range(1, 7))
        notes.append(sum(partials) * np.exp(-3 * times))
    return np.concatenate(notes)[:count]


def buzz(count, rng):
    times = np.arange(count) / RATE_HZ
    return sum(np.sin(100 * np.pi * n * times + rng.uniform(0, 7)) / n**0.5 for n in range(1, 60))


def rumble(count, rng):
    """Brown noise, flat below 100 Hz."""
    slope = np.hypot(1, np.fft.rfftfreq(count, 1 / RATE_HZ) / 100)
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) / slope, count)


def alter(kind, speech, path, sounds, rng):
    """Write `speech` to `path`, altered. `sounds` is the folder of rooms and noises."""
    before, options, effects = path.with_suffix(".before.wav"), [], []
    match kind.split():
        case ["speed", factor]:
            effects = ["speed", factor.removeprefix("x")]
        case ["music"]:
            speech = mixed(speech, music(len(speech), rng), 15)
        case ["mains", "buzz"]:
            speech = mixed(speech, buzz(len(speech), rng), 10)
        case ["noise", *name] if name != ["reduction"]:
            noise = read(sounds / "noises" / (name or [NOISE])[0])
            speech = mixed(speech, looped(noise, len(speech), rng), 10)
        case ["room", *name]:
            speech = fftconvolve(speech, read(sounds / "rooms" / (name or [ROOM])[0]))[
                : len(speech)
            ]
        case ["noise", "reduction"]:
            hiss = rng.standard_normal(len(speech))
            speech, profile = mixed(speech, hiss, 15), path.with_suffix(".txt")
            write_wav(before, hiss * 10 ** (-15 / 20) * 0.5 / np.abs(speech).max())
            subprocess.run(["sox", before, "-n", "noiseprof", profile], check=True)
            effects = ["noisered", profile, "0.15"]
        case ["sox", "GSM"]:
            options, effects = ["-r", "8000", "-e", "gsm-full-rate"], ["sinc", "300-3400"]
        case ["AMR", "in", "rumble"]:
            speech = mixed(speech, rumble(len(speech), rng), 10)
            options = ["-r", "8000", "-C", "4", "-t", "amr-nb"]
        case ["clean"]:
            pass
        case _:
            raise ValueError(kind)
    write_wav(before, 0.5 * speech / np.abs(speech).max())
    subprocess.run(["sox", "-V1", "-R", before, *options, path, *effects], check=True)
    before.unlink()
    return path
