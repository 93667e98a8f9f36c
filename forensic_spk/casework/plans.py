"""Settling the plan of a comparison from the case's own and the examiner's choices."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.comparison.plan import Plan
from forensic_spk.errors import CaseError, SourceError
from forensic_spk.populations.store import BUILTIN, FOLDER, registered
from forensic_spk.storage import home
from forensic_spk.systems.store import open_system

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
                f"{population} is neither a registered population nor a file. {ways_on()}"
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


def ways_on() -> str:
    names = ", ".join(home.names(FOLDER)) or "none yet"
    return (
        "The ways on:\n"
        f"  fspk compare --population NAME      a registered one ({names})\n"
        "  fspk population add NAME SOURCE     register your own recordings\n"
        "  fspk population fetch librispeech   download read English speech\n"
        "  fspk compare --population builtin   an investigative result only"
    )
