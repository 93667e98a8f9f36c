"""A comparison's plan, system and population, from the case's and the examiner's choices."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import get_args

from forensic_spk.casework.case import LISTING, Case
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.run import open_matcher
from forensic_spk.errors import CaseError, PluginError, SourceError
from forensic_spk.populations.fetch import PRACTICE, is_set_up
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.store import BUILTIN, FOLDER, registered
from forensic_spk.registry import Role, registry
from forensic_spk.storage import home
from forensic_spk.systems.store import default_system, open_system
from forensic_spk.systems.system import System
from forensic_spk.training.train import open_or_train

REMOVABLE = [field.name for field in fields(Plan) if field.name not in ("system", "population")]


def merged(plan: Plan, choices: Plan, unset: Sequence[str] = ()) -> Plan:
    """`plan` with whatever `choices` sets, and without the fields that `unset` names.

    A new population drops the old one's filters.
    """
    names = [name.lstrip("-").replace("-", "_") for name in unset]
    if unknown := [name for name in names if name not in REMOVABLE]:
        known = ", ".join(REMOVABLE).replace("_", "-")
        raise CaseError(f"{unknown[0]!r} cannot be unset. These can: {known}.")
    plan = replace(plan, **{name: getattr(Plan(), name) for name in names})
    population = choices.population
    if population.lower() == BUILTIN:
        population = BUILTIN
    elif population and not registered(population):
        if not Path(population).exists():
            raise SourceError(
                f"{population} is neither a registered population nor a file. {_ways_on()}"
            )
        population = str(Path(population).resolve())
    if population not in ("", plan.population):
        plan = Plan(system=plan.system, questioned_as=plan.questioned_as, known_as=plan.known_as)
    choices = replace(choices, population=population)
    return replace(
        plan, **{f.name: value for f in fields(Plan) if (value := getattr(choices, f.name))}
    )


def choose(case: Case, choices: Plan, reason: str = "", unset: Sequence[str] = ()) -> None:
    """Change the case's primary plan without comparing."""
    if choices.system:
        open_system(choices.system)
    case.choose(merged(case.plan, choices, unset), reason)


def settle(
    case: Case, choices: Plan, unset: Sequence[str] = (), train_data: str | Path | None = None
) -> tuple[Plan, Matcher]:
    """The plan of a run in the case, and its population under its system."""
    plan = merged(case.plan, choices, unset)
    source = population_source(case, plan)
    system = _system_for(case, plan, train_data, named=bool(choices.system))
    plan = replace(plan, system=plan.system or system.spec.name)
    return plan, open_matcher(replace(plan, population=source), system)


def quick_plan(choices: Plan) -> Plan:
    """After `fspk setup`, the practice population stands in for the built-in one."""
    builtin = choices.population or choices.system.lower() == "classic" or not is_set_up()
    return merged(Plan(population=BUILTIN if builtin else PRACTICE), choices)


def population_source(case: Case, plan: Plan) -> str:
    """Where the plan's population is found. An imported case may have brought its own."""
    imported = case.imported_plan and case.imported_plan.population == plan.population
    if imported and (listing := case.folder / LISTING).is_file():
        return str(listing)
    if not (name := plan.population):
        raise CaseError(f"An LR needs a population, and this case has none. {_ways_on()}")
    if not (name == BUILTIN or registered(name) or Path(name).exists()):
        raise CaseError(f"This case's population, {name}, is not on this machine. {_ways_on()}")
    return name


def _system_for(case: Case, plan: Plan, train_data: str | Path | None, *, named: bool) -> System:
    """The case's own copy, which no change of the installed system touches.

    A system that the examiner has `named` anew is the installed one, if there is one.
    """
    own = (run for _, run in reversed(case.runs) if run.primary and run.plan.system == plan.system)
    if plan.population == BUILTIN or train_data or not (run := next(own, None)):
        return installed_system(plan, train_data)
    if named:
        with suppress(PluginError):
            return installed_system(plan, None)
    system = System.load(case.checked(run.system_file))
    if stale := other_revisions(system):
        raise CaseError(
            f"This case's copy of {plan.system} needs {', '.join(stale)}. To move it to the "
            f"installed system, run: fspk compare --system {plan.system} --reason TEXT"
        )
    return system


def installed_system(plan: Plan, train_data: str | Path | None) -> System:
    name = plan.system or ("classic" if plan.population == BUILTIN else default_system())
    return open_or_train(name, data=train_data)


def other_revisions(system: System) -> list[str]:
    """The releases of the plugins that it was made with, where other revisions are installed."""
    methods = [(role, getattr(part, role)) for part in system.spec.parts for role in get_args(Role)]
    installed = {key: plugin.descriptor.revision for key, plugin in registry().plugins.items()}
    return sorted(
        {
            f"{spec.package} {spec.version}"
            for role, spec in methods
            if installed.get((role, spec.name), spec.revision) != spec.revision
        }
    )


def _ways_on() -> str:
    names = ", ".join(home.names(FOLDER)) or "none yet"
    return (
        "The ways on:\n"
        f"  fspk compare --population NAME      a registered one ({names})\n"
        "  fspk population add NAME SOURCE     register your own recordings\n"
        "  fspk population fetch librispeech   download read English speech, to practise on\n"
        "  fspk compare --population builtin   an investigative result only"
    )
