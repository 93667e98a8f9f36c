"""Every evidence against every speaker, by the eight rules for an LR."""

import math
from collections.abc import Sequence
from dataclasses import replace

from forensic_spk.audio import recording
from forensic_spk.audio.conditions import Cell
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.quality import is_denoised, sex_from_pitch
from forensic_spk.comparison import leaks, validation
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.preparation import Prepared, prepare
from forensic_spk.comparison.results import (
    Comparison,
    Pairing,
    PopulationRecord,
    Result,
    SystemRecord,
)
from forensic_spk.comparison.specimens import Pieces, Specimen
from forensic_spk.comparison.validator import Validator
from forensic_spk.comparison.weighing import Scales, conclude
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import one_blas_thread
from forensic_spk.populations import builtin
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.population import repeat_speakers
from forensic_spk.populations.store import BUILTIN, open_population
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System


def open_matcher(plan: Plan, system: System) -> Matcher:
    if plan.population == BUILTIN:
        return builtin.BuiltinMatcher(system, plan.where)
    population = open_population(plan.population, plan.each_file_is_a_session)
    population.require_usable()
    return Matcher(population, system, plan.where)


class Comparer:
    """One run. `store` caches what is derived from the recordings; `halves` adds that check."""

    def __init__(
        self, matcher: Matcher, plan: Plan, store: Cache | None = None, *, halves: bool = False
    ) -> None:
        self.matcher, self.plan, self.store, self.halves = matcher, plan, store, halves
        self.validator = Validator(matcher)
        self._screened: set[str] = set()
        self._notes = dict.fromkeys(matcher.population.roll.notes)

    def run(self, evidence: Sequence[Specimen], references: Sequence[Specimen]) -> Result:
        matcher = self.matcher
        prepared = prepare(
            matcher, self.plan, [*evidence, *references], self.store, halves=self.halves
        )
        questioned, known = prepared[: len(evidence)], prepared[len(evidence) :]
        self._notes |= dict.fromkeys(one.note for one in prepared if one.note)
        excluded = leaks.trained_on(matcher.system, matcher.population)
        excluded |= leaks.in_the_case(
            matcher, [(p.examined, p.derived.fingerprint) for p in prepared]
        )
        matcher.excluded = set(excluded)
        speakers: dict[str, list[Prepared]] = {}
        for one in known:
            speakers.setdefault(one.examined.speaker, []).append(one)
        index, comparisons = Index([one.derived.fingerprint for one in known]), []
        with one_blas_thread():
            for one in questioned:
                copies = {known[n].examined.id for n in index.copies(one.derived.fingerprint)}
                comparisons += [self._compare(one, own, copies) for own in speakers.values()]
        return self._result(prepared, comparisons, excluded)

    def _compare(self, questioned: Prepared, known: list[Prepared], copies: set[str]) -> Comparison:
        examined = questioned.examined
        blank = Comparison(
            evidence_id=examined.id,
            evidence_name=examined.name,
            speaker=known[0].examined.speaker,
            sex=questioned.sex or sex_from_pitch(examined.description.quality.pitch_hz),
            sex_judged=not questioned.sex,
            references=tuple(self._pairing(questioned, reference) for reference in known),
        )
        reasons = [
            f"{examined.name} and {one.name} are the same recording, in whole or in part."
            for one in (reference.examined for reference in known)
            if one.sha256 == examined.sha256 or one.id in copies
        ]
        # A reference with a second voice needs the examiner; one that is merely short is left out.
        reasons += [questioned.unusable, *(r.unusable for r in known if r.derived.several_voices)]
        if reason := next(filter(None, reasons), ""):
            return replace(blank, withheld=reason)
        assert examined.treatment
        whole = self._weigh(blank, examined.treatment.cell, questioned.derived.pieces, known)
        if whole.withheld or not examined.half_treatment:
            return whole
        cell = examined.half_treatment.cell
        halves = (
            self._weigh(blank, cell, half, known).log10_lr if half[0] else None
            for half in questioned.derived.halves
        )
        return replace(whole, log10_halves=tuple(halves))

    def _pairing(self, questioned: Prepared, reference: Prepared) -> Pairing:
        first, second = questioned.examined, reference.examined
        left_out = reference.unusable
        both = all(is_denoised(one.description.quality) for one in (first, second))
        if not left_out and both and not self.matcher.is_mostly_denoised():
            left_out = (
                f"{first.name} and {second.name} have both been through noise reduction, which "
                "makes any two voices alike. Use the originals, or a population that has been "
                "through it too."
            )
        return Pairing(second.id, second.name, left_out=left_out)

    def _weigh(
        self, blank: Comparison, cell: Cell, pieces: Pieces, known: list[Prepared]
    ) -> Comparison:
        pairings, weighed, failed = [], [], None
        for pairing, reference in zip(blank.references, known, strict=True):
            if not pairing.left_out:
                assert reference.examined.treatment
                scales = self.validator.scales(cell, reference.examined.treatment.cell, blank.sex)
                if isinstance(scales, str):
                    pairing = replace(pairing, left_out=scales)
                elif reason := _uninformative(scales, blank.sex):
                    pairing, failed = replace(pairing, left_out=reason), scales
                else:
                    weighed.append(
                        (pairing, scales, scales.weigh(pieces, reference.derived.pieces))
                    )
                    self._screen(reference, scales)
            pairings.append(pairing)
        comparison = replace(blank, references=tuple(pairings))
        if weighed:
            limit = builtin.LIMIT if self.plan.population == BUILTIN else math.inf
            return conclude(comparison, weighed, limit)
        if failed:
            comparison = replace(
                comparison, validation=failed.basis.validation, basis=failed.number
            )
        reasons = dict.fromkeys(one.left_out for one in pairings)
        return replace(comparison, withheld=" ".join(reasons))

    def _screen(self, reference: Prepared, scales: Scales) -> None:
        examined = reference.examined
        if examined.id not in self._screened:
            self._screened.add(examined.id)
            side = self.matcher.side(scales.basis.questioned.cell)
            for name in leaks.resembling(scales, side, reference.derived.pieces):
                note = (
                    f"Population speaker {name} sounds much like {examined.speaker}. If they are "
                    "one person, take that speaker out of the population."
                )
                self._notes[note] = None

    def _result(
        self, prepared: list[Prepared], comparisons: list[Comparison], excluded: dict[str, str]
    ) -> Result:
        system, population, members = (
            self.matcher.system,
            self.matcher.population,
            self.matcher.included,
        )
        spec, speakers = system.spec, dict(repeat_speakers(members))
        return Result(
            system=spec.name,
            investigative=self.plan.population == BUILTIN,
            comparisons=tuple(comparisons),
            recordings={one.examined.id: one.examined for one in prepared},
            bases=tuple(scales.basis for scales in self.validator.made.values()),
            plan=self.plan,
            system_record=SystemRecord(system.sha256, spec.parts, spec.models, spec.trained_on),
            population=PopulationRecord(
                population.roll.name, population.sha256, speakers, len(members), excluded
            ),
            notes=tuple(self._notes),
            versions=software_versions(),
            revisions={"audio": recording.REVISION, "validation": validation.REVISION},
        )


def _uninformative(scales: Scales, sex: str) -> str:
    figures = scales.basis.validation
    if (cllr := max(figures.cllr, figures.cllr_by_sex.get(sex, 0))) < 1:
        return ""
    return (
        f"In these conditions the system gives no information: its Cllr is {cllr:.2f}, not below 1."
    )
