"""The file of edits that the page saves, and putting it on the audit trail."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec

from forensic_spk.audio import spans
from forensic_spk.audio.facts import Range, Selection, Turn, clock
from forensic_spk.audio.recording import REVISION
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import select
from forensic_spk.casework.records import Exhibit
from forensic_spk.errors import CaseError, FspkError, SourceError
from forensic_spk.storage.tables import read_text

MAX_MB = 50
SLACK_S = 0.05
"""The page rounds its times, and takes its length from the resampled channel."""


@dataclass(frozen=True)
class Origin:
    """An exhibit as it stood when a page was made."""

    id: str
    sha256: str
    track: int
    channel: int
    state: int
    head: str
    """The audit trail's hash at the entry `state`, which no other case shares."""

    @classmethod
    def of(cls, case: Case, exhibit: Exhibit) -> "Origin":
        found, state = exhibit.description, exhibit.state
        head = case.chain.hash_of(state)
        return cls(exhibit.id, exhibit.sha256, found.track, found.channel, state, head)


@dataclass(frozen=True)
class Edit:
    origin: Origin
    turns: tuple[Turn, ...]
    analyse: Literal["whole", "ranges", "speaker"]
    """All of the recording, the ranges that the case has, or the turns of `speaker`."""
    speaker: str
    one_voice: bool


@dataclass(frozen=True)
class Edits:
    format: Literal[1]
    reason: str
    exhibits: tuple[Edit, ...]


@dataclass(frozen=True)
class Applied:
    changed: list[Exhibit]
    already: list[str]
    """The exhibits that held these edits before."""
    refused: list[FspkError]
    """For selections that turned out to hold no speech, or that another command overtook."""


def alone(turns: Sequence[Turn], speaker: str) -> tuple[Range, ...]:
    """Where that speaker has a turn, and no one else has."""
    own = spans.merged((turn.start_s, turn.end_s) for turn in turns if turn.label == speaker)
    others = spans.merged((turn.start_s, turn.end_s) for turn in turns if turn.label != speaker)
    return tuple(map(tuple, spans.difference(own, others).tolist()))


def apply_edits(case: Case, path: str | Path) -> Applied:
    """Record a saved file's turns and selections. If any is out of date, none is recorded."""
    edits, applied = _read(Path(path)), Applied([], [], [])
    case.refresh()
    due = []
    for edit in edits.exhibits:
        exhibit = _exhibit(case, edit.origin)
        selection = _selection(exhibit, edit)
        if (selection, edit.turns) == (exhibit.selection, exhibit.turns):
            applied.already.append(exhibit.id)
        elif edit.origin != Origin.of(case, exhibit):
            raise CaseError(
                f"{exhibit.id} has changed since the page was made (entry {exhibit.state} of the "
                "audit trail), so nothing was applied. Run fspk review, take up the file with "
                "Load edits, check it, and save it again."
            )
        else:
            due.append((edit, selection))
    if not due:
        raise CaseError(f"The edits in {Path(path).name} have been applied already.")
    for edit, selection in due:
        name, state = edit.origin.id, edit.origin.state
        try:
            changed = select(case, name, selection, edits.reason, turns=edit.turns, state=state)
            applied.changed.append(changed)
        except FspkError as error:
            applied.refused.append(CaseError(f"{name} stays as it was. {error}"))
    return applied


def _read(path: Path) -> Edits:
    if path.is_file() and path.stat().st_size > MAX_MB * 1e6:
        raise SourceError(f"{path.name} is over {MAX_MB} MB, so it is not a file of edits.")
    try:
        edits = msgspec.json.decode(read_text(path), type=Edits)
    except (msgspec.DecodeError, RecursionError) as error:
        raise SourceError(
            f"{path.name} is not a file from the review page's Save edits ({error}). "
            "For label files, see: fspk evidence select --help"
        ) from error
    ids = [edit.origin.id for edit in edits.exhibits]
    if not ids or len(set(ids)) < len(ids) or not edits.reason.strip():
        raise SourceError(f"{path.name} must give a reason, and one edit for each exhibit in it.")
    return edits


def _exhibit(case: Case, origin: Origin) -> Exhibit:
    chain = case.chain
    known = 1 <= origin.state <= len(chain.entries) and chain.hash_of(origin.state) == origin.head
    if not known or origin.id not in case.exhibits:
        raise CaseError(f"These edits of {origin.id} come from the page of another case.")
    if (exhibit := case.exhibits[origin.id]).withdrawn:
        raise CaseError(f"{exhibit.id} has been withdrawn, so nothing was applied.")
    return exhibit


def _selection(exhibit: Exhibit, edit: Edit) -> Selection:
    form, old = exhibit.description.format, exhibit.selection
    # Another revision may have read less of the file, or timed it from another start.
    end_s = form.duration_s if exhibit.description.revision == REVISION else math.inf
    for turn in edit.turns:
        inside = 0 <= turn.start_s < turn.end_s <= end_s + SLACK_S
        if not (inside and turn.label.strip()):
            raise SourceError(
                f"{exhibit.id} has a turn from {turn.start_s:g} to {turn.end_s:g} s. A turn needs "
                f"a speaker, and must lie within the recording's {clock(form.duration_s)}."
            )
    ranges = {"whole": (), "ranges": old.ranges, "speaker": alone(edit.turns, edit.speaker)}
    if edit.analyse == "speaker" and not ranges["speaker"]:
        raise SourceError(f"In {exhibit.id}, {edit.speaker!r} has no turn alone to analyse.")
    # With other ranges fspk might choose another channel than the one that the examiner heard.
    return replace(
        old,
        track=edit.origin.track if form.tracks > 1 else old.track,
        channel=edit.origin.channel if form.channels > 1 else old.channel,
        ranges=ranges[edit.analyse],
        one_voice=edit.one_voice,
    )
