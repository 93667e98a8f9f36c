"""Computing a case's LRs again from its exhibits, with nothing from outside the case."""

from forensic_spk.api import Arrays
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.casework.records import Run
from forensic_spk.casework.results import read_result
from forensic_spk.comparison.recordings import represent
from forensic_spk.comparison.results import Examined, Result
from forensic_spk.comparison.rules import Material, decide
from forensic_spk.comparison.run import revalidated
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.storage import arrays
from forensic_spk.systems.pieces import Pieces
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

    def read(path: str) -> Arrays:
        return arrays.load(case.checked(path), type(None))[1]

    def again(one: Examined) -> list[Pieces]:
        return [] if one.unusable else represent(system, one, load_exhibit(case, one).voice)

    portions = pmap(again, list(result.recordings.values()), "Analysing exhibits", local=True)
    material = Material(result.recordings, dict(zip(result.recordings, portions, strict=True)))
    with one_blas_thread():
        weighers = {
            (b.questioned.cell, b.known.cell, b.sex): revalidated(system, b, read)
            for b in result.bases
        }
        tasks = [one.task for one in result.comparisons]
        comparisons = decide(
            tasks, material, weighers, result.refusals, investigative=result.investigative
        )
    found = [
        (f"the Cllr of validation {n}", old.validation.cllr, new.basis.validation.cllr)
        for n, (old, new) in enumerate(zip(result.bases, weighers.values(), strict=True), 1)
    ]
    return found + [
        (
            f"the log10 LR of {old.evidence_id} against {old.speaker}",
            old.log10_lr,
            new.log10_lr or 0,
        )
        for old, new in zip(result.comparisons, comparisons, strict=True)
        if old.log10_lr is not None
    ]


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
