"""LDA, length normalisation and two-covariance PLDA (Garcia-Romero and Espy-Wilson 2011)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from forensic_spk.api import Array, Arrays, Corpus
from forensic_spk.errors import PluginError
from fspk_plugins.modelers.cosine import AdaptationSettings, AdaptingModeler, mean_direction
from fspk_plugins.modelers.scatter import discriminant_axes, scatter, shrunk, unit


@dataclass(frozen=True)
class PldaSettings(AdaptationSettings):
    adaptation: float = 0.6
    lda: int = 0
    """Dimensions kept after LDA. 0 keeps all."""


SettingsT = TypeVar("SettingsT", bound=PldaSettings)


class PldaModeler(AdaptingModeler[SettingsT]):
    """On LDA's axes both covariances are diagonal, so scoring is one matrix product."""

    needs_training = True

    def train_back_end(self, vectors: Array, speakers: Array) -> dict[str, Array]:
        spare = len(vectors) - len(np.unique(speakers))
        if spare < 2:
            raise PluginError("PLDA needs speakers with several cuts of speech. Give more audio.")
        mean = vectors.mean(axis=0)
        within, between = (c.astype(float) for c in scatter(unit(vectors - mean), speakers))
        # The fewer the cuts, the less their covariance is to be trusted.
        axes, _ = discriminant_axes(shrunk(within, len(mean) / (len(mean) + spare)), between)
        axes = axes[:, : self.settings.lda or None]
        axes = (axes / np.abs(axes).max()).astype(np.float16)
        within, between = map(
            np.diag, scatter(unit((vectors - mean) @ axes.astype(np.float32)), speakers)
        )
        return {"mean": mean, "axes": axes, "within": within + 1e-9, "between": between.copy()}

    @cached_property
    def _axes(self) -> Array:
        return self.parameters["axes"].astype(np.float32)

    def project(self, vectors: Array) -> list[Array]:
        return list((vectors - self.parameters["mean"]) @ self._axes)

    @cached_property
    def _terms(self) -> tuple[Array, Array, float]:
        """The weights of the cross and the square terms, and the constant."""
        within = self.parameters["within"]
        b = self.parameters["between"] / within
        cross = b / (2 * b + 1) / within
        return cross, -cross * b / (2 * b + 2), (np.log1p(b) - np.log1p(2 * b) / 2).sum()

    def scaled(self, vectors: Array) -> Array:
        weights = np.sqrt(self._terms[0])
        scaled: Array = vectors * (weights / weights.mean())
        return scaled

    def score_vectors(self, speakers: Array, tests: Array) -> Array:
        """The natural-log LR of the two-covariance model."""
        cross, own, offset = self._terms
        x, y = self.compensated(speakers), self.compensated(tests)
        scores: Array = (x * cross) @ y.T + (x * x @ own)[:, None] + (y * y @ own + offset)
        return scores


class Plda(PldaModeler[PldaSettings]):
    Settings = PldaSettings
    pools = True

    def train(self, background: Corpus) -> Arrays:
        return self.train_back_end(
            background.map(_directions, "Embeddings").stack(), background.speakers
        )

    def represent(self, features: Sequence[Array]) -> list[Array]:
        return self.project(np.concatenate(_directions(features)))


def _directions(batch: Sequence[Array]) -> list[Array]:
    return [mean_direction(embeddings)[None] for embeddings in batch]
