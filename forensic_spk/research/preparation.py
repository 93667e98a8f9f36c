"""Doing a population's share of casework ahead of any case."""

from dataclasses import dataclass
from pathlib import Path

from forensic_spk.audio.conditions import Cell
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.run import open_matcher
from forensic_spk.errors import SourceError
from forensic_spk.populations.matching import prepare_usual
from forensic_spk.populations.store import BUILTIN
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.store import open_system


@dataclass(frozen=True)
class Preparation:
    population: str
    system: str
    cells: tuple[Cell, ...]


def prepare_population(
    source: str | Path, system: str = "", *, each_file_is_a_session: bool = False
) -> Preparation:
    """Cache the population in the usual conditions. After an interruption, it resumes."""
    if source == BUILTIN:
        raise SourceError("The built-in population is shipped prepared.")
    plan = Plan(population=str(source), each_file_is_a_session=each_file_is_a_session)
    matcher = open_matcher(plan, open_system(system))
    cells = prepare_usual(matcher)
    Cache.shared().trim()
    return Preparation(matcher.population.name, matcher.system.spec.name, tuple(cells))
