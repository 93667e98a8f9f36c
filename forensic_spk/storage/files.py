"""Hashing files, and writing them so that a crash leaves the old content or the new."""

import hashlib
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

import msgspec

from forensic_spk.errors import FspkError

PARTIAL = ".partial"
ENDINGS = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]


@dataclass(frozen=True)
class Versioned:
    """What is read first of a stored record, since the rest of a later format may not parse."""

    format: int


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return stream_sha256(file)


def stream_sha256(file: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


def digest(*values: object) -> str:
    """A hash of plain data and dataclasses."""
    return sha256(msgspec.json.encode(values, order="deterministic"))


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


@contextmanager
def cleaning_up() -> Iterator[None]:
    """Inside, SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so temporary files are removed.

    Python lets only the main thread handle signals. A handler that a program has set is kept.
    """
    main = threading.current_thread() is threading.main_thread()
    taken = [one for one in ENDINGS if main and signal.getsignal(one) is signal.SIG_DFL]

    def end(number: int, _frame: object) -> None:
        # A closing terminal sends a second signal, which must not cut the clean-up short.
        for one in taken:
            signal.signal(one, signal.SIG_IGN)
        raise SystemExit(128 + number)

    try:
        for one in taken:
            signal.signal(one, end)
        yield
    finally:
        for one in taken:
            signal.signal(one, signal.SIG_DFL)


@contextmanager
def temporary_folder(inside: Path | None = None) -> Iterator[Path]:
    """A private folder, removed also when the process is told to end."""
    with cleaning_up(), tempfile.TemporaryDirectory(PARTIAL, ".fspk-", inside) as name:
        yield Path(name)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A file, readable by its owner only, that takes the place of `path` if all goes well."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with cleaning_up():
        descriptor, name = tempfile.mkstemp(PARTIAL, ".", path.parent)
        try:
            with os.fdopen(descriptor, "w+b") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def require_new(*paths: Path | None) -> None:
    """Refuse to overwrite. An empty folder counts as new."""
    for path in paths:
        if path and path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise FspkError(f"{path} exists, and fspk overwrites nothing. Choose another name.")


def write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def sync(path: Path) -> None:
    """Make a file's content last."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the names in a folder last. Windows cannot open a folder, and journals them itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
