"""The recordings to train on, each found usable before the long work starts."""

from dataclasses import dataclass
from pathlib import Path

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.decoding.decode import decode
from forensic_spk.audio.recording import Voice
from forensic_spk.errors import SourceError
from forensic_spk.populations.source_files import File, attempt_each
from forensic_spk.populations.store import hashed_files
from forensic_spk.populations.unusable import Unusable, sifted
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache


@dataclass(frozen=True)
class _Place:
    track: int
    channel: int
    duration_s: float


@dataclass(frozen=True)
class Checked:
    """A usable recording, and where the check found its speech."""

    file: File
    place: _Place
    spans: Array

    def voice(self) -> Voice:
        """It need only be decoded again."""
        path, selection = Path(self.file.listed.path), self.file.listed.selection
        if selection.ranges:
            return self.file.load().voice
        decoded = decode(path, path.name, self.place.track, selection.raw)
        return Voice(decoded.channels[self.place.channel - 1], self.spans)


@dataclass(frozen=True)
class Background:
    source: str
    recordings: list[Checked]
    speakers: tuple[str, ...]
    duration_s: float
    unusable: tuple[Unusable, ...]


def read_background(source: str | Path, skip_unusable: bool) -> Background:
    outcomes = attempt_each(_checked, hashed_files(source), "Checking recordings")
    (usable, unusable), name = sifted(outcomes, skip_unusable), Path(source).name
    if len(speakers := tuple(sorted({one.file.listed.speaker for one in usable}))) < 2:
        raise SourceError(f"{name} has one speaker. Training needs many: hundreds, if you can.")
    duration_s = sum(one.place.duration_s for one in usable)
    return Background(name, usable, speakers, duration_s, unusable)


def _checked(file: File) -> Checked:
    """Cached, so that a mended list or a resumed training decodes no good file for this again."""

    def make() -> tuple[_Place, Arrays]:
        one = file.load()
        return _Place(one.track, one.channel, one.format.duration_s), {"spans": one.voice.spans}

    place, stored = Cache.shared().fetch(files.digest("checked", file.key), _Place, make)
    return Checked(file, place, stored["spans"])
