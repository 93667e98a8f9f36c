"""How vectors vary within and between speakers, and the axes that follow from it."""

import numpy as np

from forensic_spk.api import Array


def unit(vectors: Array) -> Array:
    """Each row scaled to length 1."""
    scaled: Array = vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-12)
    return scaled


def speaker_means(vectors: Array, speakers: Array) -> tuple[Array, Array]:
    """The mean vector of each speaker, and for each vector the number of its speaker's."""
    _, numbers, counts = np.unique(speakers, return_inverse=True, return_counts=True)
    groups = np.split(np.argsort(numbers, kind="stable"), counts.cumsum()[:-1])
    sums = np.array([vectors[group].sum(axis=0) for group in groups])
    return sums / counts[:, None].astype(vectors.dtype), numbers


def contrasts(vectors: Array, speakers: Array) -> Array:
    """Rows R for which R'R is the within-speaker scatter, with one row fewer for each speaker.

    They are Helmert's: each vector against the mean of that speaker's earlier ones.
    """
    order = np.argsort(speakers, kind="stable")
    ordered = vectors[order]
    earlier = np.arange(len(order)) - np.searchsorted(speakers[order], speakers[order])
    sums, rows = ordered.copy(), [ordered[:0]]
    for count in range(1, int(earlier.max()) + 1):
        places = np.flatnonzero(earlier == count)
        own, before = ordered[places], sums[places - 1]
        rows.append((count * own - before) * (count * (count + 1)) ** -0.5)
        sums[places] = before + own
    return np.concatenate(rows)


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
