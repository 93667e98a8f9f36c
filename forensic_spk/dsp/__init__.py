"""Signal processing that extractors share. Public: plugins may import all of it."""

from forensic_spk.dsp.framing import FrameSettings, deltas, frame_starts, over_frames
from forensic_spk.dsp.lpc import levinson, lpc_cepstrum
from forensic_spk.dsp.packing import pack, unpack
from forensic_spk.dsp.pitch import PitchTracker
from forensic_spk.dsp.spectra import (
    cosine_basis,
    dct_matrix,
    fft_size,
    mel,
    power_spectrum,
    safe_log,
    triangular_filters,
)

__all__ = [
    "FrameSettings",
    "PitchTracker",
    "cosine_basis",
    "dct_matrix",
    "deltas",
    "fft_size",
    "frame_starts",
    "levinson",
    "lpc_cepstrum",
    "mel",
    "over_frames",
    "pack",
    "power_spectrum",
    "safe_log",
    "triangular_filters",
    "unpack",
]
