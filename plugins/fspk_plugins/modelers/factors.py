"""Factor analysis of GMM statistics: supervector = mean + loadings @ factors (Kenny et al. 2005).

Statistics are those of `gaussians.centred_statistics`, so the residual covariance is the identity.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from forensic_spk.api import Array, Arrays, Corpus

BLOCK_CUTS = 64


@dataclass(frozen=True)
class Subspace:
    loadings: Array
    """(components, features, rank)."""

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[2])

    @cached_property
    def _grams(self) -> Array:
        return np.array([(own.T @ own).take(_triangle(self.rank)[0]) for own in self.loadings])

    def posterior(self, statistics: Array) -> tuple[Array, Array]:
        """The precisions (n, rank, rank) of the factors, and precision times mean (n, rank)."""
        upper = statistics[:, :, 0] @ self._grams
        upper[:, _triangle(self.rank)[1].diagonal()] += 1
        linear = _first_order(statistics) @ self.loadings.reshape(-1, self.rank)
        return _symmetric(upper, self.rank), linear

    def factors(self, statistics: Sequence[Array]) -> Array:
        """(n, rank) posterior means."""
        means = []
        for start in range(0, len(statistics), BLOCK_CUTS):
            precisions, linear = self.posterior(np.stack(statistics[start : start + BLOCK_CUTS]))
            means.append(np.linalg.solve(precisions, linear[..., None])[..., 0])
        return np.concatenate(means)

    def factor_rows(self, statistics: Sequence[Array]) -> list[Array]:
        """`factors` as `Corpus.map` needs them: a matrix for each cut."""
        return list(self.factors(statistics)[:, None])


def train_subspace(statistics: Corpus, shape: tuple[int, int], rank: int, passes: int) -> Subspace:
    """EM from a seeded start, with a minimum-divergence step after each pass."""
    start = np.random.default_rng(0).standard_normal((*shape, rank), dtype=np.float32)
    subspace = Subspace(start * np.float32(0.02))
    for number in range(passes):
        label = f"Factor loadings, pass {number + 1} of {passes}"
        sums = statistics.sum(partial(_expect, subspace), label)
        second = _symmetric(sums["second"], rank)
        second += np.float32(1e-3) * np.eye(rank, dtype=np.float32)
        cross = sums["cross"].reshape(*shape, rank)
        loadings = np.linalg.solve(second, cross.transpose(0, 2, 1)).transpose(0, 2, 1)
        prior = _symmetric(sums["prior"][None] / len(statistics.speakers), rank)[0]
        subspace = Subspace((loadings @ np.linalg.cholesky(prior)).astype(np.float32))
    return subspace


def _first_order(statistics: Array) -> Array:
    return statistics[:, :, 1:].reshape(len(statistics), -1)


def _expect(subspace: Subspace, batch: Sequence[Array]) -> Arrays:
    # Imported here: SciPy is slow to load, and only training needs its symmetric inverse.
    from scipy.linalg.blas import ssyr
    from scipy.linalg.lapack import spotrf, spotri, spotrs

    statistics = np.stack(batch)
    upper, _ = _triangle(subspace.rank)
    means = np.empty((len(batch), subspace.rank), np.float32)
    moments = np.empty((len(batch), len(upper)), np.float32)
    for start in range(0, len(batch), BLOCK_CUTS):
        block = zip(*subspace.posterior(statistics[start : start + BLOCK_CUTS]), strict=True)
        for index, (precision, linear) in enumerate(block, start):
            factor, _ = spotrf(precision.T, lower=True, clean=False, overwrite_a=True)
            means[index], _ = spotrs(factor, linear, lower=True)
            covariance, _ = spotri(factor, lower=True, overwrite_c=True)
            moment = ssyr(1, means[index], lower=True, a=covariance, overwrite_a=True)
            moment.T.take(upper, out=moments[index], mode="clip")
    return {
        "second": statistics[:, :, 0].T @ moments,
        "cross": _first_order(statistics).T @ means,
        "prior": moments.sum(axis=0),
    }


def _symmetric(upper: Array, rank: int) -> Array:
    """(n, rank, rank) matrices from their upper triangles."""
    return upper.take(_triangle(rank)[1], axis=1, mode="clip")


@cache
def _triangle(rank: int) -> tuple[Array, Array]:
    """Where the upper triangle lies in a flat matrix, and where each cell lies in the triangle."""
    rows, columns = np.triu_indices(rank)
    places = np.empty((rank, rank), int)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return rows * rank + columns, places
