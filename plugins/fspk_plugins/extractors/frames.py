"""What the built-in frame extractors have in common."""

from abc import abstractmethod
from typing import TypeVar

from forensic_spk import dsp
from forensic_spk.api import Array, Extractor, Speech

SettingsT = TypeVar("SettingsT", bound=dsp.FrameSettings)


class FrameExtractor(Extractor[SettingsT]):
    @property
    def rate_hz(self) -> int:
        return self.settings.rate_hz

    def extract(self, speech: Speech) -> Array:
        return self.settings.finish(self.static(speech))

    @abstractmethod
    def static(self, speech: Speech) -> Array:
        """(frames, features) before deltas and normalisation."""
