"""Mel-frequency cepstral coefficients (Davis and Mermelstein 1980), or their linear-scale twin."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Speech
from forensic_spk.errors import PluginError
from fspk_plugins.extractors.frames import FrameExtractor

# The sets of Yankayis et al. (2018): each has 12 coefficients, then c0, energy and deltas.
FEATURE_SETS: dict[int, tuple[bool, bool, Literal[0, 1, 2]]] = {
    12: (False, False, 0),
    13: (True, False, 0),
    14: (True, True, 0),
    28: (True, True, 1),
    42: (True, True, 2),
}


@dataclass(frozen=True)
class MfccSettings(dsp.FrameSettings):
    coefficients: int = 19
    c0: bool = True
    energy: bool = False
    deltas: Literal[0, 1, 2] = 1
    feature_set: Literal[0, 12, 13, 14, 28, 42] = 0
    """Unless 0, this overrides the four settings above."""
    filters: int = 30
    scale: Literal["mel", "linear"] = "mel"
    low_hz: float = 100.0
    high_hz: float = 0.0
    """0 stands for 200 Hz under half the sample rate."""
    floor_db: float = 80.0
    """A band counts as no more than this far under its mean."""
    pitch: bool = False
    """Append the log of the pitch, which is never normalised, and the voicing."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.feature_set:
            values = (12, *FEATURE_SETS[self.feature_set])
            for name, value in zip(("coefficients", "c0", "energy", "deltas"), values, strict=True):
                object.__setattr__(self, name, value)
        if not 0 < self.coefficients < self.filters <= 256:
            raise PluginError("mfcc needs 0 < coefficients < filters <= 256.")
        if not 0 <= self.low_hz < (self.high_hz or self.rate_hz / 2 - 200) <= self.rate_hz / 2:
            raise PluginError("mfcc needs 0 <= low_hz < high_hz <= half of rate_hz.")


class Mfcc(FrameExtractor[MfccSettings]):
    Settings = MfccSettings

    @cached_property
    def _filters(self) -> Array:
        s = self.settings
        bins = np.fft.rfftfreq(dsp.fft_size(s.length), 1 / s.rate_hz)
        edges = np.array([s.low_hz, s.high_hz or s.rate_hz / 2 - 200])
        if s.scale == "mel":
            bins, edges = dsp.mel(bins), dsp.mel(edges)
        return dsp.triangular_filters(bins, edges[0], edges[1], s.filters)

    @cached_property
    def _dct(self) -> Array:
        s = self.settings
        return dsp.dct_matrix(s.filters, s.coefficients + 1)[:, int(not s.c0) :].copy()

    @cached_property
    def _tracker(self) -> dsp.PitchTracker:
        return dsp.PitchTracker(self.rate_hz)

    def extract(self, speech: Speech) -> Array:
        features = super().extract(speech)
        if not self.settings.pitch:
            return features
        # Pitch frames are longer and share the others' centres. Every second one is enough.
        tracker, starts = self._tracker, self.settings.starts(speech.samples, speech.spans)[::2]
        padded = np.pad(
            speech.samples, (max(tracker.length - self.settings.length, 0) // 2, tracker.length)
        )
        track = dsp.over_frames(
            padded, starts, tracker.length, lambda f: tracker.track(tracker.spectrum(f))
        )
        pitch_hz, voicing = np.repeat(track, 2, axis=0)[: len(features)].T
        return np.column_stack([features, np.log(pitch_hz / 150), voicing - voicing.mean()])

    def static(self, speech: Speech) -> Array:
        s = self.settings
        size = dsp.fft_size(s.length)
        bands = s.transform(
            speech.samples, speech.spans, lambda f: dsp.power_spectrum(f, size) @ self._filters
        )
        bands += bands.mean(axis=0) * np.float32(10 ** (-s.floor_db / 10))
        cepstra: Array = dsp.safe_log(bands) @ self._dct
        return np.column_stack([cepstra, dsp.safe_log(bands.sum(axis=1))]) if s.energy else cepstra
