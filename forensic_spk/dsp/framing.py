"""Cutting speech into frames, and the steps that follow any frame transform."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from forensic_spk.errors import PluginError

Array: TypeAlias = NDArray[Any]

# A block of frames and its spectrum stay in the processor's cache.
BLOCK_FRAMES = 1024


def frame_starts(samples: int, spans: Array, length: int, hop: int) -> Array:
    """First samples of the frames whose centre lies in `spans` ((k, 2), in samples).

    Never empty, so that the shortest input still gives one frame.
    """
    starts = np.arange(0, max(samples - length, 0) + 1, hop)
    inside = np.searchsorted(spans.ravel(), starts + length // 2, side="right") % 2 == 1
    chosen: Array = starts[inside] if inside.any() else starts[:1]
    return chosen


def over_frames(
    samples: Array, starts: Array, length: int, transform: Callable[[Array], Array]
) -> Array:
    """Stack `transform` of each (frames, length) block. It may overwrite its argument."""
    if len(samples) < length:
        samples = np.pad(samples, (0, length - len(samples)))
    view = sliding_window_view(samples, length)
    blocks = range(0, len(starts), BLOCK_FRAMES)
    return np.concatenate([transform(view[starts[i : i + BLOCK_FRAMES]]) for i in blocks])


def deltas(features: Array) -> Array:
    """The slope of each column by regression over five frames, with the edges repeated."""
    first, last = features[:1], features[-1:]
    padded = np.concatenate([first, first, features, last, last])
    slope: Array = padded[4:] - padded[:-4]
    slope *= 2
    slope += padded[3:-1]
    slope -= padded[1:-3]
    slope *= 0.1
    return slope


@dataclass(frozen=True)
class FrameSettings:
    """Settings that every frame extractor has. Subclass it to add your own."""

    rate_hz: int = 8000
    frame_ms: float = 25.0
    hop_ms: float = 10.0
    pre_emphasis: float = 0.97
    deltas: Literal[0, 1, 2] = 0
    normalise: Literal["none", "mean", "variance"] = "mean"

    def __post_init__(self) -> None:
        if not (4000 <= self.rate_hz <= 16000 and 1 <= self.hop_ms <= self.frame_ms <= 200):
            raise PluginError(
                "rate_hz must lie between 4000 and 16000, and 1 <= hop_ms <= frame_ms <= 200."
            )

    @property
    def length(self) -> int:
        """Samples per frame."""
        return round(self.rate_hz * self.frame_ms / 1000)

    def starts(self, samples: Array, spans: Array) -> Array:
        """First samples of the frames inside `spans` (in seconds)."""
        hop = round(self.rate_hz * self.hop_ms / 1000)
        return frame_starts(len(samples), spans * self.rate_hz, self.length, hop)

    def transform(self, samples: Array, spans: Array, function: Callable[[Array], Array]) -> Array:
        """Stack `function` of the pre-emphasised, Hamming-windowed frames of speech."""
        emphasised = np.array(samples, dtype=np.float32)
        emphasised[1:] -= np.float32(self.pre_emphasis) * emphasised[:-1]
        window = np.hamming(self.length).astype(np.float32)
        return over_frames(
            emphasised,
            self.starts(samples, spans),
            self.length,
            lambda frames: function(np.multiply(frames, window, out=frames)),
        )

    def finish(self, static: Array) -> Array:
        """Append deltas and normalise over the recording, as set."""
        columns = [static.astype(np.float32, copy=False)]
        for _ in range(self.deltas):
            columns.append(deltas(columns[-1]))
        features = np.hstack(columns)
        if self.normalise != "none":
            features -= features.mean(axis=0)
        if self.normalise == "variance":
            features /= np.sqrt(np.einsum("ij,ij->j", features, features) / len(features)) + 1e-4
        return features
