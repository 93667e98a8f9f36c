"""Running a comparison: in a case, on its audit trail, or as a quick look at some files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from forensic_spk.audio.channels import WHOLE
from forensic_spk.audio.facts import Selection
from forensic_spk.audio.recording import Recording
from forensic_spk.casework import plans, questions
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import as_examined, load_exhibit, load_screened, measure_again
from forensic_spk.casework.locations import locate
from forensic_spk.casework.records import QuickLook, Run
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.results import Examined, Result
from forensic_spk.comparison.run import Outcome, open_matcher, run
from forensic_spk.errors import CaseError
from forensic_spk.parallel import one_job, pmap
from forensic_spk.sources.folders import display_name
from forensic_spk.sources.lists import parse_sex
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System

NO_CHOICES = Plan()


def compare(
    case: Case,
    choices: Plan = NO_CHOICES,
    *,
    unset: Sequence[str] = (),
    reason: str = "",
    train_data: str | Path | None = None,
) -> Result:
    """Answer the case's questions, or compare every evidence with every speaker, on the trail.

    What `choices` leaves empty comes from the case's primary plan, but for the fields that `unset`
    names. Once the case has LRs, a run with other choices is an additional one, unless a `reason`
    makes it the primary one.
    """
    case.refresh()
    case.require_writable()
    _tasks(case)
    store = Cache(case.folder / "cache")
    with one_job():
        plan, matcher = plans.settle(case, choices, unset, train_data)
        measure_again(case)
        entries, tasks = len(case.chain.entries), _tasks(case)
        used = {one for task in tasks for one in (*task.exhibits, *task.references)}
        examined = [as_examined(case, one) for one in case.exhibits.values() if one.id in used]
        load = partial(load_exhibit, case)
        outcome = run(matcher, plan, examined, tasks, load, store, halves=True)
    with case.writing():
        result = _record(case, outcome, matcher.system, entries, reason.strip())
    store.trim()
    Cache.shared().trim()
    return result


def quick_look(
    questioned: str | Path,
    known: Sequence[str | Path],
    choices: Plan = NO_CHOICES,
    *,
    questioned_selection: Selection = WHOLE,
    known_selection: Selection = WHOLE,
    sex: str = "",
    train_data: str | Path | None = None,
    case: Case | None = None,
) -> Result:
    """Compare files that are no exhibits. Nothing derived from them is stored.

    Its LR goes on the trail of `case`, else of the case that FSPK_CASE or the folder names, if any.
    """
    if case := case or (Case(folder) if (folder := locate()) else None):
        case.require_writable()
    plan = plans.quick_plan(choices)
    jobs = [("Q", Path(questioned), questioned_selection, "")]
    jobs += [(f"K{n}", Path(path), known_selection, "known") for n, path in enumerate(known, 1)]
    examined, loaded = zip(*pmap(_loose, jobs, "Reading recordings", local=True), strict=True)
    audio = {one.id: recording for one, recording in zip(examined, loaded, strict=True)}
    system = plans.installed_system(plan, train_data)
    plan = replace(plan, system=system.spec.name)
    first, others = replace(examined[0], sex=parse_sex(sex)), examined[1:]
    task = Task(first.id, first.name, (first.id,), "known", tuple(one.id for one in others))
    with one_job():
        matcher = open_matcher(plan, system)
        result = run(
            matcher,
            plan,
            [first, *others],
            [task],
            lambda one: audio[one.id],
            investigative=not choices.population,
        ).result
    if case:
        names, hashes = tuple(one.name for one in others), tuple(one.sha256 for one in examined)
        look = QuickLook(first.name, names, hashes, plan, result.comparisons[0].log10_lr)
        with case.writing():
            case.record("quick-look", look, versions=result.versions)
    Cache.shared().trim()
    return result


def _tasks(case: Case) -> list[Task]:
    if tasks := questions.tasks(case):
        return tasks
    if not case.active("evidence"):
        raise CaseError("The case has no evidence. Add some with: fspk evidence add FILE")
    if not case.active("reference"):
        raise CaseError(
            "The case has no references. Add some with: fspk reference add FILE --speaker NAME"
        )
    raise CaseError(
        "None of the case's questions can be answered, as their recordings are withdrawn. "
        "See: fspk question list"
    )


def _record(case: Case, outcome: Outcome, system: System, entries: int, reason: str) -> Result:
    stored: dict[str, str] = {}

    def keep(path: str, content: bytes) -> str:
        stored.update(file := case.store(path, content))
        return next(iter(file))

    result = outcome.stored(partial(keep, "data/{}.npz"))
    made = Run(
        result=keep("results/{}.json", files.to_json(result)),
        plan=result.plan,
        system_file=keep("data/{}.npz", system.pack()),
        population_sha256=result.population.sha256,
        primary=bool(reason) or not case.has_lrs() or _repeats(case, result, system),
        gave_lrs=any(one.log10_lr is not None for one in result.comparisons),
        reason=reason,
        entries=entries,
    )
    case.record("compare", made, stored, result.versions)
    return result


def _repeats(case: Case, result: Result, system: System) -> bool:
    """Whether it rests on the primary plan, system and population, or renews a run of 0.1.0."""
    if result.plan != case.plan or not case.primary_run:
        return result.plan == case.plan
    entry, before = case.primary_run
    return entry.format == 1 or (
        before.population_sha256 == result.population.sha256
        and System.load(case.checked(before.system_file)).sha256 == system.sha256
    )


def _loose(job: tuple[str, Path, Selection, str]) -> tuple[Examined, Recording]:
    label, path, selection, speaker = job
    recording = load_screened(path, display_name(path), selection)
    examined = Examined(
        label, recording.name, files.file_sha256(path), speaker, selection, recording.description
    )
    return examined, recording
