"""How much a calibration owes to which speakers the population happens to hold."""

from collections.abc import Sequence

import numpy as np

from forensic_spk.api import Array
from forensic_spk.lr import calibration
from forensic_spk.lr.calibration import Calibration
from forensic_spk.lr.folds import Trials

RESAMPLES = 200
MOST_DIFFERENT = 4000


def resample(trials: Trials, inputs: Sequence[Array], fitted: Sequence[Calibration]) -> list[Array]:
    """Each calibration fitted again on speakers drawn with replacement, as `calibration.refit`."""
    rng = np.random.default_rng(0)
    kept = trials.same | (rng.random(len(trials.same)) < MOST_DIFFERENT / (~trials.same).sum())
    speakers, (first, second) = np.unique(
        [trials.first[kept], trials.second[kept]], return_inverse=True
    )
    same, size = first == second, len(speakers)
    drawn = rng.multinomial(size, np.full(size, 1 / size), RESAMPLES)
    counts = (drawn[:, first] * np.where(same, 1, drawn[:, second])).astype(float)
    counts = counts[(counts @ same > 0) & (counts @ ~same > 0)]
    return [
        calibration.refit(own[kept], same, counts, one)
        for own, one in zip(inputs, fitted, strict=True)
    ]
