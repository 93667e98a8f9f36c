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


def fit(scores: Array, same: Array, start: Calibration | None = None) -> Calibration:
    """Fit with equal priors. `start` only saves time.

    No weight is negative: a part whose higher score seems to speak against the same speaker is
    left out.
    """
    used, counts = np.ones(scores.shape[1], bool), np.ones((1, len(same)))
    while True:
        *weights, offset = _solve(scores, same, counts, used, start)[0].tolist()
        if min(weights) >= 0:
            return Calibration(tuple(weights), offset)
        used[np.argmin(weights * scores.std(axis=0))] = False


def refit(scores: Array, same: Array, counts: Array, fitted: Calibration) -> Array:
    """A row of weights and offset for each row of `counts`, which says how often trials count."""
    return _solve(scores, same, counts, np.array(fitted.weights) > 0, fitted)


def _solve(
    scores: Array, same: Array, counts: Array, used: Array, start: Calibration | None
) -> Array:
    same_counts = counts @ same
    shares = counts / (2 * np.where(same, same_counts[:, None], (counts @ ~same)[:, None]))
    scores, overall = scores[:, used], shares.mean(axis=0)
    mean = overall @ scores
    spread = np.sqrt(overall @ (scores - mean) ** 2) + 1e-12
    design = np.vstack([((scores - mean) / spread).T, np.ones(len(same))])
    beta = np.zeros((len(counts), len(design)))
    if start:
        weights = np.array(start.weights)[used]
        beta[:] = LN10 * np.r_[weights * spread, weights @ mean + start.offset]
    ridge = np.full(beta.shape, 1e-12)
    ridge[:, :-1] = PENALTY / same_counts[:, None]
    beta = _newton(design * np.where(same, -1.0, 1.0), shares, ridge, beta) / LN10
    rows = np.zeros((len(counts), len(used) + 1))
    rows[:, np.flatnonzero(used)] = beta[:, :-1] / spread
    rows[:, -1] = beta[:, -1] - (beta[:, :-1] / spread) @ mean
    return rows


def _newton(signed: Array, shares: Array, ridge: Array, beta: Array) -> Array:
    """Many fits at once, a row each. Importing SciPy's solvers takes longer than all of them."""
    size = len(signed)
    products = (signed[:, None] * signed).reshape(size * size, -1).T

    def cost(beta: Array) -> tuple[Array, Array]:
        """The penalised loss, and the probability that each trial gives the wrong class."""
        margin = beta @ signed
        small = np.exp(-np.abs(margin))
        loss = np.vecdot(shares, np.maximum(margin, 0) + np.log1p(small))
        return loss + np.vecdot(ridge, beta**2) / 2, np.where(margin > 0, 1, small) / (1 + small)

    loss, wrong = cost(beta)
    for _ in range(100):
        errors = shares * wrong
        gradient = errors @ signed.T + ridge * beta
        hessian = ((errors * (1 - wrong)) @ products).reshape(-1, size, size)
        step = np.linalg.solve(hessian + ridge[:, None] * np.eye(size), gradient[..., None])[..., 0]
        # One fit decides an LR. Many only mark out its interval.
        if np.vecdot(gradient, step).max() < (1e-10 if len(beta) == 1 else 1e-3):
            final: Array = beta - step
            return final
        while (worse := (trial := cost(beta - step))[0] > loss + 1e-14).any():
            step[worse] /= 2
        beta, (loss, wrong) = beta - step, trial
    return beta
