"""How vectors vary within and between speakers, and the axes that follow from it."""

import numpy as np

from forensic_spk.api import Array


def unit(vectors: Array) -> Array:
    """Each row scaled to length 1."""
    scaled: Array = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled


def speaker_means(vectors: Array, speakers: Array) -> tuple[Array, Array]:
    """The mean vector of each speaker, and for each vector the number of its speaker's."""
    _, numbers, counts = np.unique(speakers, return_inverse=True, return_counts=True)
    groups = np.split(np.argsort(numbers, kind="stable"), counts.cumsum()[:-1])
    sums = np.array([vectors[group].sum(axis=0) for group in groups])
    return sums / counts[:, None].astype(vectors.dtype), numbers


def residuals(vectors: Array, speakers: Array) -> Array:
    """Each vector less its speaker's mean."""
    means, numbers = speaker_means(vectors, speakers)
    left: Array = vectors - means[numbers]
    return left


def scatter(vectors: Array, speakers: Array) -> tuple[Array, Array]:
    """The within-speaker and between-speaker covariances of centred (n, d) vectors."""
    means, numbers = speaker_means(vectors, speakers)
    left = vectors - means[numbers]
    return left.T @ left / max(len(vectors) - len(means), 1), means.T @ means / len(means)


def shrunk(covariance: Array, share: float) -> Array:
    """`covariance` moved that share of the way to a sphere of the same size."""
    size = len(covariance)
    mixed: Array = (1 - share) * covariance + (share * np.trace(covariance) / size + 1e-9) * np.eye(
        size
    )
    return mixed


def whitener(covariance: Array) -> Array:
    """The matrix by which to multiply row vectors so that this covariance becomes the identity."""
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def discriminant_axes(within: Array, between: Array) -> tuple[Array, Array]:
    """LDA: axes on which `within` is the identity, best first, and `between`'s variance on each."""
    white = whitener(within)
    variances, rotation = np.linalg.eigh(white.T @ between @ white)
    return white @ rotation[:, ::-1], np.maximum(variances[::-1], 0)
