"""Every evidence against every speaker, by the eight rules for an LR."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from forensic_spk.analysis import builtin, conditions, leaks, validation
from forensic_spk.analysis.backend import TrialData
from forensic_spk.analysis.catalogue import open_system
from forensic_spk.analysis.conditions import UNTOUCHED, Cell
from forensic_spk.analysis.matching import Matcher
from forensic_spk.analysis.parallel import one_blas_thread, pmap
from forensic_spk.analysis.populations import (
    BUILTIN,
    LEAST_SPEAKERS,
    open_population,
    repeat_speakers,
)
from forensic_spk.analysis.results import (
    Basis,
    Comparison,
    Pairing,
    PopulationRecord,
    Result,
    SystemRecord,
    Treatment,
    software_versions,
)
from forensic_spk.analysis.specimens import Derived, Pieces, Specimen, derive
from forensic_spk.analysis.systems import System
from forensic_spk.analysis.weighing import Scales, conclude
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.quality import sex_from_pitch
from forensic_spk.casework.records import Plan
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache

LEAST_SPEECH_S = 3.0
CASE_SLACK_DB = 8.0
"""A case recording gets noise only when it is this much cleaner than the population."""
SEXES = {"F": "female", "M": "male"}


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
        self.matcher, self.system, self.plan = matcher, matcher.system, plan
        self.store, self.halves = store, halves
        self.limit = builtin.LIMIT if plan.population == BUILTIN else math.inf
        self.scales: list[Scales] = []
        self._scales: dict[tuple[Cell, Cell, str], Scales | str] = {}
        self._unusable: dict[str, str] = {}
        self._derived: dict[str, Derived] = {}
        self._screened: set[str] = set()
        self._notes = dict.fromkeys(matcher.population.roll.notes)

    def run(self, evidence: Sequence[Specimen], references: Sequence[Specimen]) -> Result:
        plan = self.plan
        evidence = [
            self._treat(one, plan.questioned_condition, plan.questioned_as, self.halves)
            for one in evidence
        ]
        references = [
            self._treat(one, plan.known_condition, plan.known_as, False) for one in references
        ]
        everything = [*evidence, *references]
        self._derive(everything)
        excluded = leaks.trained_on(self.system, self.matcher.population) | leaks.in_the_case(
            self.matcher,
            [(one.examined, self._derived[one.examined.id].fingerprint) for one in everything],
        )
        self.matcher.excluded = set(excluded)
        index = Index([self._derived[one.examined.id].fingerprint for one in references])
        comparisons = []
        with one_blas_thread():
            for questioned in evidence:
                copies = [
                    references[n]
                    for n in index.copies(self._derived[questioned.examined.id].fingerprint)
                ]
                for speaker in dict.fromkeys(one.examined.speaker for one in references):
                    known = [one for one in references if one.examined.speaker == speaker]
                    comparisons.append(self._compare(questioned, known, copies))
        spec, members = (
            self.system.spec,
            [m for m in self.matcher.members if m.speaker not in excluded],
        )
        population = self.matcher.population
        return Result(
            system=spec.name,
            investigative=plan.population == BUILTIN,
            comparisons=tuple(comparisons),
            recordings={one.examined.id: one.examined for one in everything},
            bases=tuple(scales.basis for scales in self.scales),
            plan=plan,
            system_record=SystemRecord(
                self.system.sha256, spec.parts, spec.models, spec.trained_on
            ),
            population=PopulationRecord(
                population.roll.name,
                population.sha256,
                dict(repeat_speakers(members)),
                len(members),
                excluded,
            ),
            notes=tuple(self._notes),
            versions=software_versions(),
        )

    def _treat(
        self, specimen: Specimen, label: str, stated: Sequence[str], halves: bool
    ) -> Specimen:
        """Settle the cell that a recording is scored in, or note why it cannot be."""
        examined = specimen.examined
        quality = examined.description.quality
        wanted = conditions.as_stated(conditions.on_grid(quality), stated)

        def treatment(net_speech_s: float) -> Treatment | None:
            cell = self.matcher.cell(replace(quality, net_speech_s=net_speech_s), wanted, label)
            if cell is None or net_speech_s < LEAST_SPEECH_S:
                return None
            # Two clean recordings would stand out together from a degraded population.
            steps = conditions.steps_to(
                replace(reached := self.matcher.reached(cell), reverb_s=0), quality, CASE_SLACK_DB
            )
            return Treatment(cell, UNTOUCHED if reached == wanted else steps)

        whole, worse = treatment(quality.net_speech_s), conditions.beyond_matching(quality)
        if quality.net_speech_s < LEAST_SPEECH_S:
            self._unusable[examined.id] = (
                f"{examined.name} has {math.floor(10 * quality.net_speech_s) / 10} s of speech, "
                f"and an LR needs {LEAST_SPEECH_S:g} s."
            )
        elif worse or whole is None:
            why = worse or f"it has {conditions.in_words(wanted)}; a population of audio can be"
            self._unusable[examined.id] = (
                f"The population cannot be matched to {examined.name}: {why}."
            )
        else:
            half = treatment(quality.net_speech_s / 2) if halves else None
            examined = replace(examined, treatment=whole, half_treatment=half)
        return replace(specimen, examined=examined)

    def _derive(self, specimens: Sequence[Specimen]) -> None:
        spec = self.system.spec
        is_neural = self.system.parts[0].gives_vectors and spec.parts[0].name == "onnx+cosine"
        guard = self.system if is_neural or spec.name == "classic" else open_system("classic")
        task = partial(derive, self.system, guard, self.store)
        for one, derived in zip(
            specimens, pmap(task, specimens, "Analysing recordings", local=True), strict=True
        ):
            self._derived[one.examined.id] = derived
            if derived.several_voices:
                self._unusable[one.examined.id] = (
                    f"{one.examined.name} seems to hold several voices. Select one (fspk diarize "
                    "proposes turns), or listen and state --one-voice."
                )
            elif one.examined.treatment and not derived.pieces[0]:
                self._unusable[one.examined.id] = (
                    f"{one.examined.name} has too little clear speech."
                )

    def _compare(
        self, questioned: Specimen, known: Sequence[Specimen], copies: Sequence[Specimen]
    ) -> Comparison:
        examined = questioned.examined
        sex = questioned.sex or sex_from_pitch(examined.description.quality.pitch_hz)
        pairings = [
            Pairing(r.examined.id, r.examined.name, left_out=self._unusable.get(r.examined.id, ""))
            for r in known
        ]
        blank = Comparison(
            examined.id,
            examined.name,
            known[0].examined.speaker,
            sex,
            not questioned.sex,
            references=tuple(pairings),
        )
        for reference in known:
            if reference.examined.sha256 == examined.sha256 or any(
                reference is one for one in copies
            ):
                reason = (
                    f"{examined.name} and {reference.examined.name} are the same recording, "
                    "in whole or in part."
                )
                return replace(blank, withheld=reason)
        # A reference with a second voice needs the examiner; one that is merely short is left out.
        for one in (
            examined.id,
            *(r.examined.id for r in known if self._derived[r.examined.id].several_voices),
        ):
            if one in self._unusable:
                return replace(blank, withheld=self._unusable[one])
        assert examined.treatment
        derived = self._derived[examined.id]
        whole = self._weigh(blank, examined.treatment.cell, derived.pieces, known)
        if whole.withheld or not examined.half_treatment:
            return whole
        cell = examined.half_treatment.cell
        halves = [
            self._weigh(blank, cell, half, known).log10_lr if half[0] else None
            for half in derived.halves
        ]
        return replace(whole, log10_halves=tuple(halves))

    def _weigh(
        self, blank: Comparison, cell: Cell, pieces: Pieces, known: Sequence[Specimen]
    ) -> Comparison:
        pairings, weighed, failed = [], [], None
        for pairing, reference in zip(blank.references, known, strict=True):
            if not pairing.left_out:
                assert reference.examined.treatment
                scales = self._scales_for(cell, reference.examined.treatment.cell, blank.sex)
                if isinstance(scales, str):
                    pairing = replace(pairing, left_out=scales)
                elif (cllr := _worst_cllr(scales, blank.sex)) >= 1:
                    failed = scales
                    reason = (
                        "In these conditions the system gives no information: its Cllr is "
                        f"{cllr:.2f}, not below 1."
                    )
                    pairing = replace(pairing, left_out=reason)
                else:
                    own = self._derived[pairing.reference_id].pieces
                    weighed.append((pairing, scales, scales.weigh(pieces, own)))
                    self._screen(reference, scales)
            pairings.append(pairing)
        comparison = replace(blank, references=tuple(pairings))
        if weighed:
            return conclude(comparison, weighed, self.limit)
        if failed:
            comparison = replace(
                comparison, validation=failed.basis.validation, basis=failed.number
            )
        return replace(
            comparison, withheld=" ".join(dict.fromkeys(one.left_out for one in pairings))
        )

    def _screen(self, reference: Specimen, scales: Scales) -> None:
        examined = reference.examined
        if examined.id not in self._screened:
            self._screened.add(examined.id)
            side = self.matcher.side(scales.basis.questioned.cell)
            for name in leaks.resembling(scales, side, self._derived[examined.id].pieces):
                note = (
                    f"Population speaker {name} sounds much like {examined.speaker}. If they are "
                    "one person, take that speaker out of the population."
                )
                self._notes[note] = None

    def _scales_for(self, questioned: Cell, known: Cell, sex: str) -> Scales | str:
        """The validated system for a pair of cells, or why there is none."""
        if (questioned, known, sex) not in self._scales:
            self._scales[questioned, known, sex] = self._validate(questioned, known, sex)
        return self._scales[questioned, known, sex]

    def _validate(self, questioned: Cell, known: Cell, sex: str) -> Scales | str:
        matcher = self.matcher
        count = repeat_speakers(m for m in matcher.members if m.speaker not in matcher.excluded)[
            sex
        ]
        if count >= LEAST_SPEAKERS:
            sides = matcher.side(questioned), matcher.side(known)
            count = 0
            if all(side.members for side in sides):
                data = TrialData.of(self.system, *sides)
                count = validation.repeat_speakers(data, sex)
        if count < LEAST_SPEAKERS:
            left_out = f" ({len(matcher.excluded)} were left out)" * bool(matcher.excluded)
            return (
                f"The population has {count} {SEXES[sex]} speakers with two usable sessions"
                f"{left_out}, and an LR needs {LEAST_SPEAKERS}."
            )
        own_sex = sex * (count >= validation.POOLED_BELOW)
        for scales in self.scales:
            basis = scales.basis
            if (basis.questioned.cell, basis.known.cell, basis.sex) == (questioned, known, own_sex):
                return scales
        method = (validation.REVISION, validation.RESAMPLES, self.system.sha256)
        key = files.digest(method, sides[0].key, sides[1].key, own_sex)
        make = partial(validation.validate, self.system, data, own_sex)
        figures, lrs = Cache.shared().fetch(key, validation.Validation, make)
        basis = Basis(sides[0].match, sides[1].match, own_sex, figures)
        self.scales.append(Scales(self.system, len(self.scales), basis, data, lrs))
        return self.scales[-1]


def _worst_cllr(scales: Scales, sex: str) -> float:
    figures = scales.basis.validation
    return max(figures.cllr, figures.cllr_by_sex.get(sex, 0))
