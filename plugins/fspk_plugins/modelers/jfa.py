"""Joint factor analysis (Kenny et al. 2007), with the linear scoring of Glembek et al. (2009).

supervector = mean + V y (speaker) + U x (session) + D z (what is left of the speaker). V and U are
the between-speaker and within-speaker parts of one subspace; a relevance factor fixes D.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from forensic_spk.api import Array, Arrays, Corpus
from fspk_plugins.modelers import factors, gaussians
from fspk_plugins.modelers.factors import Subspace
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings
from fspk_plugins.modelers.scatter import scatter, unit


@dataclass(frozen=True)
class JfaSettings(UbmSettings):
    components: int = 64
    voices: int = 80
    channels: int = 40
    relevance: float = 16.0
    passes: int = 5


class Jfa(UbmModeler[JfaSettings]):
    Settings = JfaSettings

    def train(self, background: Corpus) -> Arrays:
        """Find all variability at once, then part it by how it varies within speakers."""
        s, ubm = self.settings, self.settings.train(background)
        statistics = background.map(partial(gaussians.batch_statistics, ubm), "Statistics")
        total = factors.train_subspace(statistics, ubm.means.shape, s.voices + s.channels, s.passes)
        vectors = statistics.map(total.factor_rows, "Factors").stack()
        within, between = scatter(vectors - vectors.mean(axis=0), background.speakers)
        return {
            **ubm.arrays(),
            "voices": total.loadings @ _leading(between, s.voices),
            "channels": total.loadings @ _leading(within, s.channels),
        }

    @cached_property
    def _joint(self) -> Subspace:
        return Subspace(np.concatenate([self.parameters["voices"], self.parameters["channels"]], 2))

    def represent(self, features: Sequence[Array]) -> list[Array]:
        """Statistics with the session's part taken out."""
        statistics = gaussians.batch_statistics(self.ubm, features)
        sessions = self._joint.factors(statistics)[:, self.settings.voices :]
        for one, session in zip(statistics, sessions, strict=True):
            one[:, 1:] -= one[:, :1] * (self.parameters["channels"] @ session)
        return statistics

    @cached_property
    def _voices(self) -> Subspace:
        return Subspace(self.parameters["voices"])

    def enrol(self, recordings: Sequence[Array]) -> Array:
        """V y + D z."""
        statistics = np.sum(recordings, axis=0)
        voice = self._voices.loadings @ self._voices.factors([statistics])[0]
        statistics[:, 1:] -= statistics[:, :1] * voice
        return unit((voice + gaussians.map_offsets(statistics, self.settings.relevance)).ravel())

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        per_frame = np.stack([one[:, 1:].ravel() / one[:, 0].sum() for one in tests])
        scores: Array = np.stack(speakers) @ per_frame.T
        return scores


def _leading(covariance: Array, count: int) -> Array:
    """Loadings that reproduce `covariance` on its `count` largest axes."""
    variances, axes = np.linalg.eigh(covariance)
    loadings: Array = (axes * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :count]
    return loadings.astype(np.float32)
