"""How much a calibration owes to which speakers the population happens to hold."""

from collections.abc import Sequence

import numpy as np

from forensic_spk.api import Array
from forensic_spk.lr import calibration
from forensic_spk.lr.calibration import Calibration
from forensic_spk.lr.folds import Trials

RESAMPLES = 200
EASY_TRIALS = 600
"""Trials of different speakers with a low LR hardly move a fit: this many stand for all."""


def resample(trials: Trials, inputs: Sequence[Array], fitted: Sequence[Calibration]) -> list[Array]:
    """Each calibration fitted again on speakers drawn with replacement, as `calibration.refit`."""
    rng = np.random.default_rng(0)
    log10_lrs = np.minimum(fitted[0](inputs[0]), 0)
    chances = np.where(
        trials.same, 1, np.clip(10**log10_lrs, min(EASY_TRIALS / len(log10_lrs), 1), 1)
    )
    kept = rng.random(len(chances)) < chances
    speakers, (first, second) = np.unique(
        [trials.first[kept], trials.second[kept]], return_inverse=True
    )
    same, size = first == second, len(speakers)
    drawn = rng.multinomial(size, np.full(size, 1 / size), RESAMPLES)
    counts = drawn[:, first] * np.where(same, 1, drawn[:, second]) / chances[kept]
    counts = counts[(counts @ same > 0) & (counts @ ~same > 0)]
    return [
        calibration.refit(own[kept], same, counts, one)
        for own, one in zip(inputs, fitted, strict=True)
    ]
