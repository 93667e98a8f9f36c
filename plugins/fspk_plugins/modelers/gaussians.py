"""Mixtures of diagonal Gaussians: posteriors, statistics that add, and training by EM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from forensic_spk.api import Array, Arrays, Corpus

# Frames times components in a block, so that its posteriors stay in the cache.
BLOCK_CELLS = 1 << 18
VARIANCE_FLOOR = 0.01
"""As a share of each feature's overall variance."""


@dataclass(frozen=True)
class Mixture:
    weights: Array
    means: Array
    """(components, features)."""
    variances: Array

    @classmethod
    def of(cls, arrays: Arrays) -> "Mixture":
        return cls(arrays["weights"], arrays["means"], arrays["variances"])

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights, "means": self.means, "variances": self.variances}

    @cached_property
    def projection(self) -> Array:
        """(1 + 2 features, components): `expand(frames) @ projection` is the log joint density."""
        means, variances = self.means.astype(float), self.variances.astype(float)
        offset = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
        rows = [np.log(self.weights) - offset / 2, (means / variances).T, -0.5 / variances.T]
        return np.vstack(rows).astype(np.float32)

    def blocks(self, frames: Array) -> Iterator[Array]:
        step = max(BLOCK_CELLS // len(self.weights), 256)
        return (expand(frames[start : start + step]) for start in range(0, len(frames), step))

    def statistics(self, frames: Array, order: int = 2) -> Array:
        """(components, 1 + order features): counts, then sums of frames and of their squares."""
        width = 1 + order * frames.shape[1]
        total = np.zeros((width, len(self.weights)), np.float32)
        ones = np.ones(len(self.weights), np.float32)
        for block in self.blocks(frames):
            joint = block @ self.projection
            exponentiate(joint)
            # Dividing the frames rather than the posteriors by their sum touches fewer cells.
            total += (block[:, :width] / (joint @ ones)[:, None]).T @ joint
        return total.T

    def log_likelihoods(self, frames: Array) -> Array:
        """(frames,) log densities."""
        return np.concatenate(
            [log_sum_exp(block @ self.projection) for block in self.blocks(frames)]
        )


def expand(frames: Array) -> Array:
    """Rows of (1, x, x squared), in which a diagonal Gaussian's log density is linear."""
    count, width = frames.shape
    expanded = np.empty((count, 1 + 2 * width), np.float32)
    expanded[:, 0] = 1
    expanded[:, 1 : 1 + width] = frames
    np.multiply(frames, frames, out=expanded[:, 1 + width :])
    return expanded


def exponentiate(logs: Array, axis: int = -1) -> Array:
    """Replace `logs` by exp(logs - peak) along `axis`, and return the peaks."""
    peak: Array = logs.max(axis=axis, keepdims=True)
    logs -= peak
    # Smaller terms count for nothing, and denormal numbers slow a matrix product manyfold.
    np.maximum(logs, -40, out=logs)
    np.exp(logs, out=logs)
    return peak.squeeze(axis)


def log_sum_exp(logs: Array, axis: int = -1) -> Array:
    """Overwrites `logs`."""
    total: Array = exponentiate(logs, axis) + np.log(logs.sum(axis=axis))
    return total


def maximise(statistics: Array) -> Mixture:
    """The M step. A component that lost its frames falls back to the overall Gaussian."""
    statistics = statistics.astype(float)
    overall = statistics.sum(axis=0) / statistics[:, 0].sum()
    statistics = statistics + 1e-3 * overall
    counts = statistics[:, 0]
    means, squares = np.hsplit(statistics[:, 1:] / counts[:, None], 2)
    overall_mean, overall_square = np.split(overall[1:], 2)
    floor = VARIANCE_FLOOR * np.maximum(overall_square - overall_mean**2, 0) + 1e-6
    arrays = (counts / counts.sum(), means, np.maximum(squares - means**2, floor))
    return Mixture(*(array.astype(np.float32) for array in arrays))


def split(mixture: Mixture, components: int) -> Mixture:
    """Split the heaviest components, up to doubling, by nudging each pair of means apart."""
    chosen = np.argsort(-mixture.weights, kind="stable")[: components - len(mixture.weights)]
    signs = np.random.default_rng(len(mixture.weights)).choice([-1, 1], mixture.means[chosen].shape)
    nudge = (0.2 * signs * np.sqrt(mixture.variances[chosen])).astype(np.float32)
    weights, means = mixture.weights.copy(), mixture.means.copy()
    weights[chosen] /= 2
    means[chosen] -= nudge
    return Mixture(
        np.concatenate([weights, weights[chosen]]),
        np.vstack([means, mixture.means[chosen] + nudge]),
        np.vstack([mixture.variances, mixture.variances[chosen]]),
    )


def grow(frames: Array, components: int, passes: int = 4) -> Mixture:
    """A mixture fitted by splitting from one Gaussian, with `passes` of EM at each size."""
    mixture = maximise(expand(frames).sum(axis=0, keepdims=True, dtype=float))
    while len(mixture.weights) < components:
        mixture = split(mixture, components)
        for _ in range(passes):
            mixture = maximise(mixture.statistics(frames))
    return mixture


def _em_statistics(mixture: Mixture, batch: Sequence[Array]) -> Arrays:
    return {"statistics": mixture.statistics(np.concatenate(batch))}


def train_background(corpus: Corpus, components: int, passes: int, frames: int) -> Mixture:
    """A universal background model: grown on a small sample, then refined on `frames` frames."""
    sample = corpus.sample(frames)
    mixture = grow(sample.sample(100 * components + 5000).stack(), components)
    for number in range(passes):
        label = f"Background model, pass {number + 1} of {passes}"
        mixture = maximise(sample.sum(partial(_em_statistics, mixture), label)["statistics"])
    return mixture


def centred_statistics(mixture: Mixture, frames: Array) -> Array:
    """(components, 1 + features): counts, then summed offsets from each mean, in deviations."""
    statistics = mixture.statistics(frames, order=1)
    statistics[:, 1:] -= statistics[:, :1] * mixture.means
    statistics[:, 1:] /= np.sqrt(mixture.variances)
    return np.ascontiguousarray(statistics)


def batch_statistics(mixture: Mixture, batch: Sequence[Array]) -> list[Array]:
    return [centred_statistics(mixture, frames) for frames in batch]


def map_offsets(statistics: Array, relevance: float) -> Array:
    """How far MAP adaptation moves each mean, in deviations (Reynolds et al. 2000)."""
    offsets: Array = statistics[..., 1:] / (statistics[..., :1] + relevance)
    return offsets
