"""Running a comparison: in a case, on its audit trail, or as a quick look at some files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Selection
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.casework.plans import merged, ways_on
from forensic_spk.casework.records import Exhibit, Run
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.results import Examined, Result
from forensic_spk.comparison.rules import Comparer, open_matcher
from forensic_spk.comparison.specimens import Specimen
from forensic_spk.errors import CaseError
from forensic_spk.parallel import pmap
from forensic_spk.populations.store import BUILTIN
from forensic_spk.sources.lists import parse_sex
from forensic_spk.storage import arrays, files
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
    comparer = Comparer(open_matcher(plan, system), plan, store, halves=True)
    result = comparer.run(
        *([_specimen(case, one) for one in side] for side in (evidence, references))
    )

    with case.writing():
        system_file = case.store("data/{}.npz", system.pack())
        stored, bases = dict(system_file), []
        for scales in comparer.validator.made.values():
            stored |= (file := case.store("data/{}.npz", arrays.pack(None, scales.stored())))
            bases.append(replace(scales.basis, file=next(iter(file))))
        result = replace(result, bases=tuple(bases))
        stored |= (file := case.store("results/{}.json", files.to_json(result)))
        before = case.primary_run
        rests_on = (next(iter(system_file)), result.population.sha256)
        unchanged = plan == case.plan and (
            not before or (before[1].system_file, before[1].population_sha256) == rests_on
        )
        run = Run(
            result=next(iter(file)),
            plan=plan,
            system_file=next(iter(system_file)),
            population_sha256=result.population.sha256,
            primary=unchanged or bool(reason.strip()) or not case.has_lrs(),
            gave_lrs=any(one.log10_lr is not None for one in result.comparisons),
            reason=reason.strip(),
        )
        case.record("compare", run, stored, result.versions)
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
    first, *others = pmap(_loose_specimen, jobs, "Reading recordings", local=True)
    system = _installed_system(plan, train_data)
    plan = replace(plan, system=system.spec.name)
    result = Comparer(open_matcher(plan, system), plan).run(
        [replace(first, sex=parse_sex(sex))], others
    )
    Cache.shared().trim()
    return result


def _specimen(case: Case, exhibit: Exhibit) -> Specimen:
    case.checked(exhibit.path)
    examined = Examined(
        exhibit.id,
        exhibit.name,
        exhibit.sha256,
        exhibit.speaker,
        exhibit.selection,
        exhibit.description,
        exhibit.state,
    )
    return Specimen(examined, partial(load_exhibit, case, exhibit), exhibit.sex)


def _loose_specimen(job: tuple[str, Path, Selection, str]) -> Specimen:
    label, path, selection, speaker = job
    recording = load(path, selection=selection)
    examined = Examined(
        label, recording.name, files.file_sha256(path), speaker, selection, recording.description
    )
    return Specimen(examined, lambda: recording)


def _system_for(case: Case, plan: Plan, train_data: str | Path | None) -> System:
    """A case keeps its own copy of a system, which no later change of the installed one touches."""
    if plan.population != BUILTIN and not train_data:
        for _, run in reversed(case.runs):
            if run.plan.system == plan.system and run.primary:
                return System.load(case.checked(run.system_file))
    return _installed_system(plan, train_data)


def _installed_system(plan: Plan, train_data: str | Path | None) -> System:
    name = plan.system or ("classic" if plan.population == BUILTIN else default_system())
    return open_or_train(name, data=train_data)
