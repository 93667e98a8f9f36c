"""Linear prediction, for all frames at once (Makhoul 1975)."""

import numpy as np

from forensic_spk.dsp.framing import Array


def levinson(autocorrelation: Array) -> tuple[Array, Array]:
    """Predictors (frames, order) and residual energies (frames,) from lags 0 to order.

    A sample is predicted as ``sum(a[k] * x[n - 1 - k])``.
    """
    r = np.array(autocorrelation.T, dtype=np.float64, order="C")
    # A floor 60 dB down keeps the recursion stable on silence and pure tones.
    error = r[0] * (1 + 1e-6) + 1e-12
    a = np.zeros((len(r) - 1, r.shape[1]))
    for i in range(len(a)):
        reflection = (r[i + 1] - np.einsum("kn,kn->n", a[:i], r[i:0:-1])) / error
        np.clip(reflection, -0.99999, 0.99999, out=reflection)
        a[:i] -= reflection * a[:i][::-1]
        a[i] = reflection
        error *= 1 - reflection**2
    return a.T, error


def lpc_cepstrum(predictors: Array, count: int) -> Array:
    """(frames, count) cepstral coefficients 1 to count of the all-pole model."""
    a = np.zeros((max(count, predictors.shape[1]), len(predictors)))
    a[: predictors.shape[1]] = predictors.T
    weighted = np.zeros((count, len(predictors)))
    for n in range(count):
        weighted[n] = (n + 1) * a[n] + np.einsum("kn,kn->n", weighted[:n], a[:n][::-1])
    cepstrum: Array = weighted.T / np.arange(1, count + 1)
    return cepstrum
