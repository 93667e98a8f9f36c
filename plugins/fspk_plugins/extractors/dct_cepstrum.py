"""The cepstrum that E-vector and HDCC sum up: DCT, log of the magnitude, inverse DCT."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Speech
from fspk_plugins.extractors.frames import FrameExtractor


@dataclass(frozen=True)
class CepstrumSettings(dsp.FrameSettings):
    """As in Ma et al. (2020)."""

    rate_hz: int = 16000
    frame_ms: float = 20.0
    normalise: Literal["none", "mean", "variance"] = "none"


SettingsT = TypeVar("SettingsT", bound=CepstrumSettings)


class GroupedCepstrum(FrameExtractor[SettingsT]):
    """Each feature is the sum of some columns of the cepstrum."""

    @abstractmethod
    def groups(self) -> Array:
        """(columns, features) how much of each column goes into each feature."""

    @cached_property
    def dct(self) -> Array:
        return dsp.dct_matrix(self.settings.length, self.settings.length)

    @cached_property
    def _inverse_then_group(self) -> Array:
        both: Array = (self.dct.T @ self.groups()).astype(np.float32)
        return both

    def through(self, speech: Speech, matrix: Array) -> Array:
        """The log DCT magnitudes of each frame, times `matrix`."""
        # Imported here: SciPy is slow to load, and NumPy has no fast DCT.
        from scipy.fft import dct

        def transform(frames: Array) -> Array:
            size = np.abs(dct(frames, norm="ortho", overwrite_x=True), out=frames)
            product: Array = np.log(np.maximum(size, 1e-8, out=size), out=size) @ matrix
            return product

        return self.settings.transform(speech.samples, speech.spans, transform)

    def static(self, speech: Speech) -> Array:
        return self.through(speech, self._inverse_then_group)
