"""An append-only log in which each entry holds the hash of the one before.

A line is ``{"hash":"<SHA-256 of the entry's bytes>","entry":{...}}``. The hash covers bytes and
not meaning, so that any change shows and `sha256sum` can check it.
"""

import getpass
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from forensic_spk.errors import CaseError
from forensic_spk.storage.files import Versioned, sha256
from forensic_spk.version import __version__

FORMAT = 2
"""Of new entries. Older ones stay as they are, so one trail may hold several formats."""
START = "0" * 64
_OPEN, _MIDDLE = b'{"hash":"', b'","entry":'
_BODY = len(_OPEN) + 64 + len(_MIDDLE)


@dataclass(frozen=True, slots=True)
class Entry:
    format: int
    number: int
    time: str
    who: str
    action: str
    details: msgspec.Raw
    files: dict[str, str]
    """The SHA-256 of each file that the action stored, by its path in the case."""
    versions: dict[str, str]
    previous: str


_decode = msgspec.json.Decoder(Entry).decode
_format = msgspec.json.Decoder(Versioned).decode


class Chain:
    """The entries read so far. Writers must hold a lock around `refresh` and `append`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[Entry] = []
        self.head = START
        self._end = 0

    def hash_of(self, number: int) -> str:
        """The head hash when entry `number` (from 1) was the last."""
        return self.head if number == len(self.entries) else self.entries[number].previous

    def content(self) -> bytes:
        """The bytes of the entries read so far, whatever a writer has added since."""
        with self.path.open("rb") as file:
            return file.read(self._end) + b"\n"

    def refresh(self) -> list[Entry]:
        """Read and check the entries added since the last call."""
        with self.path.open("rb") as file:
            # Start on the last entry's newline, which a crash may have kept from being written.
            file.seek(self._end)
            content = file.read()
        known = len(self.entries)
        if known and content[:1] not in (b"", b"\n"):
            raise self._broken("has been changed")
        *lines, tail = content[bool(known) :].split(b"\n")
        # A last line that stops short is a write that a crash cut off, never acknowledged.
        if _holds_a_whole_value(tail):
            lines.append(tail)
        for line in lines:
            self._take(line)
        return self.entries[known:]

    def append(
        self, action: str, details: object, files: Mapping[str, str], versions: Mapping[str, str]
    ) -> None:
        """Write and sync one entry. `refresh` then reads it."""
        entry = Entry(
            format=FORMAT,
            number=len(self.entries) + 1,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            who=user(),
            action=action,
            details=msgspec.Raw(msgspec.json.encode(details)),
            files=dict(files),
            versions={"fspk": __version__, **versions},
            previous=self.head,
        )
        body = msgspec.json.encode(entry)
        with self.path.open("r+b", buffering=0) as file:
            file.seek(self._end)
            separator = b"\n" * bool(self.entries)
            kept = self._end + (file.read(len(separator)) == b"\n")
            file.truncate(kept)
            file.seek(self._end)
            try:
                rest = separator + _OPEN + sha256(body).encode() + _MIDDLE + body + b"}\n"
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(kept)
                raise

    def _take(self, line: bytes) -> None:
        body = line[_BODY:-1]
        stated = sha256(body)
        if line != b"%b%b%b%b}" % (_OPEN, stated.encode(), _MIDDLE, body):
            raise self._broken("has been changed")
        try:
            if _format(body).format > FORMAT:
                raise CaseError(
                    f"Line {len(self.entries) + 1} of {self.path.name} was written by a later "
                    "fspk. Upgrade to read it."
                )
            entry = _decode(body)
        except msgspec.DecodeError as error:
            raise self._broken(f"cannot be read ({error})") from error
        if entry.previous != self.head or entry.number != len(self.entries) + 1:
            raise self._broken("does not follow the one before: entries were removed or moved")
        self._end += len(line) + bool(self.entries)
        self.entries.append(entry)
        self.head = stated

    def _broken(self, what: str) -> CaseError:
        return CaseError(
            f"The audit trail is broken: line {len(self.entries) + 1} of {self.path.name} {what}. "
            "Restore the case from a backup."
        )


def _holds_a_whole_value(text: bytes) -> bool:
    try:
        json.JSONDecoder().raw_decode(text.decode("latin-1"))
    except (ValueError, RecursionError):
        return False
    return True


def user(otherwise: str = "") -> str:
    """Who is at work: FSPK_USER, else `otherwise`, else the login."""
    return os.environ.get("FSPK_USER") or otherwise or _login()


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown user"
