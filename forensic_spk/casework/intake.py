"""Taking exhibits into a case, changing what is selected of them, and withdrawing them."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Description, Selection
from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Exhibit, ExhibitChange, Note, Role
from forensic_spk.errors import AudioError, CaseError, FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import pmap
from forensic_spk.sources.folders import display_name, expand
from forensic_spk.sources.lists import parse_sex
from forensic_spk.storage import files


@dataclass(frozen=True)
class Intake:
    added: list[Exhibit] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """A message for each file that was not added."""


def add_evidence(
    case: Case,
    paths: Sequence[str | Path],
    selection: Selection = WHOLE,
    *,
    sex: str = "",
    custody: str = "",
) -> Intake:
    """Add questioned recordings, from files or folders. A bad file does not stop the rest."""
    return _add(case, "evidence", "", paths, selection, parse_sex(sex), custody)


def add_references(
    case: Case,
    speaker: str,
    paths: Sequence[str | Path],
    selection: Selection = WHOLE,
    *,
    sex: str = "",
    custody: str = "",
) -> Intake:
    """Add recordings of a known speaker, as `add_evidence` does."""
    if not (speaker := " ".join(speaker.split())):
        raise CaseError("A reference needs the name of its speaker.")
    return _add(case, "reference", speaker, paths, selection, parse_sex(sex), custody)


def select(
    case: Case, name: str, selection: Selection, reason: str, *, sex: str | None = None
) -> Exhibit:
    """Change which audio of an exhibit is analysed. Results on the old selection are superseded."""
    exhibit = _changeable(case, name, reason)
    description = load(
        case.checked(exhibit.path), exhibit.name, selection, case.scratch
    ).description
    sex = exhibit.sex if sex is None else parse_sex(sex)
    with case.writing():
        changed = replace(
            _changeable(case, exhibit.id, reason),
            selection=selection,
            description=description,
            sex=sex,
        )
        return _record(case, "exhibit.select", changed, reason, {})


def withdraw(case: Case, name: str, reason: str) -> Exhibit:
    """Retire an exhibit. Its file and its history stay."""
    with case.writing():
        exhibit = replace(_changeable(case, name, reason), withdrawn=reason.strip())
        return _record(case, "exhibit.withdraw", exhibit, reason, {})


def _changeable(case: Case, name: str, reason: str) -> Exhibit:
    exhibit = case.exhibit(name)
    if exhibit.withdrawn:
        raise CaseError(f"{exhibit.id} has been withdrawn. Add the file again to use it.")
    if not reason.strip():
        raise CaseError("Give a --reason. It goes on the audit trail.")
    return exhibit


def _record(
    case: Case, action: str, exhibit: Exhibit, reason: str, stored: dict[str, str]
) -> Exhibit:
    exhibit = replace(exhibit, state=len(case.chain.entries) + 1)
    case.record(action, ExhibitChange(exhibit, reason.strip()), stored, software_versions())
    return exhibit


def _examine(case: Case, selection: Selection, path: Path) -> tuple[str, Description] | str:
    """The file's hash and description, or why it is refused."""
    try:
        sha256 = files.file_sha256(path) if path.is_file() else ""
        return sha256, load(path, display_name(path), selection, case.scratch).description
    except FspkError as error:
        return str(error)
    except OSError as error:
        return f"{display_name(path)} could not be read: {error.strerror}."


def _add(
    case: Case,
    role: Role,
    speaker: str,
    paths: Sequence[str | Path],
    selection: Selection,
    sex: str,
    custody: str,
) -> Intake:
    intake, found = Intake(), expand(paths)
    examined = pmap(partial(_examine, case, selection), found, "Adding recordings", local=True)
    for path, outcome in zip(found, examined, strict=True):
        if isinstance(outcome, str):
            intake.refused.append(outcome)
            continue
        sha256, description = outcome
        with case.writing():
            own = [one for one in case.exhibits.values() if one.role == role]
            spelling = next(
                (e.speaker for e in own if e.speaker.casefold() == speaker.casefold()), speaker
            )
            exhibit = Exhibit(
                f"{role[0].upper()}{len(own) + 1}",
                role,
                display_name(path),
                sha256,
                path.stat().st_size,
                spelling,
                sex,
                selection,
                description,
                state=0,
            )
            twin = next(
                (one for one in own if one.sha256 == sha256 and _same_audio(one, exhibit)), None
            )
            if twin is None:
                _copy_in(case, path, exhibit)
                intake.added.append(
                    _record(case, "exhibit.add", exhibit, "", {exhibit.path: sha256})
                )
                if custody:
                    case.record("custody", Note(custody, exhibit.id))
            elif twin.speaker == exhibit.speaker:
                intake.duplicates.append(
                    f"{exhibit.name} is already in the case as {twin.id} ({twin.name})."
                )
            else:
                intake.refused.append(
                    f"{exhibit.name} is already {twin.id}, a reference of {twin.speaker}."
                )
    return intake


def _same_audio(old: Exhibit, new: Exhibit) -> bool:
    first, second = (
        (e.description.track, e.description.channel, e.selection.ranges) for e in (old, new)
    )
    return first == second and not old.withdrawn


def _copy_in(case: Case, path: Path, exhibit: Exhibit) -> None:
    if exhibit.path in case.stored:
        case.checked(exhibit.path)
        return
    with case.storing(exhibit.path) as copy, path.open("rb") as original:
        shutil.copyfileobj(original, copy)
        copy.seek(0)
        if files.stream_sha256(copy) != exhibit.sha256:
            raise AudioError(f"{exhibit.name} changed while it was being added. Add it again.")
