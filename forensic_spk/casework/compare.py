"""Running a comparison: in a case, on its audit trail, or as a quick look at some files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from forensic_spk.audio.channels import WHOLE
from forensic_spk.audio.facts import Selection
from forensic_spk.audio.recording import Recording
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit, load_screened
from forensic_spk.casework.plans import merged, ways_on
from forensic_spk.casework.records import Exhibit, Run
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.results import Examined, Result
from forensic_spk.comparison.run import open_matcher, run
from forensic_spk.errors import CaseError
from forensic_spk.parallel import one_job, pmap
from forensic_spk.populations.store import BUILTIN
from forensic_spk.sources.lists import parse_sex
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.store import default_system
from forensic_spk.systems.system import System
from forensic_spk.training.train import open_or_train

NO_CHOICES = Plan()


def compare(
    case: Case,
    choices: Plan = NO_CHOICES,
    *,
    reason: str = "",
    train_data: str | Path | None = None,
) -> Result:
    """Compare every evidence with every speaker, and put the result on the audit trail.

    What `choices` leaves empty comes from the case's primary plan. Once the case has LRs, a run
    with other choices is an additional one, unless a `reason` makes it the primary one.
    """
    case.refresh()
    evidence, references = case.active("evidence"), case.active("reference")
    if not evidence:
        raise CaseError("The case has no evidence. Add some with: fspk evidence add FILE")
    if not references:
        raise CaseError(
            "The case has no references. Add some with: fspk reference add FILE --speaker NAME"
        )
    plan = merged(case.plan, choices)
    if not plan.population:
        raise CaseError(f"An LR needs a population, and this case has none. {ways_on()}")
    system = _system_for(case, plan, train_data)
    plan = replace(plan, system=plan.system or system.spec.name)
    store = Cache(case.folder / "cache")
    examined = [_examined(case, one) for one in (*evidence, *references)]
    speakers = dict.fromkeys(one.speaker for one in references)
    tasks = [
        Task(
            one.id, one.name, (one.id,), name, tuple(r.id for r in references if r.speaker == name)
        )
        for one in evidence
        for name in speakers
    ]
    with one_job():
        matcher = open_matcher(plan, system)
        outcome = run(
            matcher, plan, examined, tasks, partial(load_exhibit, case), store, halves=True
        )

    with case.writing():
        system_file = case.store("data/{}.npz", system.pack())
        stored = dict(system_file)

        def keep(content: bytes) -> str:
            stored.update(file := case.store("data/{}.npz", content))
            return next(iter(file))

        result = outcome.stored(keep)
        stored |= (file := case.store("results/{}.json", files.to_json(result)))
        before = case.primary_run
        rests_on = (next(iter(system_file)), result.population.sha256)
        unchanged = plan == case.plan and (
            not before or (before[1].system_file, before[1].population_sha256) == rests_on
        )
        made = Run(
            result=next(iter(file)),
            plan=plan,
            system_file=next(iter(system_file)),
            population_sha256=result.population.sha256,
            primary=unchanged or bool(reason.strip()) or not case.has_lrs(),
            gave_lrs=any(one.log10_lr is not None for one in result.comparisons),
            reason=reason.strip(),
        )
        case.record("compare", made, stored, result.versions)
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
) -> Result:
    """Compare files with no case. Nothing derived from them is stored."""
    plan = merged(Plan(population=BUILTIN), choices)
    jobs = [("Q", Path(questioned), questioned_selection, "")]
    jobs += [(f"K{n}", Path(path), known_selection, "known") for n, path in enumerate(known, 1)]
    examined, loaded = zip(*pmap(_loose, jobs, "Reading recordings", local=True), strict=True)
    audio = {one.id: recording for one, recording in zip(examined, loaded, strict=True)}
    system = _installed_system(plan, train_data)
    plan = replace(plan, system=system.spec.name)
    first = replace(examined[0], sex=parse_sex(sex))
    task = Task(first.id, first.name, (first.id,), "known", tuple(audio)[1:])
    with one_job():
        matcher = open_matcher(plan, system)
        outcome = run(matcher, plan, [first, *examined[1:]], [task], lambda one: audio[one.id])
    Cache.shared().trim()
    return outcome.result


def _examined(case: Case, exhibit: Exhibit) -> Examined:
    case.checked(exhibit.path)
    return Examined(
        exhibit.id,
        exhibit.name,
        exhibit.sha256,
        exhibit.speaker,
        exhibit.selection,
        exhibit.description,
        exhibit.state,
        sex=exhibit.sex,
    )


def _loose(job: tuple[str, Path, Selection, str]) -> tuple[Examined, Recording]:
    label, path, selection, speaker = job
    recording = load_screened(path, path.name, selection)
    examined = Examined(
        label, recording.name, files.file_sha256(path), speaker, selection, recording.description
    )
    return examined, recording


def _system_for(case: Case, plan: Plan, train_data: str | Path | None) -> System:
    """A case keeps its own copy of a system, which no later change of the installed one touches."""
    if plan.population != BUILTIN and not train_data:
        for _, one in reversed(case.runs):
            if one.plan.system == plan.system and one.primary:
                return System.load(case.checked(one.system_file))
    return _installed_system(plan, train_data)


def _installed_system(plan: Plan, train_data: str | Path | None) -> System:
    name = plan.system or ("classic" if plan.population == BUILTIN else default_system())
    return open_or_train(name, data=train_data)
