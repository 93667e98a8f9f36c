"""Settling the plan of a comparison from the case's own and the examiner's choices."""

from dataclasses import fields, replace
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.comparison.plan import Plan
from forensic_spk.errors import SourceError
from forensic_spk.populations.store import BUILTIN, FOLDER, registered
from forensic_spk.storage import home
from forensic_spk.systems.store import open_system


def merged(plan: Plan, choices: Plan) -> Plan:
    """`plan` with whatever `choices` sets. A new population drops the old one's filters."""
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


def choose(case: Case, choices: Plan, reason: str = "") -> None:
    """Change the case's primary plan without comparing."""
    if choices.system:
        open_system(choices.system)
    case.choose(merged(case.plan, choices), reason)


def ways_on() -> str:
    names = ", ".join(home.names(FOLDER)) or "none yet"
    return (
        "The ways on:\n"
        f"  fspk compare --population NAME      a registered one ({names})\n"
        "  fspk population add NAME SOURCE     register your own recordings\n"
        "  fspk population fetch librispeech   download read English speech\n"
        "  fspk compare --population builtin   an investigative result only"
    )
