"""I-vectors (Dehak et al. 2011): a recording's factors in the total-variability space."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from forensic_spk.api import Array, Arrays, Corpus
from forensic_spk.errors import PluginError
from fspk_plugins.modelers import factors, gaussians
from fspk_plugins.modelers.factors import Subspace
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings
from fspk_plugins.modelers.plda import PldaModeler, PldaSettings


@dataclass(frozen=True)
class IVectorSettings(PldaSettings, UbmSettings):
    rank: int = 200
    passes: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= self.rank <= 1000:
            raise PluginError("ivector needs a rank from 2 to 1000.")


class IVector(PldaModeler[IVectorSettings], UbmModeler[IVectorSettings]):
    Settings = IVectorSettings

    def train(self, background: Corpus) -> Arrays:
        s, ubm = self.settings, self.settings.train(background)
        statistics = background.map(partial(gaussians.batch_statistics, ubm), "Statistics")
        subspace = factors.train_subspace(statistics, ubm.means.shape, s.rank, s.passes)
        vectors = statistics.map(subspace.factor_rows, "I-vectors").stack()
        back_end = self.train_back_end(vectors, background.speakers)
        return {**ubm.arrays(), "loadings": subspace.loadings, **back_end}

    @cached_property
    def _subspace(self) -> Subspace:
        return Subspace(self.parameters["loadings"])

    def represent(self, features: Sequence[Array]) -> list[Array]:
        return self.project(self._subspace.factors(gaussians.batch_statistics(self.ubm, features)))
