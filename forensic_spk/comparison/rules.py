"""From recordings' pieces and validated weighers to LRs, by the rules in docs/methods.md.

It reads no audio, so a re-run can repeat it from what a case has stored.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from forensic_spk.api import Array
from forensic_spk.comparison import reasons, sexes
from forensic_spk.comparison.plan import Task
from forensic_spk.comparison.recordings import SEVERAL_VOICES
from forensic_spk.comparison.results import Comparison, Examined, Limit, Pairing, Refusal, Treatment
from forensic_spk.comparison.weigher import Setting, Weigher, Weight
from forensic_spk.lr.caution import LOWEST_UNLIKE
from forensic_spk.populations import builtin
from forensic_spk.remarks import Remark, sentences
from forensic_spk.systems.pieces import Pieces

Portion = tuple[str, int]
"""A recording's id, and 0 for the whole of it or the number of a half."""


@dataclass(frozen=True)
class Material:
    """The recordings of a run, by their ids."""

    recordings: Mapping[str, Examined]
    portions: Mapping[str, Sequence[Pieces]]

    def sides(self, task: Task) -> tuple[list[Examined], list[Examined]]:
        return [self.recordings[n] for n in task.exhibits], [
            self.recordings[n] for n in task.references
        ]

    def pairs(self, tasks: Sequence[Task]) -> Iterator[tuple[Setting, Portion, str]]:
        """Every portion of a questioned recording that is to meet a known one, and how."""
        for task in tasks:
            questioned, known = self.sides(task)
            settled = sexes.settle(questioned, known)
            if _obstacle(questioned, known) or settled.refusal:
                continue
            for first, second, sex in product(questioned, known, settled.tried):
                if not (first.unusable or second.unusable):
                    for portion in range(
                        len(self.portions[first.id]) if len(questioned) == 1 else 1
                    ):
                        yield _setting(first, portion, second, sex), (first.id, portion), second.id


def decide(
    tasks: Sequence[Task],
    material: Material,
    weighers: Mapping[Setting, Weigher],
    refusals: Sequence[Refusal],
    *,
    investigative: bool,
    intervals: bool = True,
) -> tuple[Comparison, ...]:
    """A comparison for each task. A basis is numbered by its place among `weighers`."""
    bench = _Bench(
        material,
        weighers,
        {setting: number for number, setting in enumerate(weighers)},
        {(one.questioned, one.known, one.sex): one.reason for one in refusals},
        _features(tasks, material, weighers),
        builtin.LIMIT if investigative else math.inf,
        intervals,
    )
    return tuple(map(bench.compare, tasks))


def _features(
    tasks: Sequence[Task], material: Material, weighers: Mapping[Setting, Weigher]
) -> dict[tuple[Setting, Portion, str], Array]:
    """Of every pair that has a weigher, scored a setting at a time."""
    wanted: dict[Setting, list[tuple[Portion, str]]] = {}
    for setting, portion, reference in material.pairs(tasks):
        if setting in weighers:
            wanted.setdefault(setting, []).append((portion, reference))
    found: dict[tuple[Setting, Portion, str], Array] = {}
    for setting, pairs in wanted.items():
        rows = {one: n for n, one in enumerate(dict.fromkeys(portion for portion, _ in pairs))}
        columns = {one: n for n, one in enumerate(dict.fromkeys(known for _, known in pairs))}
        features = weighers[setting].features(
            [material.portions[one][number] for one, number in rows],
            [material.portions[one][0] for one in columns],
        )
        found |= {(setting, *pair): features[rows[pair[0]], columns[pair[1]]] for pair in pairs}
    return found


@dataclass(frozen=True)
class _Bench:
    material: Material
    weighers: Mapping[Setting, Weigher]
    numbers: Mapping[Setting, int]
    refusals: Mapping[Setting, Remark]
    features: Mapping[tuple[Setting, Portion, str], Array]
    limit: float
    intervals: bool

    def compare(self, task: Task) -> Comparison:
        questioned, known = self.material.sides(task)
        settled = sexes.settle(questioned, known)
        blank = Comparison(
            task.evidence_id,
            task.evidence_name,
            task.speaker,
            settled.tried[0],
            settled.judged,
            references=tuple(_pairing(*pair) for pair in product(questioned, known)),
            question=task.question,
        )
        if reason := _obstacle(questioned, known) or settled.refusal:
            return _withheld(blank, [reason])
        each = [self._weigh(replace(blank, sex=sex), 0) for sex in settled.tried]
        given = [one for one in each if one.log10_lr is not None]
        if not given or not (settled.either_serves or given[0] is each[0]):
            return replace(each[0], remarks=() if settled.either_serves else settled.remarks)
        # A sex whose speakers do not reach these voices is no source of confusion.
        in_range = [one for one in given if one.fit and one.fit.remark.code != "unlike-range"]
        whole = min(in_range or given, key=lambda one: abs(one.log10_lr or 0))
        halves = range(
            1, len(self.material.portions[task.exhibits[0]]) if len(questioned) == 1 else 1
        )
        return replace(
            whole,
            remarks=settled.remarks,
            log10_halves=tuple(
                self._weigh(replace(blank, sex=whole.sex), n).log10_lr for n in halves
            ),
        )

    def _weigh(self, blank: Comparison, portion: int) -> Comparison:
        pairings: list[Pairing] = []
        weighed, failed = [], None
        for pairing in blank.references:
            if not pairing.reason:
                first, second = (
                    self.material.recordings[one]
                    for one in (pairing.evidence_id, pairing.reference_id)
                )
                setting = _setting(first, portion, second, blank.sex)
                if not (weigher := self.weighers.get(setting)):
                    pairing = _left_out(pairing, self.refusals[setting])
                elif (cllr := weigher.basis.validation.cllr) >= 1:
                    pairing, failed = _left_out(pairing, reasons.uninformative(cllr)), setting
                else:
                    features = self.features[setting, (first.id, portion), second.id]
                    weight = weigher.weigh(features, interval=self.intervals and not portion)
                    pairing = replace(pairing, fit=weight.fit)
                    if weight.fit.verdict == "outside":
                        pairing = _left_out(pairing, weight.fit.remark)
                    else:
                        weighed.append((len(pairings), setting, weight))
            pairings.append(pairing)
        comparison = replace(blank, references=tuple(pairings))
        if weighed:
            return self._conclude(comparison, weighed)
        if failed:
            figures = self.weighers[failed].basis.validation
            comparison = replace(comparison, validation=figures, basis=self.numbers[failed])
        comparison = replace(comparison, fit=next((one.fit for one in pairings if one.fit), None))
        return _withheld(comparison, [one.reason for one in pairings if one.reason])

    def _conclude(
        self, comparison: Comparison, weighed: Sequence[tuple[int, Setting, Weight]]
    ) -> Comparison:
        """Average the pairs' log LRs, never add them, and hold that within the tightest bounds."""
        figures = {setting: self.weighers[setting].basis.validation for _, setting, _ in weighed}
        fits = [weight.fit for _, _, weight in weighed]
        limits: dict[Limit, tuple[float, float]] = {
            "validation": (
                max(one.log10_bounds[0] for one in figures.values()),
                min(one.log10_bounds[1] for one in figures.values()),
            ),
            "builtin": (-self.limit, self.limit),
        }
        if not all(one.error_rates_hold for one in fits):
            limits["fit"] = (LOWEST_UNLIKE, math.inf)
        lower, upper = max(low for low, _ in limits.values()), min(up for _, up in limits.values())

        def bounded(log10_lr: float) -> float:
            return min(max(float(log10_lr), lower), upper) + 0.0

        # A draw of speakers that left no trial of one kind is missing from its weigher.
        draws = min(len(weight.log10_lrs) for _, _, weight in weighed)
        unbounded, *others = np.mean([w.log10_lrs[:draws] for _, _, w in weighed], axis=0).tolist()
        given, pairings = bounded(unbounded), list(comparison.references)
        for place, setting, weight in weighed:
            alone = bounded(weight.log10_lrs[0])
            pairings[place] = replace(pairings[place], log10_lr=alone, basis=self.numbers[setting])
        held_by: Limit = next((name for name, pair in limits.items() if given in pair), "")
        low, high = map(bounded, np.quantile(others, [0.025, 0.975]) if others else (0, 0))
        weakest = max(figures, key=lambda setting: figures[setting].cllr)
        return replace(
            comparison,
            log10_lr=given,
            validation=figures[weakest],
            basis=self.numbers[weakest],
            log10_lr_unbounded=unbounded,
            log10_bounds=(lower, upper),
            bound_hit=bool(held_by),
            held_by=held_by,
            log10_interval=(min(low, given), max(high, given)) if others else None,
            references=tuple(pairings),
            fit=max(fits, key=lambda one: one.distance),
        )


def _setting(questioned: Examined, portion: int, known: Examined, sex: str) -> Setting:
    treatment: Treatment | None = questioned.half_treatment if portion else questioned.treatment
    assert treatment and known.treatment
    return treatment.cell, known.treatment.cell, sex


def _obstacle(questioned: Sequence[Examined], known: Sequence[Examined]) -> Remark | None:
    """What the examiner must put right. A recording that is merely short is left out instead."""
    for first, second in product(questioned, known):
        if second.id in first.copies:
            return reasons.same_recording(first.name, second.name)
    unusable = (one.unusable for one in (*questioned, *known))
    return next((one for one in unusable if one and one.code == SEVERAL_VOICES), None)


def _pairing(questioned: Examined, known: Examined) -> Pairing:
    pairing = Pairing(known.id, known.name, evidence_id=questioned.id)
    reason = questioned.unusable or known.unusable
    return _left_out(pairing, reason) if reason else pairing


def _left_out(pairing: Pairing, reason: Remark) -> Pairing:
    return replace(pairing, left_out=reason.message, reason=reason)


def _withheld(comparison: Comparison, found: Sequence[Remark]) -> Comparison:
    each = tuple({one.message: one for one in found}.values())
    return replace(comparison, withheld=sentences(each), reasons=each)
