"""Synthetic speakers: a glottal source through formant filters (Fant 1960).

A speaker has a vocal tract, a pitch and a voice quality. A session shifts them a little and adds a
microphone. The result is syllables without language, far easier to tell apart than real speech.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.storage.tables import to_csv

RATE_HZ = 16000
HOP = 128
# The first three formants of a man's vowels, after Peterson and Barney (1952).
VOWELS_HZ = np.array(
    [
        [270, 2290, 3010], [390, 1990, 2550], [530, 1840, 2480], [660, 1720, 2410],
        [730, 1090, 2440], [570, 840, 2410], [440, 1020, 2240], [300, 870, 2240],
    ]
)  # fmt: skip
UPPER_FORMANTS_HZ = np.array([3400, 4400, 5500, 6600])
BANDWIDTHS_HZ = np.array([80, 100, 140, 200, 280, 350, 450])


@dataclass(frozen=True)
class Speaker:
    """Everything about the voice follows from `seed` and `sex`."""

    seed: int
    sex: str = "M"

    def speak(self, seconds: float, session: int = 0, phrase: int | None = None) -> Array:
        """Samples at 16 kHz. Recordings with one `phrase` say the same syllables."""
        female = self.sex == "F"
        own = np.random.default_rng([self.seed, female])
        today = np.random.default_rng([self.seed, female, session + 1])
        text = today if phrase is None else np.random.default_rng(phrase)
        tract = (1.16 if female else 1.0) * np.exp(own.normal(0, 0.04) + today.normal(0, 0.008))
        formants = np.hstack([VOWELS_HZ, np.tile(UPPER_FORMANTS_HZ, (len(VOWELS_HZ), 1))]) * tract
        formants *= np.exp(own.normal(0, 0.035, 7) + own.normal(0, 0.03, formants.shape))
        formants *= np.exp(today.normal(0, 0.012, formants.shape))
        bandwidths = BANDWIDTHS_HZ * np.exp(own.normal(0, 0.2, 7))
        pitch_hz = (212 if female else 115) * np.exp(
            own.uniform(-0.16, 0.16) + today.normal(0, 0.03)
        )
        tilt_hz = 500 * np.exp(own.normal(0, 0.3) + today.normal(0, 0.1))

        frames = round(seconds * RATE_HZ / HOP)
        track = _syllables(frames, formants, pitch_hz, text, today)
        count = frames * HOP
        times = np.arange(count) / HOP
        pitch, voiced, hiss = (np.interp(times, np.arange(frames), track[:, i]) for i in range(3))
        cycles = np.cumsum(pitch / RATE_HZ)
        # Each pulse is shared between two samples, so that periods need not be whole samples.
        onset = np.minimum(cycles % 1 * RATE_HZ / pitch, 1)
        pulses = np.diff(np.floor(cycles) + onset, prepend=0) - pitch / RATE_HZ
        source = (pulses + 0.012 * today.standard_normal(count)) * voiced
        samples = _filtered(source, track[:, 3:], bandwidths, tilt_hz, today)
        samples /= samples.std() + 1e-12
        noise = today.standard_normal((2, count + 1))
        samples += 0.08 * hiss * np.diff(noise[0]) + 0.003 * noise[1, 1:]
        return np.asarray(0.5 * samples / np.abs(samples).max(), np.float32)

    def write(self, path: Path, seconds: float, session: int = 0) -> Path:
        return write_wav(path, self.speak(seconds, session))


def write_wav(path: Path, samples: Array, rate_hz: int = RATE_HZ) -> Path:
    import soundfile

    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz, "PCM_16", format="WAV")
    return path


def write_population(
    folder: Path, speakers: list[Speaker], sessions: int = 2, seconds: float = 12.0
) -> Path:
    """Write speaker/session/speech.wav for each, and return the CSV that lists them."""
    rows: list[tuple[object, ...]] = [("path", "speaker", "session", "sex")]
    for speaker in speakers:
        name = f"synthetic-{speaker.sex}{speaker.seed}"
        for session in range(1, sessions + 1):
            speaker.write(folder / name / str(session) / "speech.wav", seconds, session)
            rows.append((f"{name}/{session}/speech.wav", name, session, speaker.sex))
    (listing := folder / "recordings.csv").write_bytes(to_csv(rows))
    return listing


def _syllables(
    frames: int,
    formants: Array,
    pitch_hz: float,
    text: np.random.Generator,
    today: np.random.Generator,
) -> Array:
    """(frames, 3 + formants): pitch, voiced level, hiss level, then the formants."""
    times: list[float] = []
    targets, now = [], 12.0
    while now < frames or not times:
        vowel, pause, fricative = (
            text.integers(len(formants)),
            text.random() < 0.14,
            text.random() < 0.4,
        )
        length = text.uniform(16, 34) * today.uniform(0.9, 1.1)
        level = text.uniform(0.5, 1)
        shape = formants[vowel] * np.exp(today.normal(0, 0.025, formants.shape[1]))
        start, end = pitch_hz * np.exp(today.normal(0, 0.11, 2))
        closed = shape * np.r_[0.7, text.uniform(0.85, 1.15), np.ones(len(shape) - 2)]
        for share, row in (
            (0.0, [start, 0, 0, *closed]),
            (0.15, [start, 0.1 * (not fricative), fricative, *closed]),
            (0.35, [start, level, 0, *shape]),
            (0.8, [end, 0.8 * level, 0, *shape]),
            (0.99, [end, 0, 0, *closed]),
        ):
            times.append(now + share * length)
            targets.append(row)
        now += length + pause * text.uniform(25, 55)
    return np.column_stack([np.interp(np.arange(frames), times, c) for c in np.array(targets).T])


def _filtered(
    source: Array, formants: Array, bandwidths: Array, tilt_hz: float, today: np.random.Generator
) -> Array:
    """Overlap-add of short blocks, each through that moment's resonators."""
    size = 4 * HOP
    hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
    delay = np.exp(-2j * np.pi * hz / RATE_HZ).astype(np.complex64)
    powers = np.vstack([np.ones_like(delay), delay, delay**2])
    microphone = np.exp(np.interp(hz, np.linspace(0, 8000, 7), today.normal(0, 0.2, 7)))
    response = np.tile(
        (microphone / (1 + 1j * hz / tilt_hz)).astype(np.complex64), (len(formants), 1)
    )
    for centres, radius in zip(formants.T, np.exp(-np.pi * bandwidths / RATE_HZ), strict=True):
        middle = -2 * radius * np.cos(2 * np.pi * np.minimum(centres, 7600) / RATE_HZ)
        taps = np.column_stack([np.ones_like(middle), middle, np.full_like(middle, radius**2)])
        response /= (taps / taps.sum(axis=1, keepdims=True)).astype(np.complex64) @ powers
    blocks = np.fft.irfft(np.fft.rfft(source.reshape(-1, HOP), size) * response)
    samples = np.zeros((len(blocks) + 3, HOP))
    for lag in range(4):
        samples[lag : lag + len(blocks)] += blocks[:, lag * HOP : (lag + 1) * HOP]
    return samples[: len(blocks)].ravel()
