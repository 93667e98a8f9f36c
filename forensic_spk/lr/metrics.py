"""How good a set of scores or LRs is."""

from itertools import pairwise

import numpy as np

from forensic_spk.api import Array

LN10 = float(np.log(10))


def cllr(same: Array, different: Array) -> float:
    """Log-likelihood-ratio cost in bits: 0 is perfect, 1 is no information.

    Brümmer and du Preez (2006). Both classes weigh the same, whatever their size.
    """
    return cross_entropy(same, different, 0.0)


def cross_entropy(same: Array, different: Array, log10_prior_odds: float) -> float:
    """Empirical cross-entropy in bits at one prior (Ramos and Gonzalez-Rodriguez 2013)."""
    prior = 1 / (1 + 10.0**-log10_prior_odds)
    miss = np.logaddexp(0, -LN10 * (same + log10_prior_odds)).mean()
    false_alarm = np.logaddexp(0, LN10 * (different + log10_prior_odds)).mean()
    return float((prior * miss + (1 - prior) * false_alarm) / np.log(2))


def pav(same: Array, different: Array) -> tuple[Array, Array, Array]:
    """Pool adjacent violators: each bin's lowest score, and its count of trials of either kind.

    The share of same-speaker trials rises from bin to bin. Tied scores stay in one bin.
    """
    scores, index = np.unique(np.concatenate([same, different]), return_inverse=True)
    hits = np.bincount(index[: len(same)], minlength=len(scores))
    others = np.bincount(index[len(same) :], minlength=len(scores))
    while True:
        # Merging every run of violators at once takes a handful of rounds.
        starts = np.flatnonzero(np.r_[True, hits[1:] * others[:-1] > hits[:-1] * others[1:]])
        if len(starts) == len(scores):
            return scores, hits, others
        scores = scores[starts]
        hits, others = np.add.reduceat(hits, starts), np.add.reduceat(others, starts)


def pav_log10_lrs(same: Array, different: Array) -> tuple[Array, Array]:
    """The best LRs that any rising function of these scores could give. Some are infinite."""
    edges, hits, others = pav(same, different)
    with np.errstate(divide="ignore"):
        log10_lrs = np.log10(hits / len(same)) - np.log10(others / len(different))
    first, second = (np.searchsorted(edges, s, side="right") - 1 for s in (same, different))
    return log10_lrs[first], log10_lrs[second]


def cllr_min(same: Array, different: Array) -> float:
    """The Cllr left after perfect calibration."""
    return cllr(*pav_log10_lrs(same, different))


def convex_hull(same: Array, different: Array) -> tuple[Array, Array]:
    """False-accept and false-reject rates at the corners of the ROC's convex hull."""
    _, hits, others = pav(same, different)
    return 1 - np.r_[0, others.cumsum()] / len(different), np.r_[0, hits.cumsum()] / len(same)


def eer(same: Array, different: Array) -> float:
    """The equal error rate, read from the convex hull of the ROC."""
    for (x0, y0), (x1, y1) in pairwise(zip(*convex_hull(same, different), strict=True)):
        if y1 >= x1:
            return float(x0 + (x1 - x0) * (x0 - y0) / ((x0 - y0) - (x1 - y1)))
    raise AssertionError("the hull ends with every trial rejected")


def min_dcf(same: Array, different: Array, prior: float = 0.01) -> float:
    """The least detection cost at equal error costs, where deciding by the prior alone costs 1."""
    false_accepts, false_rejects = convex_hull(same, different)
    costs = prior * false_rejects + (1 - prior) * false_accepts
    return float(costs.min() / min(prior, 1 - prior))


def error_rates(same: Array, different: Array, thresholds: Array) -> tuple[Array, Array]:
    """False-accept and false-reject rates when scores at or above each threshold are accepted."""
    accepts = 1 - np.searchsorted(np.sort(different), thresholds) / len(different)
    return accepts, np.searchsorted(np.sort(same), thresholds) / len(same)
