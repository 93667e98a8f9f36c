"""Computing a case's LRs again from its exhibits, with nothing from outside the case."""

import math
from dataclasses import replace
from functools import partial

from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.casework.records import Run
from forensic_spk.casework.results import read_result
from forensic_spk.comparison.backend import TrialData
from forensic_spk.comparison.results import Basis, Result
from forensic_spk.comparison.specimens import Specimen, derive
from forensic_spk.comparison.validation import validate
from forensic_spk.comparison.weighing import Scales, conclude
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations import builtin
from forensic_spk.storage import arrays
from forensic_spk.systems.system import System

TOLERANCE = 0.01
STAGES = [
    "Recomputed: decoding, speech detection, features and scores of the exhibits; the back end, "
    "calibration, validation and bounds.",
    "Taken as stored: the system's parameters, the condition chosen for each recording, the "
    "population's vectors or scores in those conditions, and decisions to withhold an LR.",
]


def rerun_case(case: Case) -> tuple[list[str], list[str]]:
    """The differences in result, and an account of what was done."""
    problems, account, gaps = [], list(STAGES), []
    for number, (_, run) in enumerate(case.runs, 1):
        result = read_result(case, run)
        try:
            found = _rerun(case, run, result)
        except FspkError as error:
            problems.append(f"Run {number} could not be repeated. {error}")
            continue
        except (LookupError, ValueError) as error:
            problems.append(f"Run {number} does not fit its stored data ({error!r}).")
            continue
        account += [words for words in _other_versions(result) if words not in account]
        for what, then, now in found:
            if what.startswith("the log10 LR"):
                gaps.append(abs(now - then))
            if not abs(now - then) <= TOLERANCE:
                problems.append(f"Run {number}: {what} was {then:.3f} and is now {now:.3f}.")
    account.append(
        f"LRs computed again: {len(gaps)}. The largest difference is "
        f"{max(gaps, default=0):.4f} in log10 LR."
    )
    return problems, account


def _rerun(case: Case, run: Run, result: Result) -> list[tuple[str, float, float]]:
    system = System.load(case.checked(run.system_file))
    given = [one for one in result.comparisons if one.log10_lr is not None]
    used = {one.evidence_id for one in given}
    used |= {p.reference_id for one in given for p in one.references if p.basis is not None}
    records = [replace(result.recordings[one], half_treatment=None) for one in sorted(used)]
    specimens = [Specimen(one, partial(load_exhibit, case, one)) for one in records]
    derived = pmap(partial(derive, system, None, None), specimens, "Analysing exhibits", local=True)
    pieces = {record.id: one.pieces for record, one in zip(records, derived, strict=True)}
    numbers = {p.basis for one in given for p in one.references if p.basis is not None}
    scales = {n: _revalidate(case, system, n, result.bases[n]) for n in numbers}
    found = [
        (
            f"the Cllr of validation {n + 1}",
            result.bases[n].validation.cllr,
            one.basis.validation.cllr,
        )
        for n, one in scales.items()
    ]
    with one_blas_thread():
        for one in given:
            weighed = [
                (
                    p,
                    scales[p.basis],
                    scales[p.basis].weigh(pieces[one.evidence_id], pieces[p.reference_id]),
                )
                for p in one.references
                if p.basis is not None
            ]
            again = conclude(one, weighed, builtin.LIMIT if result.investigative else math.inf)
            assert one.log10_lr is not None and again.log10_lr is not None
            found.append(
                (
                    f"the log10 LR of {one.evidence_id} against {one.speaker}",
                    one.log10_lr,
                    again.log10_lr,
                )
            )
    return found


def _revalidate(case: Case, system: System, number: int, basis: Basis) -> Scales:
    _, stored = arrays.load(case.checked(basis.file), type(None), "trials/")
    data = TrialData(arrays.under("trials", stored))
    figures, lrs = validate(system, data, basis.sex)
    return Scales(system, number, replace(basis, validation=figures), data, lrs)


def _other_versions(result: Result) -> list[str]:
    then, now = dict(result.versions), dict(software_versions())
    for part in result.system_record.parts:
        for spec, plugin in (
            (part.extractor, part.extractor.plugin("extractor")),
            (part.modeler, part.modeler.plugin("modeler")),
        ):
            then[spec.package], now[spec.package] = spec.version, plugin.version
    return [
        f"Version: {name} was {version} and is {now.get(name, 'absent')} here."
        for name, version in then.items()
        if now.get(name) != version
    ]
