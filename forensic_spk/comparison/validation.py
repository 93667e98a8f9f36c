"""What a population's trials say about a system in one pair of conditions."""

from dataclasses import dataclass, replace

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.comparison.backend import Scorer, TrialData
from forensic_spk.lr import bounds, metrics
from forensic_spk.lr.calibration import Calibration
from forensic_spk.lr.fit import Rule
from forensic_spk.lr.folds import Trials, assign_folds, cross_validate
from forensic_spk.lr.resampling import resample
from forensic_spk.populations.population import LEAST_SPEAKERS
from forensic_spk.systems.system import System

REVISION = 6
"""Raise it when the back end, the folds, the calibration or the rule gives other numbers."""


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
    """Of the scores, before any ceiling."""
    pooled: bool
    """Whether the figures are of both sexes. No LR rests on such, except in format 1."""
    cllr_by_sex: dict[str, float]
    strongly_misleading_same: float | None = None
    """Same-speaker trials with an LR under 1/10. Format 1 stored none of the fields from here."""
    strongly_misleading_different: float | None = None
    """Different-speaker trials with an LR over 10."""
    cllr_grouped: float | None = None
    """Where two questioned recordings of a speaker are weighed together, if enough have two."""
    unlike: float | None = None
    """The population's own trials that fail the test of fit."""
    withheld: float | None = None
    """Those that fail it so badly that their LR counts as 1."""
    rule: Rule | None = None


def validate(system: System, data: TrialData, sex: str = "") -> tuple[Validation, Arrays]:
    """Validate on the trials of one sex, or of both. See `summarise` for the arrays.

    They also hold ``resampled/<n>`` for each calibration of the rule, as `resample` gives them.
    """
    apart = min(speakers_with_trials(data, one) for one in "FM") >= LEAST_SPEAKERS
    each = {one: _trials(data, one) for one in ([sex] if sex or not apart else "FM")}
    held_out = (_held_out(system, data, *pair) for pair in each.items())
    found, given, rules = zip(*held_out, strict=True)
    trials, features = Trials.joined(list(each.values())), np.concatenate(found)
    excesses = np.concatenate([r.norms.excesses(f) for r, f in zip(rules, found, strict=True)])
    rule = rules[0] if len(rules) == 1 else Rule.fit(features, trials.same)
    figures, lrs = summarise(trials, data.female, np.concatenate(given), rule.calibrations[0])
    figures = replace(
        figures,
        unlike=float((rule.caution.departure(excesses) > 1).mean()),
        withheld=float(rule.caution.withholds(excesses).mean()),
        rule=rule,
    )
    resampled = resample(trials, rule.inputs(features), rule.calibrations)
    return figures, {**lrs, **{f"resampled/{n}": own for n, own in enumerate(resampled)}}


def speakers_with_trials(data: TrialData, sex: str) -> int:
    """How many speakers of that sex have a same-speaker trial."""
    first, second = data.speakers
    apart = data.sessions[0][:, None] != data.sessions[1]
    repeats = np.unique(first[((first[:, None] == second) & apart).any(axis=1)])
    return int(np.count_nonzero(data.female[repeats] == (sex == "F")))


def summarise(
    trials: Trials,
    female: Array,
    log10_lrs: Array,
    calibration: Calibration,
    *,
    by_sex: bool = True,
) -> tuple[Validation, Arrays]:
    """The figures, and arrays: the ``same`` and ``different`` log10 LRs, the numbers of their
    ``same_speakers`` and ``different_speakers``, and ``female`` for each number."""
    is_same, is_female = trials.same, female[trials.first]
    same, different = log10_lrs[is_same], log10_lrs[~is_same]
    sexes = {
        sex: own
        for sex, own in (("F", is_female), ("M", ~is_female))
        if (own & is_same).any() and (own & ~is_same).any()
    }
    # One sex never vouches for the other.
    lowers, uppers = zip(*(_bounds(trials, log10_lrs, own) for own in sexes.values()), strict=True)
    validation = Validation(
        cllr=metrics.cllr(same, different),
        cllr_min=metrics.cllr_min(same, different),
        eer=metrics.eer(same, different),
        speakers=len(np.union1d(trials.first, trials.second)),
        same_trials=len(same),
        different_trials=len(different),
        speaker_pairs=_pairs(trials, ~is_same),
        misleading_same=float((same < 0).mean()),
        misleading_different=float((different > 0).mean()),
        log10_bounds=(max(lowers), min(uppers)),
        calibration=calibration,
        pooled=len(sexes) > 1,
        cllr_by_sex={
            sex: metrics.cllr(log10_lrs[own & is_same], log10_lrs[own & ~is_same])
            for sex, own in sexes.items()
            if by_sex
        },
        strongly_misleading_same=float((same < -1).mean()),
        strongly_misleading_different=float((different > 1).mean()),
        cllr_grouped=_cllr_grouped(trials, log10_lrs),
    )
    return validation, {
        "same": same,
        "different": different,
        "same_speakers": trials.first[is_same],
        "different_speakers": np.column_stack([trials.first, trials.second])[~is_same],
        "female": female,
    }


def _trials(data: TrialData, sex: str) -> Trials:
    first, second = data.sessions[0][:, None], data.sessions[1]
    sexes = [data.female[speakers] for speakers in data.speakers]
    # Rules 2 and 3: never one session on both sides, never two sexes.
    allowed = (first != second) & (sexes[0][:, None] == sexes[1])
    if sex:
        allowed &= sexes[1] == (sex == "F")
    if data.mirrored:
        # Of a trial and its mirror image one stays, each way round about as often.
        both = np.isin(first, second) & np.isin(second, first)
        allowed &= ~both | ((first < second) == ((first + second) % 2 == 0))
    return Trials.among(data.speakers, allowed)


def _held_out(
    system: System, data: TrialData, sex: str, trials: Trials
) -> tuple[Array, Array, Rule]:
    def score(held: Array, wanted: Array) -> Array:
        rows, row = np.unique(trials.rows[wanted], return_inverse=True)
        columns, column = np.unique(trials.columns[wanted], return_inverse=True)
        features: Array = Scorer(system, data, sex, held).among(rows, columns)[row, column]
        return features

    return cross_validate(
        trials, assign_folds(trials, data.female), score, Rule.fit, quick=data.quick
    )


def _pairs(trials: Trials, chosen: Array) -> int:
    low, high = np.sort([trials.first[chosen], trials.second[chosen]], axis=0)
    return len(np.unique(low * (high.max() + 1) + high))


def _bounds(trials: Trials, log10_lrs: Array, chosen: Array) -> tuple[float, float]:
    same, different = chosen & trials.same, chosen & ~trials.same
    repeats = len(np.unique(trials.first[same]))
    return bounds.supported(
        log10_lrs[same], log10_lrs[different], repeats, _pairs(trials, different)
    )


def _cllr_grouped(trials: Trials, log10_lrs: Array) -> float | None:
    """A speaker's first two questioned recordings against each known one, averaged as a group's."""
    keys = trials.columns * (trials.first.max() + 1) + trials.first
    order = np.argsort(keys, kind="stable")
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    first, second = order[starts[counts > 1]], order[starts[counts > 1] + 1]
    means, same = (log10_lrs[first] + log10_lrs[second]) / 2, trials.same[first]
    if len(np.unique(trials.first[first][same])) < LEAST_SPEAKERS / 2 or same.all():
        return None
    return metrics.cllr(means[same], means[~same])
