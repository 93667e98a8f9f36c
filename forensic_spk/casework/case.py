"""A case folder. Its state is whatever its audit trail adds up to."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from forensic_spk.casework.locations import LOG, remember, require_case, require_unused
from forensic_spk.casework.records import (
    PARTICULARS,
    PERSONAL,
    PROPOSITIONS,
    REQUIRED,
    Approval,
    Exhibit,
    ExhibitChange,
    Group,
    Issued,
    Note,
    Particulars,
    PlanChange,
    Question,
    QuickLook,
    Renaming,
    Role,
    Run,
)
from forensic_spk.comparison.plan import Plan
from forensic_spk.errors import CaseError
from forensic_spk.remarks import Remark, remark
from forensic_spk.storage import files
from forensic_spk.storage.chain import Chain, Entry, user

T = TypeVar("T")
LISTING = "population/recordings.csv"
FOLDERS = ("exhibits", "results", "data", "reports")
STORED_PATH = re.compile(rf"({'|'.join(FOLDERS)})/[a-z0-9][a-z0-9.-]{{0,80}}")
NOTHING: Mapping[str, str] = {}
NAMED = 8
PASSIVE = ("approve", "bench", "case.import", "export", "report", "review")
"""Actions that change nothing that a report says of the case."""


class Case:
    """Reading needs no lock. Every change goes through `record`, inside `writing`."""

    def __init__(self, folder: str | Path, *, until: int | None = None) -> None:
        """With `until`, the case as it stood when its trail had that many entries."""
        self._until = until
        self.folder = Path(folder).absolute()
        if not (self.folder / LOG).is_file():
            raise CaseError(f"There is no case in {folder}. Start one with: fspk case new DIR")
        self.chain = Chain(self.folder / LOG)
        self.particulars = Particulars()
        self.written: dict[str, Entry] = {}
        """The entry that last set each of the particulars."""
        self.exhibits: dict[str, Exhibit] = {}
        self.groups: dict[str, Group] = {}
        self.questions: dict[str, Question] = {}
        self.notes: list[tuple[Entry, Note]] = []
        """Notes and custody events. Bench notes are on the trail only."""
        self.approvals: list[tuple[Entry, Approval]] = []
        self.quick_looks: list[tuple[Entry, QuickLook]] = []
        self.runs: list[tuple[Entry, Run]] = []
        self.reports: list[tuple[Entry, Issued]] = []
        self.plan = Plan()
        """The primary plan: what a plain `compare` follows, and what the report leads with."""
        self.imported_plan: Plan | None = None
        """The primary plan of the bundle that the case came from, if it did."""
        self.stored: dict[str, str] = {}
        self.refresh()
        if not self.chain.entries:
            raise CaseError(f"The audit trail, {LOG}, is empty. Restore the case from a backup.")

    @classmethod
    def create(
        cls, folder: str | Path, title: str = "", examiner: str = "", *, synthetic: bool = False
    ) -> "Case":
        folder = Path(folder).absolute()
        require_unused(folder)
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
        remember(folder)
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
    def writable(self) -> bool:
        return all(os.access(path, os.W_OK) for path in (self.folder, self.chain.path))

    @property
    def scratch(self) -> Path | None:
        """For temporary copies of audio, which belong inside the case. None if it is read-only."""
        return self.folder if self.writable else None

    @property
    def primary_run(self) -> tuple[Entry, Run] | None:
        """The latest run of the primary plan."""
        primary = (pair for pair in reversed(self.runs) if pair[1].primary)
        return next((pair for pair in primary if pair[1].plan == self.plan), None)

    @property
    def approval(self) -> tuple[Entry, Approval] | None:
        """The latest approval, unless the case has changed since."""
        return next((p for p in self.approvals[-1:] if not self.changes_after(p[0].number)), None)

    @property
    def open_questions(self) -> list[Question]:
        return [one for one in self.questions.values() if not one.withdrawn]

    def run_behind(self, issued: Issued) -> int:
        """The number, from 1, of the run that a report led with."""
        earlier = ((n, e, run) for n, (e, run) in enumerate(self.runs, 1) if run.primary)
        return issued.run or max(n for n, entry, _ in earlier if entry.number <= issued.entries)

    def changes_after(self, entries: int) -> list[Entry]:
        """What has changed the case since its trail had that many entries."""
        return [entry for entry in self.chain.entries[entries:] if entry.action not in PASSIVE]

    def missing(self) -> list[str]:
        """The particulars without which a report stays a draft. Questions bring propositions."""
        given = PROPOSITIONS if self.open_questions else ()
        return [one for one in REQUIRED if one not in given and not getattr(self.particulars, one)]

    def changed_since(self, entry: Entry) -> list[str]:
        """The exhibits that were added, changed or withdrawn after the run in `entry` began."""
        began = self.details(entry, Run).entries or entry.number
        return [one.id for one in self.exhibits.values() if one.state > began]

    def obstacles(self, entry: Entry, run: Run) -> list[Remark]:
        """Why a final report cannot rest on this run. A new comparison removes them all."""
        found = []
        if changed := self.changed_since(entry):
            names = ", ".join(changed[:NAMED]) + "…" * (len(changed) > NAMED)
            found.append(
                remark("exhibits-changed", "{ids} changed after the comparison began.", ids=names)
            )
        later = self.chain.entries[run.entries or entry.number :]
        if any(one.action.startswith(("question.", "group.")) for one in later):
            found.append(
                remark(
                    "questions-changed", "Questions or groups changed after the comparison began."
                )
            )
        if entry.format == 1:
            found.append(
                remark(
                    "no-fit-test",
                    "The comparison was made by fspk {release}, which did not test whether the "
                    "recordings are like the population's. Its LRs may be far too high.",
                    release=entry.versions["fspk"],
                )
            )
        return found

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

    def speaker(self, name: str) -> str:
        """A known speaker's name, as the case spells it."""
        known = {name_key(one.speaker): one.speaker for one in self.active("reference")}
        if name_key(name) not in known:
            names = ", ".join(known.values()) or "none yet"
            raise CaseError(f"This case has no reference of {name}. Its speakers: {names}.")
        return known[name_key(name)]

    def set(self, **particulars: str) -> list[str]:
        """Record the examiner's words for any fields of `Particulars`.

        A change of examiner empties the last one's personal fields. Their names are returned.
        """
        if unknown := [name for name in particulars if name not in PARTICULARS]:
            raise CaseError(
                f"A case has no field {unknown[0]!r}. It has: {', '.join(PARTICULARS)}."
            )
        words = {name: text.strip() for name, text in particulars.items()}
        with self.writing():
            last = self.particulars.examiner
            handed_over = last and name_key(words.get("examiner", last)) != name_key(last)
            emptied = [
                name
                for name in PERSONAL
                if handed_over and name not in words and getattr(self.particulars, name)
            ]
            self.record("case.set", words | dict.fromkeys(emptied, ""))
        return emptied

    def approve(self, by: str = "", note: str = "") -> Approval:
        """Record a second examiner's check of the case as it stands.

        Without `by`, that is FSPK_USER, else the case's reviewer, else the login.
        """
        with self.writing():
            by = by.strip() or user(self.particulars.reviewer)
            if name_key(by) == name_key(self.particulars.examiner):
                raise CaseError(
                    f"{by} is this case's examiner. A second examiner approves it: "
                    "fspk case approve --by NAME"
                )
            approval = Approval(by, self.chain.head, note.strip())
            self.record("approve", approval)
        return approval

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

    def note(
        self, text: str, exhibit: str = "", *, custody: bool = False, bench: bool = False
    ) -> None:
        """A bench note stays on the trail, and so in a bundle, but out of the report."""
        if not text.strip():
            raise CaseError("The note is empty.")
        with self.writing():
            about = self.exhibit(exhibit).id if exhibit else ""
            self.record("bench" if bench else "custody" if custody else "note", Note(text, about))

    def require_writable(self) -> None:
        if not self.writable:
            raise CaseError(
                f"The case in {self.folder} is read-only, so nothing can be put on its audit "
                "trail. To work on a copy, use fspk case export and fspk case import."
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the case's lock, with the state brought up to date. Not to be nested."""
        from filelock import FileLock

        self.require_writable()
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

    def strays(self) -> list[str]:
        """The files among the stored ones that the trail does not name."""
        found = (
            f"{name}/{path.name}" for name in FOLDERS for path in self.folder.glob(f"{name}/*")
        )
        return sorted(set(found) - set(self.stored))

    def refresh(self) -> None:
        for entry in self.chain.refresh():
            if self._until is None or entry.number <= self._until:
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
                self.written |= dict.fromkeys(words, entry)
            case "case.import":
                self.imported_plan = self.plan
            case "case.plan":
                self.plan = self.details(entry, PlanChange).plan
            case action if action.startswith("exhibit."):
                exhibit = self.details(entry, ExhibitChange).exhibit
                self.exhibits[exhibit.id] = exhibit
            case "speaker.rename":
                self._rename(self.details(entry, Renaming), entry.number)
            case "group.set" | "group.withdraw":
                group = self.details(entry, Group)
                self.groups[group.id] = group
            case "question.add" | "question.withdraw":
                question = self.details(entry, Question)
                self.questions[question.id] = question
            case "approve":
                self.approvals.append((entry, self.details(entry, Approval)))
            case "quick-look":
                self.quick_looks.append((entry, self.details(entry, QuickLook)))
            case "note" | "custody":
                self.notes.append((entry, self.details(entry, Note)))
            case "compare":
                run = self.details(entry, Run)
                self.runs.append((entry, run))
                self.plan = run.plan if run.primary else self.plan
            case "report":
                self.reports.append((entry, self.details(entry, Issued)))

    def _rename(self, names: Renaming, state: int) -> None:
        for exhibit in self.active("reference"):
            if exhibit.speaker == names.old:
                self.exhibits[exhibit.id] = replace(exhibit, speaker=names.new, state=state)
        for question in self.open_questions:
            if question.speaker == names.old:
                self.questions[question.id] = replace(question, speaker=names.new)


def name_key(name: str) -> str:
    """The same for two spellings that differ only in case, spacing or Unicode form."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def required(reason: str) -> str:
    if not reason.strip():
        raise CaseError("Give a --reason. It goes on the audit trail.")
    return reason.strip()
