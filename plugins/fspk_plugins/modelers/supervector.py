"""GMM supervectors, reduced by PCA and scored by PLDA.

It stands where an i-vector would (Vestman and Kinnunen 2018), with one matrix product in place of
a linear solve. That affords the many dimensions that a small training set needs: a narrow subspace
of few speakers misses much of what tells new speakers apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Arrays, Corpus
from forensic_spk.errors import PluginError
from fspk_plugins.modelers import gaussians
from fspk_plugins.modelers.gaussians import Mixture
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings
from fspk_plugins.modelers.plda import PldaModeler, PldaSettings
from fspk_plugins.modelers.scatter import unit


@dataclass(frozen=True)
class SupervectorSettings(PldaSettings, UbmSettings):
    rank: int = 600
    passes: int = 4
    relevance: float = 1.0
    """In units of a component's mean count, so that the vector does not drift with duration."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (2 <= self.rank <= 4000 and self.relevance > 0):
            raise PluginError("supervector needs a rank from 2 to 4000, and a relevance above 0.")


class Supervector(PldaModeler[SupervectorSettings], UbmModeler[SupervectorSettings]):
    Settings = SupervectorSettings
    pools = True

    def train(self, background: Corpus) -> Arrays:
        s, ubm = self.settings, self.settings.train(background)
        rows = background.map(partial(supervectors, ubm, s.relevance), "Supervectors")
        count = len(background.speakers)
        shape = (ubm.means.size, max(min(s.rank, ubm.means.size, count // 4), 2))
        basis = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
        for number in range(s.passes):
            sums = rows.sum(
                partial(_spread, basis), f"Principal axes, pass {number + 1} of {s.passes}"
            )
            basis = np.linalg.qr(
                sums["spread"] - np.outer(sums["sum"], sums["sum"] @ basis) / count
            )[0]
        # The back end learns from the rounded basis, so rounding costs next to nothing.
        packed = dsp.pack(basis)
        vectors = rows.map(partial(_reduce, dsp.unpack(packed)), "Vectors").stack()
        return {**ubm.arrays(), **packed, **self.train_back_end(vectors, background.speakers)}

    @cached_property
    def _basis(self) -> Array:
        return dsp.unpack(self.parameters)

    def represent(self, features: Sequence[Array]) -> list[Array]:
        rows = supervectors(self.ubm, self.settings.relevance, features)
        return self.project(np.concatenate(rows) @ self._basis)


def supervectors(ubm: Mixture, relevance: float, batch: Sequence[Array]) -> list[Array]:
    """A row of length 1 for each cut: its MAP means, scaled as in Campbell et al. (2006)."""
    rows = []
    for frames in batch:
        statistics = gaussians.centred_statistics(ubm, frames)
        offsets = gaussians.map_offsets(statistics, relevance * len(frames) / len(ubm.weights))
        rows.append(unit((offsets * np.sqrt(ubm.weights)[:, None]).reshape(1, -1)))
    return rows


def _spread(basis: Array, batch: Sequence[Array]) -> Arrays:
    rows = np.concatenate(batch)
    return {"spread": rows.T @ (rows @ basis), "sum": rows.sum(axis=0)}


def _reduce(basis: Array, batch: Sequence[Array]) -> list[Array]:
    return list((np.concatenate(batch) @ basis)[:, None])
