"""Perceptual linear prediction (Hermansky 1990): an all-pole model of the auditory spectrum."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Speech
from forensic_spk.errors import PluginError
from fspk_plugins.extractors.frames import FrameExtractor


@dataclass(frozen=True)
class PlpSettings(dsp.FrameSettings):
    order: int = 12
    pre_emphasis: float = 0.0
    """The equal-loudness curve does this job."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.order <= 24:
            raise PluginError("plp needs an order from 1 to 24.")


def bark(hz: Array) -> Array:
    barks: Array = 6 * np.arcsinh(hz / 600)
    return barks


class Plp(FrameExtractor[PlpSettings]):
    Settings = PlpSettings

    @cached_property
    def _filters(self) -> Array:
        """Critical bands about half a Bark apart, weighted by equal loudness."""
        s = self.settings
        bins = bark(np.fft.rfftfreq(dsp.fft_size(s.length), 1 / s.rate_hz))
        centres = np.linspace(0, bins[-1], 2 * math.ceil(bins[-1]) + 1)
        # The masking curve is flat for a Bark, and falls 10 dB a Bark below, 25 dB a Bark above.
        distance = bins[:, None] - centres
        curve = 10 ** np.minimum(0, np.minimum(distance + 0.5, -2.5 * (distance - 0.5)))
        curve *= (distance >= -2.5) & (distance <= 1.3)
        w2 = (2 * np.pi * 600 * np.sinh(centres / 6)) ** 2
        filters = curve * (w2 + 56.8e6) * w2**2 / ((w2 + 6.3e6) ** 2 * (w2 + 0.38e9))
        # The outermost bands are ill defined, and copy their neighbours.
        filters[:, [0, -1]] = filters[:, [1, -2]]
        weights: Array = filters.astype(np.float32)
        return weights

    def static(self, speech: Speech) -> Array:
        s = self.settings
        size = dsp.fft_size(s.length)
        bands = s.transform(
            speech.samples, speech.spans, lambda f: dsp.power_spectrum(f, size) @ self._filters
        )
        autocorrelation = np.cbrt(bands) @ dsp.cosine_basis(bands.shape[1], np.arange(s.order + 1))
        predictors, error = dsp.levinson(autocorrelation)
        return np.column_stack([dsp.safe_log(error), dsp.lpc_cepstrum(predictors, s.order)])
