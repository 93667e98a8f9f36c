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


def stretches(mask: Array, first: int = 0) -> Array:
    """The spans, in seconds, of the frames that are set. `mask` starts at frame `first`."""
    times_s: Array = (spans.runs(mask) + first) * FRAME_S + FIRST_EDGE_S
    return times_s
