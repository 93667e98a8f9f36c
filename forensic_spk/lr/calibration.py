"""From scores to LRs by logistic regression, which also fuses them (Brümmer et al. 2007)."""

from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array
from forensic_spk.lr.metrics import LN10

PENALTY = 0.02
"""Times half the squared weights of the standardised scores, over the same-speaker trial count.

This is a weak Gaussian prior: it keeps the slope finite when the two classes do not overlap, and
fades as trials are added.
"""


@dataclass(frozen=True)
class Calibration:
    """log10 LR = scores @ weights + offset."""

    weights: tuple[float, ...]
    offset: float

    def __call__(self, scores: Array) -> Array:
        """(trials,) log10 LRs of (trials, parts) scores."""
        log10_lrs: Array = scores @ np.array(self.weights) + self.offset
        return log10_lrs


def fit(
    scores: Array, same: Array, counts: Array | None = None, start: Calibration | None = None
) -> Calibration:
    """Fit with equal priors. `counts` says how often each trial counts; `start` only saves time.

    No weight is negative: a part whose higher score seems to speak against the same speaker is
    left out.
    """
    counts = np.ones(len(same)) if counts is None else counts
    same_count = counts[same].sum()
    shares = counts / np.where(same, 2 * same_count, 2 * counts[~same].sum())
    mean = shares @ scores
    spread = np.sqrt(shares @ (scores - mean) ** 2) + 1e-12
    design = np.vstack([((scores - mean) / spread).T, np.ones(len(same))])
    beta = np.zeros(len(design))
    if start:
        beta[:] = LN10 * np.r_[np.array(start.weights) * spread, start(mean)]
    used = np.ones(len(design), bool)
    while True:
        beta[used] = _newton(design[used], same, shares, PENALTY / same_count, beta[used])
        if beta[:-1].min() >= 0:
            break
        worst = beta[:-1].argmin()
        used[worst], beta[worst] = False, 0
    weights = beta[:-1] / spread / LN10
    return Calibration(tuple(weights.tolist()), float(beta[-1] / LN10 - weights @ mean))


def _newton(design: Array, same: Array, shares: Array, penalty: float, beta: Array) -> Array:
    ridge = np.r_[np.full(len(beta) - 1, penalty), 1e-12]
    signed = design * np.where(same, -1.0, 1.0)

    def cost(beta: Array) -> tuple[float, Array]:
        """The penalised loss, and the probability that each trial gives the wrong class."""
        margin = beta @ signed
        small = np.exp(-np.abs(margin))
        loss = shares @ (np.maximum(margin, 0) + np.log1p(small)) + ridge @ beta**2 / 2
        return float(loss), np.where(margin > 0, 1, small) / (1 + small)

    loss, wrong = cost(beta)
    for _ in range(100):
        gradient = signed @ (shares * wrong) + ridge * beta
        hessian = (signed * (shares * wrong * (1 - wrong))) @ signed.T + np.diag(ridge)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-10:
            final: Array = beta - step
            return final
        while (trial := cost(beta - step))[0] > loss:
            step /= 2
        beta, (loss, wrong) = beta - step, trial
    return beta
