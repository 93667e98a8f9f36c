"""Arrays that can be computed again, stored under a hash of everything they depend on."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from forensic_spk.api import Arrays
from forensic_spk.errors import FspkError
from forensic_spk.storage import arrays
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
        return self.folder / f"{key}.npz"

    def get(self, key: str, kind: type[T]) -> tuple[T, Arrays] | None:
        try:
            os.utime(self.path(key))
            return arrays.load(self.path(key), kind)
        except (OSError, FspkError):
            return None

    def put(self, key: str, header: object, content: Arrays) -> None:
        arrays.save(self.path(key), header, content, durable=False)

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

    @contextmanager
    def workspace(self, key: str) -> Iterator[Path]:
        """A folder for one long job. After an interruption it stays, as an entry like any other."""
        from filelock import FileLock, Timeout

        (folder := self.folder / key).mkdir(mode=0o700, parents=True, exist_ok=True)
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
        with suppress(FspkError), self.workspace(name):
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


def limit_gb() -> float:
    try:
        return float(os.environ.get("FSPK_CACHE_GB", DEFAULT_LIMIT_GB))
    except ValueError as error:
        raise FspkError("FSPK_CACHE_GB must be a number of gigabytes, such as 20.") from error
