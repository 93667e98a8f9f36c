"""One Gaussian mixture per speaker, fitted to that speaker alone (Reynolds and Rose 1995)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array
from fspk_plugins.modelers import gaussians
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings


@dataclass(frozen=True)
class GmmSettings(UbmSettings):
    components: int = 16
    passes: int = 8


class Gmm(UbmModeler[GmmSettings]):
    """The background mixture starts each speaker's EM, and puts all tests' scores on one scale."""

    Settings = GmmSettings

    def enrol(self, recordings: Sequence[Array]) -> Array:
        frames, mixture = np.concatenate(recordings), self.ubm
        # One frame's worth of each background component keeps a starved one from collapsing.
        prior = np.column_stack(
            [np.ones(len(mixture.weights)), mixture.means, mixture.variances + mixture.means**2]
        )
        for _ in range(self.settings.passes):
            mixture = gaussians.maximise(mixture.statistics(frames) + prior)
        return mixture.projection

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        """The mean log-likelihood per frame, less the background mixture's."""
        models = np.stack([*speakers, self.ubm.projection], axis=2)
        width, components, count = models.shape
        flat = models.reshape(width, -1)
        step = max(4 * gaussians.BLOCK_CELLS // flat.shape[1], 16)
        totals = np.zeros((len(tests), count))
        for row, frames in zip(totals, tests, strict=True):
            for start in range(0, len(frames), step):
                joint = gaussians.expand(frames[start : start + step]) @ flat
                row += gaussians.log_sum_exp(joint.reshape(-1, components, count), axis=1).sum(
                    axis=0
                )
            row /= len(frames)
        scores: Array = (totals[:, :-1] - totals[:, -1:]).T
        return scores
