"""Arrays that can be computed again, stored under a hash of everything they depend on.

Callers name the content, settings and revisions. The libraries' versions are added here.
"""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from forensic_spk.api import Arrays
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.storage import arrays, files
from forensic_spk.storage.home import home

T = TypeVar("T")
DEFAULT_LIMIT_GB = 20.0


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def shared(cls) -> "Cache":
        """The cache for populations and training data. Nothing of an exhibit goes here."""
        return cls(home() / "cache")

    def path(self, key: str) -> Path:
        return self.folder / f"{_versioned(key)}.npz"

    def get(self, key: str, kind: type[T]) -> tuple[T, Arrays] | None:
        """None also where the entry is damaged, or is not the one that was stored for `key`."""
        path = self.path(key)
        with suppress(OSError):
            os.utime(path)
        with suppress(OSError, FspkError, msgspec.DecodeError):
            (seal, header), content = arrays.load(path, tuple[str, msgspec.Raw])
            if seal == _seal(path, bytes(header), content):
                return msgspec.json.decode(header, type=kind), content
        return None

    def put(self, key: str, header: object, content: Arrays) -> None:
        path, encoded = self.path(key), msgspec.json.encode(header)
        sealed = (_seal(path, encoded, content), msgspec.Raw(encoded))
        arrays.save(path, sealed, content, durable=False)

    def fetch(
        self, key: str, kind: type[T], make: Callable[[], tuple[T, Arrays]]
    ) -> tuple[T, Arrays]:
        """The stored value, or else `make()`, which is then stored."""
        if (value := self.get(key, kind)) is None:
            value = make()
            # A full or read-only disk costs only time.
            with suppress(OSError):
                self.put(key, *value)
        return value

    def workspace(self, key: str) -> AbstractContextManager[Path]:
        """A folder for one long job. After an interruption it stays, as an entry like any other."""
        return self._holding(_versioned(key))

    @contextmanager
    def _holding(self, name: str) -> Iterator[Path]:
        from filelock import FileLock, Timeout

        (folder := self.folder / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise FspkError("The same job is already running. Wait for it to end.") from None
        with lock:
            yield folder
        shutil.rmtree(folder)

    def size(self) -> int:
        return sum(size for _, size, _ in self._entries())

    def trim(self) -> None:
        """Drop the entries longest unused until the rest fit in the limit."""
        spare, mark = limit_gb() * 1e9, self.folder / ".trimmed"
        with suppress(OSError):
            # Listing a large cache is slow, and needless while nothing has been added to it.
            if (
                mark.stat().st_mtime > self.folder.stat().st_mtime
                and float(mark.read_text() or 0) == spare
            ):
                return
        with suppress(OSError):
            mark.write_text(str(spare))
        for _, size, name in sorted(self._entries(), reverse=True):
            if (spare := spare - size) < 0:
                self._drop(name)

    def clear(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def _drop(self, name: str) -> None:
        if not (self.folder / name).is_dir():
            (self.folder / name).unlink(missing_ok=True)
            return
        # Leaving a workspace removes it. One that is in use cannot be entered, and stays.
        with suppress(FspkError), self._holding(name):
            pass

    def _entries(self) -> list[tuple[float, int, str]]:
        """The time of last use, size and name of each."""
        found = []
        for entry in os.scandir(self.folder) if self.folder.exists() else ():
            with suppress(FileNotFoundError):
                if entry.name != ".trimmed":
                    inside = [p.stat() for p in Path(entry).rglob("*")] if entry.is_dir() else []
                    size = sum(one.st_size for one in inside or [entry.stat()])
                    found.append((entry.stat().st_mtime, size, entry.name))
        return found


def _versioned(key: str) -> str:
    return files.digest(key, software_versions())


def _seal(path: Path, header: bytes, content: Arrays) -> str:
    """Ties an entry's content to its name."""
    sums = {
        name: (array.dtype.str, array.shape, zlib.crc32(array.reshape(-1).view(np.uint8).data))
        for name, array in ((name, np.ascontiguousarray(one)) for name, one in content.items())
    }
    return files.digest(path.name, header, sums)


def limit_gb() -> float:
    try:
        return float(os.environ.get("FSPK_CACHE_GB", DEFAULT_LIMIT_GB))
    except ValueError as error:
        raise FspkError("FSPK_CACHE_GB must be a number of gigabytes, such as 20.") from error
