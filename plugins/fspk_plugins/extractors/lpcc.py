"""Linear-prediction coefficients, or the cepstrum of the filter they describe (Atal 1974)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Speech
from forensic_spk.errors import PluginError
from fspk_plugins.extractors.frames import FrameExtractor


@dataclass(frozen=True)
class LpccSettings(dsp.FrameSettings):
    order: int = 16
    """Yankayis et al. (2018) use 8, 12, 16 and 20."""
    output: Literal["cepstrum", "lpc"] = "cepstrum"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.order < min(self.length, 65):
            raise PluginError("lpcc needs an order from 1 to 64, and under the frame's length.")


class Lpcc(FrameExtractor[LpccSettings]):
    Settings = LpccSettings

    @cached_property
    def _basis(self) -> Array:
        # Padding by the order keeps the circular autocorrelation from wrapping round.
        size = dsp.fft_size(self.settings.length + self.settings.order)
        return dsp.cosine_basis(size // 2 + 1, np.arange(self.settings.order + 1))

    def static(self, speech: Speech) -> Array:
        s, size = self.settings, 2 * len(self._basis) - 2
        autocorrelation = s.transform(
            speech.samples, speech.spans, lambda f: dsp.power_spectrum(f, size) @ self._basis
        )
        predictors, _ = dsp.levinson(autocorrelation)
        return predictors if s.output == "lpc" else dsp.lpc_cepstrum(predictors, s.order)
