"""The register of named populations, and what a SOURCE argument stands for."""

from dataclasses import replace
from pathlib import Path

from forensic_spk.audio.recording import REVISION
from forensic_spk.errors import SourceError
from forensic_spk.populations.population import Population
from forensic_spk.populations.source_files import File, hashed, require_unchanged
from forensic_spk.populations.survey import measured_again, survey
from forensic_spk.populations.unusable import Unusable
from forensic_spk.sources.lists import read_source
from forensic_spk.storage import arrays, home
from forensic_spk.storage.cache import Cache

FOLDER = "populations"
BUILTIN = "builtin"


def add_population(
    name: str,
    source: str | Path,
    *,
    each_file_is_a_session: bool = False,
    skip_unusable: bool = False,
) -> Population:
    """Measure a SOURCE and register it. Its audio stays where it is."""
    path = home.named_file(FOLDER, name)
    if name.lower() == BUILTIN or path.exists():
        raise SourceError(f"A population named {name} exists. Choose another name, or remove it.")
    population = survey(Path(source), each_file_is_a_session, skip_unusable=skip_unusable)
    population = replace(population, name=name)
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


def open_population(
    source: str | Path, each_file_is_a_session: bool = False, *, skip_unusable: bool = False
) -> Population:
    """A registered population, or any other SOURCE, as this revision measures it."""
    if not (path := registered(source)):
        return survey(Path(source), each_file_is_a_session, skip_unusable=skip_unusable)
    population = _unchanged(path)
    # The register keeps the old measurements, for the release that made them. New ones are cached.
    return population if population.revision == REVISION else measured_again(population)


def hashed_files(source: str | Path) -> list[File | Unusable]:
    """The files of a SOURCE, undecoded."""
    if path := registered(source):
        return [member.file for member in _unchanged(path).members]
    return hashed(read_source(Path(source), missing_ok=True))


def _unchanged(path: Path) -> Population:
    population = Population.load(path)
    require_unchanged([member.file for member in population.members])
    return population
