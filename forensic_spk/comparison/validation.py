"""What a population's trials say about a system in one pair of conditions."""

from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.comparison.backend import TrialData
from forensic_spk.lr import bounds, calibration, metrics
from forensic_spk.lr.calibration import Calibration
from forensic_spk.lr.folds import Trials, assign_folds, cross_validate
from forensic_spk.systems.system import System

REVISION = 1
"""Raise it when the back end, the fold loop or the calibration gives other numbers."""
POOLED_BELOW = 60
"""With fewer speakers of the questioned sex, the other sex's trials are used as well."""
RESAMPLES = 200
MOST_RESAMPLED = 20_000


@dataclass(frozen=True)
class Validation:
    """Figures from LRs that were computed without their own speakers. Rates are fractions."""

    cllr: float
    cllr_min: float
    eer: float
    speakers: int
    same_trials: int
    different_trials: int
    speaker_pairs: int
    misleading_same: float
    """Same-speaker trials with an LR under 1."""
    misleading_different: float
    log10_bounds: tuple[float, float]
    calibration: Calibration
    pooled: bool
    """Whether the same-sex trials of both sexes were used."""
    cllr_by_sex: dict[str, float]
    strongly_misleading_same: float | None = None
    """Same-speaker trials with an LR under 1/10. Format 1 did not store it."""
    strongly_misleading_different: float | None = None
    """Different-speaker trials with an LR over 10."""


def validate(system: System, data: TrialData, sex: str = "") -> tuple[Validation, Arrays]:
    """Validate on the trials of one sex, or of both. See `summarise` for the arrays."""
    speakers, female = data.speakers, data.female
    # Rules 2 and 3: never one session on both sides, never two sexes.
    allowed = data.arrays["questioned/sessions"][:, None] != data.arrays["known/sessions"]
    allowed &= female[speakers[0], None] == female[speakers[1]]
    if sex:
        allowed &= female[speakers[1]] == (sex == "F")
    trials = Trials.among(speakers, allowed)

    def score(held: Array, wanted: Array) -> Array:
        rows, columns, scores = data.held_out_scores(system, held)
        chosen: Array = scores[
            np.searchsorted(rows, trials.rows[wanted]),
            np.searchsorted(columns, trials.columns[wanted]),
        ]
        return chosen

    return summarise(trials, female, *cross_validate(trials, assign_folds(trials, female), score))


def speakers_with_trials(data: TrialData, sex: str) -> int:
    """How many speakers of that sex have a same-speaker trial."""
    first, second = data.speakers
    apart = data.arrays["questioned/sessions"][:, None] != data.arrays["known/sessions"]
    repeats = np.unique(first[((first[:, None] == second) & apart).any(axis=1)])
    return int(np.count_nonzero(data.female[repeats] == (sex == "F")))


def summarise(
    trials: Trials, female: Array, scores: Array, log10_lrs: Array, *, by_sex: bool = True
) -> tuple[Validation, Arrays]:
    """The figures, and arrays: the ``same`` and ``different`` log10 LRs, and the ``resampled``
    calibrations, each a row of weights and an offset."""
    is_same, is_female = trials.same, female[trials.first]
    same, different = log10_lrs[is_same], log10_lrs[~is_same]
    low, high = np.sort([trials.first[~is_same], trials.second[~is_same]], axis=0)
    pairs = len(np.unique(low * len(female) + high))
    each = {
        sex: metrics.cllr(log10_lrs[own & is_same], log10_lrs[own & ~is_same])
        for sex, own in (("F", is_female), ("M", ~is_female))
        if by_sex and (own & is_same).any() and (own & ~is_same).any()
    }
    fitted = calibration.fit(scores, is_same)
    validation = Validation(
        cllr=metrics.cllr(same, different),
        cllr_min=metrics.cllr_min(same, different),
        eer=metrics.eer(same, different),
        speakers=len(np.union1d(trials.first, trials.second)),
        same_trials=len(same),
        different_trials=len(different),
        speaker_pairs=pairs,
        misleading_same=float((same < 0).mean()),
        misleading_different=float((different > 0).mean()),
        log10_bounds=bounds.supported(
            same, different, len(np.unique(trials.first[is_same])), pairs
        ),
        calibration=fitted,
        pooled=len(each) > 1,
        cllr_by_sex=each,
        strongly_misleading_same=float((same < -1).mean()),
        strongly_misleading_different=float((different > 1).mean()),
    )
    resampled = _resample(trials, len(female), scores, fitted)
    return validation, {"same": same, "different": different, "resampled": resampled}


def _resample(trials: Trials, speakers: int, scores: Array, fitted: Calibration) -> Array:
    """The calibration, fitted again on speakers drawn with replacement."""
    share = MOST_RESAMPLED / len(scores)
    kept = trials.same | (np.random.default_rng(0).random(len(scores)) < share)
    first, second, same, scores = (
        trials.first[kept],
        trials.second[kept],
        trials.same[kept],
        scores[kept],
    )

    def draw(seed: int) -> list[float]:
        rng = np.random.default_rng(seed)
        while True:
            drawn = np.bincount(rng.integers(speakers, size=speakers), minlength=speakers)
            counts = drawn[first] * np.where(same, 1, drawn[second])
            used = counts > 0
            if same[used].any() and not same[used].all():
                again = calibration.fit(scores[used], same[used], counts[used], fitted)
                return [*again.weights, again.offset]

    return np.array([draw(seed) for seed in range(RESAMPLES)])
