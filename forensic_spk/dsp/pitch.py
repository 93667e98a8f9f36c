"""Pitch and voicing of single frames, by autocorrelation of a compressed spectrum."""

import numpy as np

from forensic_spk.dsp.framing import Array
from forensic_spk.dsp.spectra import cosine_basis, fft_size, power_spectrum

LOWEST_HZ, HIGHEST_HZ = 60, 420
HARMONICS_HZ = (60, 1800)


class PitchTracker:
    """Works on 40 ms frames. It needs only harmonics, so a telephone's low cut does not matter."""

    def __init__(self, rate_hz: int) -> None:
        self.length = rate_hz // 25
        self.size = fft_size(self.length * 3 // 2)
        self._window = np.hanning(self.length).astype(np.float32)
        self._band = slice(*(round(hz * self.size / rate_hz) for hz in HARMONICS_HZ))
        self._pitches = np.geomspace(HIGHEST_HZ, LOWEST_HZ, 128, dtype=np.float32)
        lags = rate_hz / self._pitches
        basis = cosine_basis(self.size // 2 + 1, lags)[self._band] * (self.size // 2)
        # Undo part of the window's taper. What remains favours a period over its multiples.
        self._basis = (basis * (1 + 1.5 * lags / self.length)).astype(np.float32)

    def spectrum(self, frames: Array) -> Array:
        """The power spectra that `track` takes, from (frames, length) samples."""
        centred = frames - frames.mean(axis=1, keepdims=True)
        centred *= self._window
        return power_spectrum(centred, self.size)

    def track(self, power: Array) -> Array:
        """(frames, 2) pitch in Hz and voicing, near 0.2 for noise and over 0.4 for a vowel."""
        magnitude = np.sqrt(power[:, self._band])
        correlation = magnitude @ self._basis
        best = correlation.argmax(axis=1)
        voicing = correlation[np.arange(len(best)), best] / (magnitude.sum(axis=1) + 1e-12)
        return np.column_stack([self._pitches[best], voicing])
