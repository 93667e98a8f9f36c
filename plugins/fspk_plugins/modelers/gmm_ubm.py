"""GMM-UBM (Reynolds et al. 2000): a background mixture whose means adapt to each speaker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from forensic_spk.api import Array, Arrays, Corpus, Modeler
from forensic_spk.errors import PluginError
from fspk_plugins.modelers import gaussians
from fspk_plugins.modelers.gaussians import Mixture


@dataclass(frozen=True)
class UbmSettings:
    components: int = 128
    ubm_passes: int = 10
    ubm_frames: int = 500_000

    def __post_init__(self) -> None:
        if not 1 <= self.components <= 4096 or self.ubm_passes < 0 or self.ubm_frames < 1000:
            raise PluginError("Give 1 to 4096 components, and at least 1000 ubm_frames.")

    def train(self, background: Corpus) -> Mixture:
        return gaussians.train_background(
            background, self.components, self.ubm_passes, self.ubm_frames
        )


SettingsT = TypeVar("SettingsT", bound=UbmSettings)


class UbmModeler(Modeler[SettingsT]):
    """A modeler that starts from a universal background model."""

    needs_training = True

    @cached_property
    def ubm(self) -> Mixture:
        return Mixture.of(self.parameters)

    def train(self, background: Corpus) -> Arrays:
        return self.settings.train(background).arrays()


@dataclass(frozen=True)
class GmmUbmSettings(UbmSettings):
    relevance: float = 16.0
    top: int = 5
    """Each frame is scored on this many of the background model's best components."""


class GmmUbm(UbmModeler[GmmUbmSettings]):
    Settings = GmmUbmSettings

    def enrol(self, recordings: Sequence[Array]) -> Array:
        """(components, 1 + features): the log density's change is this row times (1, frame)."""
        ubm = self.ubm
        statistics = gaussians.centred_statistics(ubm, np.concatenate(recordings))
        shift = gaussians.map_offsets(statistics, self.settings.relevance) * np.sqrt(ubm.variances)
        slope = shift / ubm.variances
        return np.column_stack([-(slope * (ubm.means + shift / 2)).sum(axis=1), slope])

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        """The mean log-likelihood ratio per frame, against the background model."""
        models = np.ascontiguousarray(np.stack(speakers, axis=2))
        totals = np.zeros((len(speakers), len(tests)))
        for column, frames in zip(totals.T, tests, strict=True):
            for start in range(0, len(frames), 2048):
                column += self._block(models, gaussians.expand(frames[start : start + 2048]))
            column /= len(frames)
        return totals

    def _block(self, models: Array, block: Array) -> Array:
        joint = block @ self.ubm.projection
        top = max(min(self.settings.top, joint.shape[1]), 1)
        best = np.argpartition(joint, -top, axis=1)[:, -top:]
        shares = np.take_along_axis(joint, best, axis=1)
        shares -= gaussians.log_sum_exp(shares.copy())[:, None]
        # Sorted by component, each one's frames meet all speakers in one matrix product.
        order = np.argsort(best, axis=None)
        ends = np.bincount(best.ravel(), minlength=len(models)).cumsum().tolist()
        rows = block[order // top, : models.shape[1]]
        changes = np.empty((len(order), models.shape[2]), np.float32)
        for model, start, end in zip(models, [0, *ends], ends, strict=False):
            if end > start:
                np.matmul(rows[start:end], model, out=changes[start:end])
        changes += shares.ravel()[order, None]
        np.exp(np.clip(changes, -60, 60, out=changes), out=changes)
        places = np.argsort(order).reshape(-1, top)
        ratios = changes[places[:, 0]]
        for rank in range(1, top):
            ratios += changes[places[:, rank]]
        total: Array = np.log(ratios, out=ratios).sum(axis=0)
        return total
