"""What the segmentation network hears: up to three voices in ten seconds, two of them at once.

Plaquet and Bredin (2023), "Powerset multi-class cross entropy loss for neural speaker diarization".
"""

import math
from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import resample
from forensic_spk.parallel import pmap
from forensic_spk.systems import networks

RATE_HZ = 16000
HOP, FIELD = 270, 991
"""Samples between frames, and the samples that each frame is computed from."""
FRAME_S = HOP / RATE_HZ
FIRST_EDGE_S = (FIELD - HOP) / 2 / RATE_HZ
CHUNK_FRAMES = 589
LEAST_FRAMES = 60
CLASSES = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
"""Which of the three voices each of the network's classes holds."""


@dataclass(frozen=True)
class Chunk:
    frames: slice
    classes: Array
    """(frames, 7) probabilities. The order of the voices means nothing outside the chunk."""

    @property
    def weights(self) -> Array:
        """(frames, 1), lower near the ends, where the network has heard less."""
        return np.hamming(len(self.classes)).astype(np.float32)[:, None]


@dataclass(frozen=True)
class Segmentation:
    chunks: list[Chunk]
    counts: Array
    """(frames, 3): the probability that none, one and two speak. Zeros where no chunk lies."""

    def overlap(self, probability: float) -> Array:
        """The frames in which two speak at once.

        Distant talkers sound a little like a second voice throughout. They count as noise, and
        raise the `probability` that is asked.
        """
        two = self.counts[:, 2]
        spoken = two[self.counts[:, 1] + two > 0.5]
        background = np.quantile(spoken, 0.1) if len(spoken) else 0
        return two > min(probability + 5 * background, 0.95)


def segment(voice: Voice, passes: int = 1, label: str = "") -> Segmentation:
    """Run the network wherever `voice` has speech, with about `passes` chunks on each frame."""
    network, signal = networks.session(networks.SEGMENTATION), voice.signal
    total = max(math.ceil(signal.duration_s / FRAME_S), LEAST_FRAMES)
    length = math.ceil(total / math.ceil(total / CHUNK_FRAMES)) if passes == 1 else CHUNK_FRAMES
    length = min(length, total)
    count = math.ceil(passes * (total - length) / length) + 1
    starts = np.linspace(0, total - length, count).round().astype(int)
    ends_s, starts_s = voice.spans[:, 1], np.r_[voice.spans[:, 0], np.inf]
    spoken = starts_s[np.searchsorted(ends_s, starts * FRAME_S)] < (starts + length) * FRAME_S

    def listen(start: int) -> Chunk:
        size = FIELD + HOP * (length - 1)
        samples = signal.read(start * FRAME_S, start * FRAME_S + size / RATE_HZ)
        samples = resample(samples, signal.rate_hz, RATE_HZ)[:size]
        # The network sets the level itself, but adds a constant that a faint signal would feel.
        samples = np.pad(samples / (np.abs(samples).max() + 1e-9), (0, size - len(samples)))
        (logs,) = network.run(None, {network.get_inputs()[0].name: samples[None, None]})
        return Chunk(slice(start, start + length), np.exp(logs[0]))

    chunks = list(pmap(listen, starts[spoken].tolist(), label, local=True))
    counts, by_count = np.zeros((total, 3), np.float32), np.eye(3)[CLASSES.sum(axis=1).astype(int)]
    for chunk in chunks:
        counts[chunk.frames] += chunk.weights * (chunk.classes @ by_count)
    return Segmentation(chunks, counts / (counts.sum(axis=1, keepdims=True) + 1e-9))


def stretches(mask: Array) -> Array:
    """The spans, in seconds, of the frames that are set."""
    times_s: Array = spans.runs(mask) * FRAME_S + FIRST_EDGE_S
    return times_s


@dataclass(frozen=True)
class Shares:
    """How much of each window each chunk gives to each of its voices. A row for each such pair."""

    windows: Array
    chunks: Array
    voices: Array
    """(rows, 3)"""

    @classmethod
    def of(cls, segmentation: Segmentation, window_of: Array) -> "Shares":
        """`window_of` has each frame's window, or -1."""
        sizes, rows = np.bincount(window_of + 1)[1:], []
        for number, chunk in enumerate(segmentation.chunks):
            own = window_of[chunk.frames]
            for window in np.unique(own[own >= 0]):
                shares = chunk.classes[own == window, 1:4].sum(axis=0) / sizes[window]
                rows.append((window, number, *shares))
        table = np.array(rows).reshape(-1, 5)
        return cls(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:])

    def apart(self, first: Array, second: Array) -> float:
        """From -1, one voice, to 1, two voices, in the chunks that hold some of both groups."""
        ours, theirs = self._totals(first), self._totals(second)
        together = ours.sum(axis=1) @ theirs.sum(axis=1)
        return float((together - 2 * (ours * theirs).sum()) / (together + 2))

    def with_window(self, window: int) -> Array:
        """A mask of the windows that are heard as the voice of this one."""
        own = self._totals(np.array([window]))[self.chunks]
        same = 2 * (own * self.voices).sum(axis=1) - own.sum(axis=1) * self.voices.sum(axis=1)
        return np.bincount(self.windows, same) > 0.01

    def _totals(self, group: Array) -> Array:
        inside = np.isin(self.windows, group)
        return np.column_stack([np.bincount(self.chunks, own * inside) for own in self.voices.T])
