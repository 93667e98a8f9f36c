"""Spectra, filter banks and cosine transforms."""

import numpy as np

from forensic_spk.dsp.framing import Array


def fft_size(length: int) -> int:
    """The smallest power of two that holds `length` samples."""
    return 1 << (length - 1).bit_length()


def power_spectrum(frames: Array, size: int) -> Array:
    """(frames, size // 2 + 1) squared magnitudes of zero-padded frames."""
    # NumPy transforms several rows at once only when it need not pad them itself, and stays in
    # single precision only with a scale factor of the input's type, as "forward" has.
    padded = np.zeros((len(frames), size), dtype=np.float32)
    np.multiply(frames, size, out=padded[:, : frames.shape[1]], casting="same_kind")
    parts = np.fft.rfft(padded, norm="forward").view(np.float32)
    parts *= parts
    power: Array = parts[:, 0::2] + parts[:, 1::2]
    return power


def safe_log(energy: Array, floor: float = 1e-10) -> Array:
    """The natural log, finite on digital silence."""
    logged: Array = np.log(np.maximum(energy, floor))
    return logged


def mel(frequency_hz: Array) -> Array:
    """The mel scale, 2595 log10(1 + f / 700)."""
    mels: Array = 2595 * np.log10(1 + frequency_hz / 700)
    return mels


def triangular_filters(bins: Array, low: float, high: float, count: int) -> Array:
    """(bins, count) triangles, evenly spaced from `low` to `high` on the scale of `bins`."""
    centres, width = np.linspace(low, high, count + 2, retstep=True)
    distance = np.abs(bins[:, None] - centres[1:-1]) / width
    filters: Array = np.maximum(1 - distance, 0).astype(np.float32)
    return filters


def dct_matrix(length: int, count: int) -> Array:
    """(length, count) the first columns of the orthonormal DCT-II."""
    matrix = np.cos(np.pi / length * np.outer(np.arange(length) + 0.5, np.arange(count)))
    matrix[:, 0] /= np.sqrt(2)
    scaled: Array = (matrix * np.sqrt(2 / length)).astype(np.float32)
    return scaled


def cosine_basis(bins: int, lags: Array) -> Array:
    """(bins, lags) turns a one-sided power spectrum into its autocorrelation at `lags`.

    It is float64, because linear prediction magnifies rounding errors.
    """
    basis = np.cos(np.pi * np.outer(np.arange(bins), lags) / (bins - 1))
    basis[[0, -1]] /= 2
    scaled: Array = basis / (bins - 1)
    return scaled
