"""A listed recording, known by its hash, and the excerpt of it that trials use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from forensic_spk.api import Arrays, Speech
from forensic_spk.audio.channels import choose, load
from forensic_spk.audio.facts import Selection
from forensic_spk.audio.recording import REVISION, Recording, Voice, read_channels
from forensic_spk.errors import AudioError, SourceError
from forensic_spk.parallel import pmap
from forensic_spk.populations.unusable import Unusable
from forensic_spk.sources.lists import Listed
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache

R = TypeVar("R")
EXCERPT_S = 60.0


@dataclass(frozen=True)
class File:
    listed: Listed
    sha256: str
    size: int

    @property
    def key(self) -> str:
        """What anything derived from it depends on."""
        return files.digest(self.sha256, self.listed.selection, REVISION)

    def load(self) -> Recording:
        path, selection = Path(self.listed.path), self.listed.selection
        if not selection.ranges:
            return load(path, selection=selection)
        channels = _channels(path, self.sha256, replace(selection, ranges=()))
        return choose([one.within(selection.ranges) for one in channels], selection)

    def is_unchanged(self) -> bool:
        path = Path(self.listed.path)
        return path.is_file() and files.file_sha256(path) == self.sha256

    def unchanged(self) -> Path:
        """Its path, once the file is found to be as it was when it was hashed."""
        if not self.is_unchanged():
            raise _changed([self])
        return Path(self.listed.path)

    def keep_excerpt(self, recording: Recording) -> None:
        """Spare `voice` the decoding."""
        self._excerpt(lambda: recording)

    def voice(self) -> Voice:
        """Its first minute of speech, with enough of each pause to show the noise."""

        def read() -> Recording:
            self.unchanged()
            return self.load()

        rate_hz, stored = self._excerpt(read)
        return Voice.of(Speech(stored["samples"].astype(np.float32), rate_hz, stored["spans"]))

    def _excerpt(self, read: Callable[[], Recording]) -> tuple[int, Arrays]:
        def make() -> tuple[int, Arrays]:
            voice = read().voice.portion(0, EXCERPT_S)
            speech = voice.speech(voice.signal.rate_hz, pause_s=0.3)
            samples = speech.samples.astype(np.float16)
            return speech.rate_hz, {"samples": samples, "spans": speech.spans}

        return Cache.shared().fetch(files.digest("excerpt", self.key), int, make)


def hashed(listed: Sequence[Listed]) -> list[File | Unusable]:
    paths = list(dict.fromkeys(one.path for one in listed))
    hashes = dict(zip(paths, pmap(_hash, paths, "Hashing files", local=True), strict=True))
    return [
        Unusable(one.origin, f"{one.path} cannot be read: {found.strerror}.")
        if isinstance(found := hashes[one.path], OSError)
        else File(one, *found)
        for one in listed
    ]


def attempt_each(
    function: Callable[[File], R], found: Sequence[File | Unusable], label: str
) -> list[R | Unusable]:
    """`function` of each file, or why its audio cannot be used. No file stops another."""
    return list(pmap(partial(_attempt, function), found, label))


def require_unchanged(found: Sequence[File]) -> None:
    """Hash the files again, unless they passed when they last had these sizes and times."""
    distinct = list({one.listed.path: one for one in found}.values())

    def check() -> tuple[None, Arrays]:
        same = pmap(File.is_unchanged, distinct, "Hashing files", local=True)
        if changed := [one for one, passed in zip(distinct, same, strict=True) if not passed]:
            raise _changed(changed)
        return None, {}

    stamps = [(one.sha256, _stamp(Path(one.listed.path))) for one in distinct]
    Cache.shared().fetch(files.digest("unchanged", stamps), type(None), check)


@lru_cache(4)
def _channels(path: Path, _sha256: str, selection: Selection) -> list[Recording]:
    """Kept for the next rows, which are often more stretches of the same long file."""
    return read_channels(path, path.name, selection)


def _attempt(function: Callable[[File], R], file: File | Unusable) -> R | Unusable:
    if isinstance(file, Unusable):
        return file
    try:
        return function(file)
    except AudioError as error:
        reason = str(error).replace("Choose one with", "Add a channel column, in place of")
        return Unusable(file.listed.origin, reason)


def _hash(path: str) -> tuple[str, int] | OSError:
    try:
        return files.file_sha256(Path(path)), Path(path).stat().st_size
    except OSError as error:
        return error


def _stamp(path: Path) -> tuple[int, ...]:
    """With the time of the last change of status, which no copying tool can set back."""
    if not path.is_file():
        return ()
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _changed(found: Sequence[File]) -> SourceError:
    paths = "".join(f"  {one.listed.path}\n" for one in found)
    return SourceError(
        f"These files have been changed or moved since their population was added:\n{paths}"
        "Put them back, or remove the population and add it again."
    )
