"""A linear SVM per speaker, on GMM supervectors (Campbell et al. 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from forensic_spk.api import Array, Arrays, Corpus
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings
from fspk_plugins.modelers.supervector import supervectors


@dataclass(frozen=True)
class SvmSettings(UbmSettings):
    components: int = 64
    relevance: float = 1.0
    impostors: int = 1000
    """How many background cuts each speaker is told from."""


class Svm(UbmModeler[SvmSettings]):
    Settings = SvmSettings

    def train(self, background: Corpus) -> Arrays:
        ubm = self.settings.train(background)
        vectors = background.map(
            partial(supervectors, ubm, self.settings.relevance), "Supervectors"
        )
        return {**ubm.arrays(), "impostors": vectors.sample(self.settings.impostors).stack()}

    def represent(self, features: Sequence[Array]) -> list[Array]:
        return [row[0] for row in supervectors(self.ubm, self.settings.relevance, features)]

    @cached_property
    def _kernel(self) -> Array:
        kernel: Array = self.parameters["impostors"] @ self.parameters["impostors"].T
        return kernel

    def enrol(self, recordings: Sequence[Array]) -> Array:
        """The separating plane's normal, then its offset."""
        # Imported here: it takes most of a second to load.
        from sklearn.svm import SVC

        own, impostors = np.stack(recordings), self.parameters["impostors"]
        across = own @ impostors.T
        kernel = np.block([[own @ own.T, across], [across.T, self._kernel]])
        machine = SVC(C=10, kernel="precomputed").fit(kernel, np.arange(len(kernel)) < len(own))
        duals = np.zeros(len(kernel), np.float32)
        duals[machine.support_] = machine.dual_coef_[0]
        return np.append(
            duals[: len(own)] @ own + duals[len(own) :] @ impostors, machine.intercept_
        )

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        planes = np.stack(speakers)
        scores: Array = planes[:, :-1] @ np.stack(tests).T + planes[:, -1:]
        return scores
