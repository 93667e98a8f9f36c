"""What an accreditation asks of a validation: results by sex and condition, with uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.conditions import Cell
from forensic_spk.comparison import leaks
from forensic_spk.comparison.results import Basis
from forensic_spk.comparison.weigher import weighers
from forensic_spk.lr.metrics import LN10
from forensic_spk.parallel import one_blas_thread, one_job
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.population import Population
from forensic_spk.remarks import Remark
from forensic_spk.research.study import Measure, Study
from forensic_spk.systems.system import System

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A figure, and its middle 95% when the speakers are drawn again."""

    value: float
    low: float
    high: float

    def against(self, limit: float) -> Literal["met", "uncertain", "not met"]:
        """It is met only where the whole interval is within the limit."""
        return "met" if self.high <= limit else "uncertain" if self.value <= limit else "not met"


@dataclass(frozen=True)
class Outcome:
    """One sex in one pair of conditions, or on the recordings as they are."""

    sex: str
    speakers: int = 0
    estimates: dict[Measure, Estimate] = field(default_factory=dict)
    basis: Basis | None = None
    reason: Remark | None = None
    """Why it could not be measured."""

    def verdict(self, criteria: Mapping[Measure, float]) -> str:
        if not self.estimates:
            return "not measured"
        found = {self.estimates[name].against(limit) for name, limit in criteria.items()}
        return next(one for one in ("not met", "uncertain", "met") if one in found)


@dataclass(frozen=True)
class Tested:
    """One of a study's pairs of conditions."""

    questioned: Cell
    known: Cell
    outcomes: list[Outcome]
    lrs: list[Arrays]
    """Of each outcome's trials. Empty where it could not be measured."""


def by_sex(lrs: Arrays) -> list[Outcome]:
    """From the arrays of a validation on both sexes."""
    outcomes = []
    for sex in "FM":
        own = lrs["female"] == (sex == "F")
        same, different = own[lrs["same_speakers"]], own[lrs["different_speakers"][:, 0]]
        if same.any() and different.any():
            chosen = {
                f"{kind}{suffix}": lrs[f"{kind}{suffix}"][kept]
                for kind, kept in (("same", same), ("different", different))
                for suffix in ("", "_speakers")
            }
            outcomes.append(Outcome(sex, _speakers(chosen), estimate(chosen)))
    return outcomes


def in_conditions(
    system: System, population: Population, where: tuple[str, ...], study: Study
) -> list[Tested]:
    """Validate as a case does, in each of the study's conditions and for each sex in the data."""
    matcher = Matcher(population, system, where).without(leaks.trained_on(system, population))
    sexes = sorted({member.sex for member in matcher.included})

    def reached(wanted: Cell) -> Cell:
        """What a case would get: no longer and no better than the population and system allow."""
        quality = replace(matcher.members[0].quality, net_speech_s=wanted.speech_s)
        cell = matcher.cell(quality, wanted.condition, wanted.label) or wanted
        return replace(cell, condition=wanted.condition) if wanted.label else cell

    pairs = dict.fromkeys((reached(first), reached(second)) for first, second in study.conditions)
    with one_job(), one_blas_thread():
        made, refusals = weighers(matcher, [(*pair, sex) for pair in pairs for sex in sexes])
    outcomes = {(r.questioned, r.known, r.sex): Outcome(r.sex, reason=r.reason) for r in refusals}
    for setting, one in made.items():
        outcomes[setting] = Outcome(setting[2], _speakers(one.lrs), estimate(one.lrs), one.basis)
    return [
        Tested(
            *pair,
            [outcomes[*pair, sex] for sex in sexes],
            [made[*pair, sex].lrs if (*pair, sex) in made else {} for sex in sexes],
        )
        for pair in pairs
    ]


def estimate(lrs: Arrays) -> dict[Measure, Estimate]:
    """Speakers are drawn with replacement, since the trials of one speaker go together.

    Drawing cannot make an error that was never seen, so no rate's interval ends below the rule of
    three on the number of speakers, or of their pairs.
    """
    same, different = lrs["same"], lrs["different"]
    speakers, own = np.unique(
        np.r_[lrs["same_speakers"], lrs["different_speakers"].ravel()], return_inverse=True
    )
    count, pairs = len(speakers), np.sort(own[len(same) :].reshape(-1, 2))
    own, cells = own[: len(same)], pairs @ [count, 1]
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    # The first row is the data as they are.
    weights = np.vstack([np.ones(count), drawn])

    def over_speakers(values: Array) -> Array:
        total: Array = weights @ np.bincount(own, values, count)
        return total

    def over_pairs(values: Array) -> Array:
        table = np.bincount(cells, values, count * count).reshape(count, count)
        total: Array = ((weights @ table) * weights).sum(axis=1)
        return total

    trials = over_speakers(np.ones(len(same))), over_pairs(np.ones(len(different)))
    kept = (trials[0] > 0) & (trials[1] > 0)

    def of_same(values: Array) -> Array:
        mean: Array = over_speakers(values)[kept] / trials[0][kept]
        return mean

    def of_different(values: Array) -> Array:
        mean: Array = over_pairs(values)[kept] / trials[1][kept]
        return mean

    cost = of_same(np.logaddexp(0, -LN10 * same)) + of_different(np.logaddexp(0, LN10 * different))
    floors = 3 / len(np.unique(own)), 3 / len(np.unique(cells))
    return {
        "cllr": _interval(cost / (2 * np.log(2))),
        "misleading_same": _interval(of_same(same < 0), floors[0]),
        "misleading_different": _interval(of_different(different > 0), floors[1]),
        "strongly_misleading_same": _interval(of_same(same < -1), floors[0]),
        "strongly_misleading_different": _interval(of_different(different > 1), floors[1]),
    }


def _interval(values: Array, least_high: float = 0) -> Estimate:
    low, high = np.quantile(values[1:], [0.025, 0.975]).tolist()
    return Estimate(float(values[0]), low, max(high, min(least_high, 1)))


def _speakers(lrs: Arrays) -> int:
    return len(np.union1d(lrs["same_speakers"], lrs["different_speakers"]))
