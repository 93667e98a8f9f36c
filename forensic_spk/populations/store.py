"""The register of named populations, and what a SOURCE argument stands for."""

from dataclasses import replace
from pathlib import Path

from forensic_spk.errors import SourceError
from forensic_spk.populations.population import Population
from forensic_spk.populations.source_files import File, hashed
from forensic_spk.populations.survey import survey
from forensic_spk.sources.lists import read_source
from forensic_spk.storage import arrays, home
from forensic_spk.storage.cache import Cache

FOLDER = "populations"
BUILTIN = "builtin"


def add_population(
    name: str, source: str | Path, *, each_file_is_a_session: bool = False
) -> Population:
    """Measure a SOURCE and register it. Its audio stays where it is."""
    path = home.named_file(FOLDER, name)
    if name.lower() == BUILTIN or path.exists():
        raise SourceError(f"A population named {name} exists. Choose another name, or remove it.")
    population = survey(Path(source), each_file_is_a_session)
    population = replace(population, roll=replace(population.roll, name=name))
    population.require_usable()
    arrays.save(path, *population.stored())
    Cache.shared().trim()
    return population


def remove_population(name: str) -> None:
    """Forget the name. The audio, and what cases have stored of it, stay."""
    if not (path := registered(name)):
        raise SourceError(f"No population is named {name}. See: fspk population list")
    path.unlink()


def registered(name: str | Path) -> Path | None:
    named = isinstance(name, str) and home.is_name(name)
    return path if named and (path := home.named_file(FOLDER, str(name))).is_file() else None


def open_population(source: str | Path, each_file_is_a_session: bool = False) -> Population:
    """A registered population, or any other SOURCE."""
    if path := registered(source):
        return Population.load(path)
    return survey(Path(source), each_file_is_a_session)


def hashed_files(source: str | Path) -> list[File]:
    """The files of a SOURCE, undecoded."""
    if path := registered(source):
        listed = [member.file.listed for member in Population.load(path).members]
    else:
        listed = read_source(Path(source))
    return hashed(listed)
