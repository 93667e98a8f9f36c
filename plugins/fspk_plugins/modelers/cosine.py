"""Cosine scoring, and the adaptation to a population that every vector back end shares."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from forensic_spk.api import Array, VectorModeler
from fspk_plugins.modelers.scatter import contrasts, unit


@dataclass(frozen=True)
class AdaptationSettings:
    adaptation: float = 0.02
    """How strongly the population's within-speaker variation is taken out. 0 turns it off."""


SettingsT = TypeVar("SettingsT", bound=AdaptationSettings)


class AdaptingModeler(VectorModeler[SettingsT]):
    """Damps the directions in which the population's speakers differ from themselves.

    With R the scaled within-speaker contrasts, x becomes x (I + R'R)^-1: a soft form of nuisance
    attribute projection (Solomonoff et al. 2005) that stays sound with few speakers.
    """

    _nuisance: tuple[Array, Array] | None = None

    def adapt(self, vectors: Array, speakers: Array) -> Self:
        adapted = copy.copy(self)
        r = contrasts(unit(vectors), speakers)
        if self.settings.adaptation > 0 and (energy := float(np.vdot(r, r))) > 1e-9:
            # The fewer the vectors, the less their directions are to be trusted.
            trust = len(vectors) / (len(vectors) + r.shape[1])
            r *= (self.settings.adaptation * trust * r.shape[1] / energy) ** 0.5
            if len(r) > r.shape[1]:
                # The same R'R from fewer rows.
                r = np.asarray(np.linalg.qr(r, mode="r"))
            inverse = np.linalg.inv(np.eye(len(r), dtype=r.dtype) + r @ r.T)
            adapted._nuisance = (r.T, inverse @ r)
        return adapted

    def compensated(self, vectors: Array) -> Array:
        """Vectors of length 1, after any adaptation."""
        if self._nuisance:
            vectors = vectors - vectors @ self._nuisance[0] @ self._nuisance[1]
        return unit(vectors)


class Cosine(AdaptingModeler[AdaptationSettings]):
    Settings = AdaptationSettings
    cohort_share = 1.0
    pools = True

    def represent(self, features: Sequence[Array]) -> list[Array]:
        return [mean_direction(embeddings) for embeddings in features]

    def score_vectors(self, speakers: Array, tests: Array) -> Array:
        scores: Array = self.compensated(speakers) @ self.compensated(tests).T
        return scores


def mean_direction(embeddings: Array) -> Array:
    return unit(unit(embeddings).mean(axis=0))
