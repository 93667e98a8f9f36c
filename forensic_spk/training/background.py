"""The recordings to train on, each found usable before the long work starts."""

from dataclasses import dataclass
from pathlib import Path

from forensic_spk.errors import SourceError
from forensic_spk.populations.source_files import File, attempt_each
from forensic_spk.populations.store import hashed_files
from forensic_spk.populations.unusable import Unusable, sifted
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache


@dataclass(frozen=True)
class Background:
    source: str
    files: list[File]
    speakers: tuple[str, ...]
    duration_s: float
    unusable: tuple[Unusable, ...]


def read_background(source: str | Path, skip_unusable: bool) -> Background:
    outcomes = attempt_each(_timed, hashed_files(source), "Checking recordings")
    usable, unusable = sifted(outcomes, skip_unusable)
    name, found = Path(source).name, [file for file, _ in usable]
    if len(speakers := tuple(sorted({one.listed.speaker for one in found}))) < 2:
        raise SourceError(f"{name} has one speaker. Training needs many: hundreds, if you can.")
    return Background(name, found, speakers, sum(seconds for _, seconds in usable), unusable)


def _timed(file: File) -> tuple[File, float]:
    """Cached, so that a mended list or a resumed training decodes no good file for this again."""
    key = files.digest("duration", file.key)
    return file, Cache.shared().fetch(key, float, lambda: (file.load().format.duration_s, {}))[0]
