"""Vector quantisation (Soong et al. 1985): a codebook per speaker, scored by its distortion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings


@dataclass(frozen=True)
class VqSettings(UbmSettings):
    components: int = 32
    """The size of the codebook."""
    passes: int = 10


class Vq(UbmModeler[VqSettings]):
    """k-means from the background's codebook, with each feature in units of its spread."""

    Settings = VqSettings

    def represent(self, features: Sequence[Array]) -> list[Array]:
        return [self._scaled(frames) for frames in features]

    def enrol(self, recordings: Sequence[Array]) -> Array:
        frames, codebook = np.concatenate(recordings), self._scaled(self.ubm.means)
        for _ in range(self.settings.passes):
            members = np.eye(len(codebook), dtype=np.float32)[
                squared_distances(frames, codebook).argmin(axis=1)
            ]
            counts = members.sum(axis=0)[:, None]
            codebook = np.where(counts > 0, members.T @ frames / np.maximum(counts, 1), codebook)
        return codebook

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        """The log of the background codebook's distortion over the speaker's."""
        books = [*speakers, self._scaled(self.ubm.means)]
        distortion = np.array(
            [[squared_distances(book, t).min(axis=0).mean() for t in tests] for book in books]
        )
        scores: Array = np.log((distortion[-1] + 1e-6) / (distortion[:-1] + 1e-6))
        return scores

    def _scaled(self, frames: Array) -> Array:
        scaled: Array = frames / np.sqrt(self.ubm.weights @ self.ubm.variances)
        return scaled


def squared_distances(first: Array, second: Array) -> Array:
    """(m, n) between the rows of two matrices."""
    distances: Array = (first * first).sum(axis=1)[:, None] - 2 * first @ second.T
    distances += (second * second).sum(axis=1)
    return np.maximum(distances, 0, out=distances)
