"""E-vector (Ma et al. 2020): the DCT cepstrum, with its closest adjacent columns merged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from forensic_spk.api import Array, Arrays, Speech
from forensic_spk.errors import PluginError
from fspk_plugins.extractors.dct_cepstrum import CepstrumSettings, GroupedCepstrum

Distance: TypeAlias = Literal["euclidean", "cosine", "correlation"]


@dataclass(frozen=True)
class EVectorSettings(CepstrumSettings):
    dimensions: int = 15
    """The paper tries 15, 25 and 35."""
    distance: Distance = "euclidean"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.dimensions <= self.length:
            raise PluginError(f"evector needs 1 to {self.length} dimensions at this frame length.")


class EVector(GroupedCepstrum[EVectorSettings]):
    Settings = EVectorSettings
    needs_training = True

    def fit(self, background: Iterable[Speech]) -> Arrays:
        length = self.settings.length
        gram, sums, count = np.zeros((length, length)), np.zeros(length), 0
        for speech in background:
            cepstra = self.through(speech, self.dct.T)
            gram += cepstra.T @ cepstra
            sums += cepstra.sum(axis=0)
            count += len(cepstra)
        if self.settings.distance == "correlation":
            gram -= np.outer(sums, sums) / count
        return {"starts": merge_columns(gram, self.settings.dimensions, self.settings.distance)}

    def groups(self) -> Array:
        starts = self.parameters["starts"]
        group = np.searchsorted(starts, np.arange(self.settings.length), side="right") - 1
        return np.eye(len(starts))[group]


def merge_columns(gram: Array, count: int, distance: Distance) -> Array:
    """The first column of each group. Summing two columns sums their rows of the Gram matrix."""
    starts = np.arange(len(gram))
    while len(starts) > count:
        own, shared = np.diag(gram), np.diag(gram, 1)
        if distance == "euclidean":
            apart = own[:-1] + own[1:] - 2 * shared
        else:
            apart = -shared / np.sqrt(own[:-1] * own[1:] + 1e-30)
        kept = np.delete(np.arange(len(starts)), apart.argmin() + 1)
        gram = np.add.reduceat(np.add.reduceat(gram, kept, axis=0), kept, axis=1)
        starts = starts[kept]
    return starts
