"""Whether a stored result says what the audit trail said when it was made."""

from collections.abc import Iterator

from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import as_examined
from forensic_spk.casework.questions import tasks
from forensic_spk.casework.records import Run
from forensic_spk.comparison.plan import Task
from forensic_spk.comparison.results import Result, SystemRecord
from forensic_spk.disclosure.differences import differences
from forensic_spk.populations.store import BUILTIN
from forensic_spk.storage.chain import Entry
from forensic_spk.systems.system import System
from forensic_spk.version import __version__

SENTENCES = ("message", "template", "withheld", "left_out", "trained_on")
"""Another release may word these otherwise. Their codes and arguments are still compared."""
NOT_ON_THE_TRAIL = (
    "treatment", "half_treatment", "log10_odds_female", "seed", "unusable", "copies"
)  # fmt: skip


def against_trail(
    case: Case, entry: Entry, run: Run, result: Result, system: System
) -> Iterator[str]:
    """Where a result says other than the trail did of its exhibits, speakers and method."""
    latest = max(one.state for one in result.recordings.values())
    then = Case(case.folder, until=min(run.entries or latest, entry.number))
    # Format 1 stored no stated sex, nor the moment at which a run read the case.
    skip = NOT_ON_THE_TRAIL + ("sex",) * (entry.format == 1)
    for one, examined in result.recordings.items():
        yield from differences(one, examined, as_examined(then, then.exhibits[one]), skip)
    asked, answered = dict.fromkeys(tasks(then)), dict.fromkeys(c.task for c in result.comparisons)
    for task in answered:
        if task not in asked and (entry.format > 1 or not _is_of(result, task)):
            yield f"The trail does not set {task.evidence_name} against {task.speaker} in this way."
    for task in asked if entry.format > 1 else ():
        if task not in answered:
            yield f"{task.evidence_name} against {task.speaker} is missing from the result."
    spec = system.spec
    recorded = {
        "format": entry.format,
        "versions": entry.versions,
        "plan": run.plan,
        "system": spec.name,
        "system_record": SystemRecord(system.sha256, spec.parts, spec.models, spec.trained_on),
        "investigative": run.plan.population == BUILTIN,
    }
    stated = {name: getattr(result, name) for name in recorded}
    yield from differences("The run", stated, recorded, reworded(result))
    if result.population.sha256 != run.population_sha256:
        yield "The result names another population than the trail does."
    if run.gave_lrs != any(one.log10_lr is not None for one in result.comparisons):
        yield "The trail and the result disagree on whether it gave any LR."


def reworded(result: Result) -> tuple[str, ...]:
    return () if result.versions.get("fspk") == __version__ else SENTENCES


def _is_of(result: Result, task: Task) -> bool:
    """Whether a comparison bears the names of its own recordings."""
    speakers = {result.recordings[one].speaker for one in task.references}
    name = result.recordings[task.evidence_id].name
    return (name, speakers) == (task.evidence_name, {task.speaker})
