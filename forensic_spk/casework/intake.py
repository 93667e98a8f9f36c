"""Taking exhibits into a case."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from forensic_spk.audio.channels import WHOLE
from forensic_spk.audio.facts import Description, Selection
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import measure, parse_date, record_change, spelling
from forensic_spk.casework.records import Exhibit, Note, Role
from forensic_spk.errors import AudioError, FspkError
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


@dataclass(frozen=True)
class _Stated:
    """What the examiner says of the files that are added together."""

    role: Role
    speaker: str
    selection: Selection
    sex: str
    custody: str
    mark: str
    recorded: str


@dataclass(frozen=True)
class _Measured:
    path: Path
    sha256: str
    description: Description


def add_evidence(
    case: Case,
    paths: Sequence[str | Path],
    selection: Selection = WHOLE,
    *,
    sex: str = "",
    custody: str = "",
    mark: str = "",
    recorded: str = "",
) -> Intake:
    """Add questioned recordings, from files or folders. A bad file does not stop the rest."""
    said = (parse_sex(sex), custody, mark.strip(), parse_date(recorded))
    return _add(case, paths, _Stated("evidence", "", selection, *said))


def add_references(
    case: Case,
    speaker: str,
    paths: Sequence[str | Path],
    selection: Selection = WHOLE,
    *,
    sex: str = "",
    custody: str = "",
    mark: str = "",
    recorded: str = "",
) -> Intake:
    """Add recordings of a known speaker, as `add_evidence` does."""
    said = (parse_sex(sex), custody, mark.strip(), parse_date(recorded))
    return _add(case, paths, _Stated("reference", spelling(case, speaker), selection, *said))


def _add(case: Case, paths: Sequence[str | Path], stated: _Stated) -> Intake:
    intake, examine = Intake(), partial(_examine, case, stated.selection)
    for outcome in pmap(examine, expand(paths), "Adding recordings", local=True):
        if isinstance(outcome, FspkError):
            intake.refused.append(str(outcome))
            continue
        with case.writing():
            exhibit = _next_exhibit(case, outcome, stated)
            twin = next((e for e in case.active(stated.role) if _same_audio(e, exhibit)), None)
            if twin is None:
                _copy_in(case, outcome.path, exhibit)
                stored = {exhibit.path: exhibit.sha256}
                intake.added.append(record_change(case, "exhibit.add", exhibit, stored=stored))
                if stated.custody:
                    case.record("custody", Note(stated.custody, exhibit.id))
            elif twin.speaker == exhibit.speaker:
                intake.duplicates.append(
                    f"{exhibit.name} is already in the case as {twin.id} ({twin.name})."
                )
            else:
                intake.refused.append(
                    f"{exhibit.name} is already {twin.id}, a reference of {twin.speaker}."
                )
    return intake


def _examine(case: Case, selection: Selection, path: Path) -> _Measured | FspkError:
    try:
        sha256 = files.file_sha256(path) if path.is_file() else ""
        return _Measured(path, sha256, measure(case, path, display_name(path), selection))
    except FspkError as error:
        return error
    except OSError as error:
        return AudioError(f"{display_name(path)} could not be read: {error.strerror}.")


def _next_exhibit(case: Case, file: _Measured, stated: _Stated) -> Exhibit:
    number = 1 + sum(one.role == stated.role for one in case.exhibits.values())
    return Exhibit(
        f"{stated.role[0].upper()}{number}",
        stated.role,
        display_name(file.path),
        file.sha256,
        file.path.stat().st_size,
        stated.speaker and spelling(case, stated.speaker),
        stated.sex,
        stated.selection,
        file.description,
        state=0,
        mark=stated.mark,
        recorded=stated.recorded,
    )


def _same_audio(old: Exhibit, new: Exhibit) -> bool:
    first, second = (
        (e.sha256, e.description.track, e.description.channel, e.selection.ranges)
        for e in (old, new)
    )
    return first == second


def _copy_in(case: Case, path: Path, exhibit: Exhibit) -> None:
    if exhibit.path in case.stored:
        case.checked(exhibit.path)
        return
    with case.storing(exhibit.path) as copy, path.open("rb") as original:
        shutil.copyfileobj(original, copy)
        copy.seek(0)
        if files.stream_sha256(copy) != exhibit.sha256:
            raise AudioError(f"{exhibit.name} changed while it was being added. Add it again.")
