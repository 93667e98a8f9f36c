"""A case folder. Its state is whatever its audit trail adds up to."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from forensic_spk.casework.records import (
    PARTICULARS,
    Exhibit,
    ExhibitChange,
    Issued,
    Note,
    Particulars,
    PlanChange,
    Role,
    Run,
)
from forensic_spk.comparison.plan import Plan
from forensic_spk.errors import CaseError
from forensic_spk.storage import files
from forensic_spk.storage.chain import Chain, Entry
from forensic_spk.storage.home import home

T = TypeVar("T")
LOG = "audit.jsonl"
STORED_PATH = re.compile(r"(exhibits|results|data|reports)/[a-z0-9][a-z0-9.-]{0,80}")
NOTHING: Mapping[str, str] = {}


class Case:
    """Reading needs no lock. Every change goes through `record`, inside `writing`."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).absolute()
        if not (self.folder / LOG).is_file():
            raise CaseError(f"There is no case in {folder}. Start one with: fspk case new DIR")
        self.chain = Chain(self.folder / LOG)
        self.particulars = Particulars()
        self.exhibits: dict[str, Exhibit] = {}
        self.notes: list[tuple[Entry, Note]] = []
        self.runs: list[tuple[Entry, Run]] = []
        self.reports: list[tuple[Entry, Issued]] = []
        self.plan = Plan()
        """The primary plan: what a plain `compare` follows, and what the report leads with."""
        self.stored: dict[str, str] = {}
        self.refresh()
        if not self.chain.entries:
            raise CaseError(f"The audit trail, {LOG}, is empty. Restore the case from a backup.")

    @classmethod
    def create(
        cls, folder: str | Path, title: str = "", examiner: str = "", *, synthetic: bool = False
    ) -> "Case":
        folder = Path(folder).absolute()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            what = "a case" if (folder / LOG).exists() else "in use"
            raise CaseError(f"{folder} is already {what}. Choose a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        chain = Chain(folder / f"{LOG}{files.PARTIAL}")
        chain.path.touch(0o600, exist_ok=False)
        details = {"title": title or folder.name, "examiner": examiner, "synthetic": synthetic}
        try:
            chain.append("case.new", details, NOTHING, NOTHING)
            chain.path.rename(folder / LOG)
        finally:
            chain.path.unlink(missing_ok=True)
        files.sync_folder(folder)
        # Only `case list` needs this, so a read-only home does not stop the case.
        with suppress(OSError):
            files.write(home() / "cases" / files.digest(os.fsencode(folder)), os.fsencode(folder))
        return cls(folder)

    @classmethod
    def find(cls, folder: Path | None = None) -> "Case":
        """`folder`, else FSPK_CASE, else the working folder or the nearest above that is a case."""
        return cls(require_case(folder))

    @property
    def synthetic(self) -> bool:
        """Whether the case was made by `fspk demo`, from generated voices."""
        return bool(self.details(self.chain.entries[0], dict)["synthetic"])

    @property
    def scratch(self) -> Path | None:
        """For temporary copies of audio, which belong inside the case. None if it is read-only."""
        return self.folder if os.access(self.folder, os.W_OK) else None

    @property
    def primary_run(self) -> tuple[Entry, Run] | None:
        """The latest run of the primary plan."""
        primary = (pair for pair in reversed(self.runs) if pair[1].primary)
        return next((pair for pair in primary if pair[1].plan == self.plan), None)

    def changed_since(self, entry: Entry) -> list[str]:
        """The exhibits that were added, selected anew or withdrawn after `entry`."""
        return [one.id for one in self.exhibits.values() if one.state > entry.number]

    def active(self, role: Role) -> list[Exhibit]:
        return [one for one in self.exhibits.values() if one.role == role and not one.withdrawn]

    def exhibit(self, name: str, role: Role | None = None) -> Exhibit:
        """The exhibit with this id or, if it is the only one, this file name."""
        pool = [one for one in self.exhibits.values() if role in (None, one.role)]
        found = [one for one in pool if one.id == name.upper()]
        found = found or [one for one in pool if one.name == name and not one.withdrawn]
        if len(found) > 1:
            ids = ", ".join(one.id for one in found)
            raise CaseError(f"Several exhibits are named {name}: {ids}. Give the id.")
        if not found:
            raise CaseError(f"No {role or 'exhibit'} {name} is in this case. See: fspk case show")
        return found[0]

    def set(self, **particulars: str) -> None:
        """Record the examiner's words for any fields of `Particulars`."""
        if unknown := [name for name in particulars if name not in PARTICULARS]:
            raise CaseError(
                f"A case has no field {unknown[0]!r}. It has: {', '.join(PARTICULARS)}."
            )
        with self.writing():
            self.record("case.set", {name: text.strip() for name, text in particulars.items()})

    def choose(self, plan: Plan, reason: str = "") -> None:
        """Make `plan` the primary one."""
        with self.writing():
            if plan != self.plan and self.has_lrs() and not reason.strip():
                raise CaseError(
                    "This case already has LRs from its primary system and population. "
                    "Changing them needs a --reason, which the report prints."
                )
            self.record("case.plan", PlanChange(plan, reason))

    def has_lrs(self) -> bool:
        return any(run.gave_lrs for _, run in self.runs)

    def note(self, text: str, exhibit: str = "", *, custody: bool = False) -> None:
        if not text.strip():
            raise CaseError("The note is empty.")
        with self.writing():
            about = self.exhibit(exhibit).id if exhibit else ""
            self.record("custody" if custody else "note", Note(text, about))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the case's lock, with the state brought up to date. Not to be nested."""
        from filelock import FileLock

        with FileLock(self.folder / ".lock", mode=0o600):
            self.refresh()
            yield

    def record(
        self,
        action: str,
        details: object,
        stored: Mapping[str, str] = NOTHING,
        versions: Mapping[str, str] = NOTHING,
    ) -> None:
        """Append an entry. The files it names, as `store` returned them, are already on disk."""
        self.chain.append(action, details, stored, versions)
        self.refresh()

    def store(self, path: str, content: bytes) -> dict[str, str]:
        """Write a read-only file, unless the trail names it already. ``{}`` becomes its hash."""
        content_hash = files.sha256(content)
        path = path.format(content_hash)
        if path not in self.stored:
            with self.storing(path) as file:
                file.write(content)
        return {path: content_hash}

    @contextmanager
    def storing(self, path: str) -> Iterator[IO[bytes]]:
        target = self.folder / path
        if target.exists():
            # Left by an action that was cut off before its entry. Windows needs it writable.
            target.chmod(stat.S_IWRITE | stat.S_IREAD)
        with files.replacing(target) as file:
            yield file
        target.chmod(stat.S_IREAD)

    def checked(self, path: str) -> Path:
        """A stored file, once its hash is found to be the one on the trail."""
        if problem := self.problem(path):
            raise CaseError(f"{problem} Restore it from a backup.")
        return self.folder / path

    def problem(self, path: str) -> str:
        """What is wrong with a stored file, or nothing."""
        if path not in self.stored:
            what = "is not on the audit trail"
        elif not (self.folder / path).is_file():
            what = "is missing"
        elif files.file_sha256(self.folder / path) != self.stored[path]:
            what = "has been changed: its SHA-256 is not the one on the audit trail"
        else:
            return ""
        names = ", ".join(f"{e.id}, {e.name}" for e in self.exhibits.values() if e.path == path)
        return f"{path} ({names}) {what}." if names else f"{path} {what}."

    def refresh(self) -> None:
        for entry in self.chain.refresh():
            self._apply(entry)

    def details(self, entry: Entry, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(entry.details, type=kind)
        except msgspec.DecodeError as error:
            raise CaseError(f"Line {entry.number} of {LOG} cannot be read: {error}.") from error

    def _apply(self, entry: Entry) -> None:
        for path, content_hash in entry.files.items():
            if (
                not STORED_PATH.fullmatch(path)
                or self.stored.setdefault(path, content_hash) != content_hash
            ):
                raise CaseError(f"Line {entry.number} of {LOG} names a file it may not: {path!r}.")
        match entry.action:
            case "case.new" | "case.set":
                words = {k: v for k, v in self.details(entry, dict).items() if k in PARTICULARS}
                self.particulars = replace(self.particulars, **words)
            case "case.plan":
                self.plan = self.details(entry, PlanChange).plan
            case "exhibit.add" | "exhibit.select" | "exhibit.withdraw":
                exhibit = self.details(entry, ExhibitChange).exhibit
                self.exhibits[exhibit.id] = exhibit
            case "note" | "custody":
                self.notes.append((entry, self.details(entry, Note)))
            case "compare":
                run = self.details(entry, Run)
                self.runs.append((entry, run))
                self.plan = run.plan if run.primary else self.plan
            case "report":
                self.reports.append((entry, self.details(entry, Issued)))


def locate() -> Path | None:
    """The case that a command means when it names none."""
    if chosen := os.environ.get("FSPK_CASE"):
        return Path(chosen)
    return next((f for f in (Path.cwd(), *Path.cwd().parents) if (f / LOG).is_file()), None)


def require_case(folder: Path | None) -> Path:
    if chosen := folder or locate():
        return chosen
    raise CaseError(
        "No case here. Give --case DIR, set FSPK_CASE, go into a case's folder, "
        "or start one with: fspk case new DIR"
    )


def known_cases(folder: Path | None = None) -> list[Path]:
    """The cases directly in `folder`; without one, those here and those made on this machine."""
    found = {log.parent for log in (folder or Path()).absolute().glob(f"*/{LOG}")}
    if folder is None:
        found |= {Path(os.fsdecode(link.read_bytes())) for link in home().glob("cases/[0-9a-f]*")}
    return sorted(case for case in found if (case / LOG).is_file())
