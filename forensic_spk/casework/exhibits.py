"""The exhibits in a case: their audio, and every later change to them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from forensic_spk.audio.channels import load, on_file_clock
from forensic_spk.audio.facts import Description, Selection, Turn
from forensic_spk.audio.recording import REVISION, Recording
from forensic_spk.casework.case import NOTHING, Case, name_key, required
from forensic_spk.casework.records import Exhibit, ExhibitChange, Renaming
from forensic_spk.comparison.results import Examined
from forensic_spk.diarization.screening import screened
from forensic_spk.errors import AudioError, CaseError
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import pmap
from forensic_spk.sources.lists import parse_sex

UNHEARD_S = 0.5
"""With this much audio more than the examiner heard, the word on one voice lapses."""


def as_examined(case: Case, exhibit: Exhibit) -> Examined:
    """What a comparison is told of an exhibit. Its file is checked, cached or not."""
    case.checked(exhibit.path)
    return Examined(
        exhibit.id,
        exhibit.name,
        exhibit.sha256,
        exhibit.speaker,
        exhibit.selection,
        exhibit.description,
        exhibit.state,
        sex=exhibit.sex,
    )


def load_exhibit(case: Case, exhibit: Exhibit | Examined) -> Recording:
    """The audio as it is analysed."""
    path = case.checked(f"exhibits/{exhibit.sha256}")
    recording = load(path, exhibit.name, selection_now(case, exhibit), case.scratch)
    return recording.without(exhibit.description.left_out)


def load_screened(
    path: Path, name: str, selection: Selection, scratch: Path | None = None
) -> Recording:
    """A file's audio as it would be analysed if it were added now."""
    recording = screened(load(path, name, selection, scratch))
    if not recording.has_speech:
        raise AudioError(
            f"{name} has no speech of one speaker alone: its sound is of voices at once, or is "
            "not speech. See: fspk inspect"
        )
    return recording


def measure(case: Case, path: Path, name: str, selection: Selection) -> Description:
    return load_screened(path, name, selection, case.scratch).description


def measure_again(case: Case) -> None:
    """Bring every exhibit in use to today's revision, on the trail, so that none is mixed."""
    case.refresh()
    active = (*case.active("evidence"), *case.active("reference"))
    old = [one for one in active if one.description.revision != REVISION]
    for exhibit in pmap(partial(_measured_again, case), old, "Measuring again", local=True):
        with case.writing():
            if (now := case.exhibits[exhibit.id]).state == exhibit.state:
                now = replace(now, selection=exhibit.selection, description=exhibit.description)
                record_change(case, "exhibit.measure", now)


def select(
    case: Case,
    name: str,
    selection: Selection,
    reason: str,
    *,
    sex: str | None = None,
    turns: Sequence[Turn] | None = None,
    state: int | None = None,
) -> Exhibit:
    """Change which audio of an exhibit is analysed. Results on the old selection are superseded.

    The examiner's turns stay, unless others are given or the channel changes. With `state`, the
    change is refused if the exhibit is no longer in that state.
    """
    exhibit, reason = _changeable(case, name), required(reason)
    if selection.ranges == exhibit.selection.ranges:
        selection = replace(selection, ranges=selection_now(case, exhibit).ranges)
    description = measure(case, case.checked(exhibit.path), exhibit.name, selection)
    with case.writing():
        exhibit = _changeable(case, exhibit.id)
        if state not in (None, exhibit.state):
            raise CaseError(f"{exhibit.id} has changed since this selection was made.")
        if turns is None:
            before, after = ((d.track, d.channel) for d in (exhibit.description, description))
            turns = exhibit.turns if before == after else ()
        changed = replace(
            exhibit,
            selection=selection,
            description=description,
            sex=exhibit.sex if sex is None else parse_sex(sex),
            turns=tuple(turns),
        )
        return record_change(case, "exhibit.select", changed, reason)


def withdraw(case: Case, name: str, reason: str) -> Exhibit:
    """Retire an exhibit. Its file and its history stay."""
    with case.writing():
        exhibit = replace(_changeable(case, name), withdrawn=required(reason))
        return record_change(case, "exhibit.withdraw", exhibit, exhibit.withdrawn)


def mark_exhibit(
    case: Case, name: str, reason: str, *, mark: str | None = None, recorded: str | None = None
) -> Exhibit:
    """Give or correct an exhibit's mark or date of recording. Results stand."""
    with case.writing():
        exhibit = _changeable(case, name)
        exhibit = replace(
            exhibit,
            mark=exhibit.mark if mark is None else mark.strip(),
            recorded=exhibit.recorded if recorded is None else parse_date(recorded),
        )
        case.record("exhibit.mark", ExhibitChange(exhibit, required(reason)))
    return exhibit


def rename_speaker(case: Case, old: str, new: str, reason: str) -> Renaming:
    """Correct a known speaker's name. Another speaker's name makes the two one."""
    with case.writing():
        old = case.speaker(old)
        renaming = Renaming(old, spelling(case, new, but=old), required(reason))
        if renaming.new == old:
            raise CaseError(f"The speaker's name is {old} already.")
        case.record("speaker.rename", renaming)
    return renaming


def spelling(case: Case, speaker: str, but: str = "") -> str:
    """A speaker's name as the case spells it already, if it does."""
    if not (speaker := " ".join(speaker.split())):
        raise CaseError("A reference needs the name of its speaker.")
    known = [one.speaker for one in case.active("reference")]
    known += [one.speaker for one in case.open_questions]
    return next(
        (one for one in known if one != but and name_key(one) == name_key(speaker)), speaker
    )


def parse_date(text: str) -> str:
    """Only ISO 8601 is taken: 03/04/2026 is two different days."""
    text = text.strip().replace("T", " ")
    if re.fullmatch(r"\d{4}(-\d\d(-\d\d( \d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?)?)?)?", text):
        with suppress(ValueError):
            datetime.fromisoformat(text + "-01-01"[len(text) - 4 :])
            return text
    if text:
        raise CaseError(
            f"{text!r} is not a date. Write 2026-03-14, '2026-03-14 21:05', or only 2026-03."
        )
    return ""


def record_change(
    case: Case, action: str, exhibit: Exhibit, reason: str = "", stored: Mapping[str, str] = NOTHING
) -> Exhibit:
    """Put the exhibit's new state on the trail. The caller holds the lock."""
    exhibit = replace(exhibit, state=len(case.chain.entries) + 1)
    case.record(action, ExhibitChange(exhibit, reason), stored, software_versions())
    return exhibit


def selection_now(case: Case, exhibit: Exhibit | Examined) -> Selection:
    """Revision 1 did not count time by the file's own clock."""
    if exhibit.description.revision > 1:
        return exhibit.selection
    path = case.checked(f"exhibits/{exhibit.sha256}")
    return on_file_clock(path, exhibit.name, exhibit.selection, exhibit.description, case.scratch)


def _measured_again(case: Case, exhibit: Exhibit) -> Exhibit:
    old = exhibit.description
    try:
        # What was chosen for the examiner then must not turn into another channel now.
        selection = replace(
            selection_now(case, exhibit),
            track=old.track if old.format.tracks > 1 else exhibit.selection.track,
            channel=old.channel if old.format.channels > 1 else exhibit.selection.channel,
        )
        new = measure(case, case.checked(exhibit.path), exhibit.name, selection)
    except AudioError as error:
        raise CaseError(
            f"{exhibit.id} was measured by another release, and cannot be measured again as it "
            f"is selected. {error} Use fspk {exhibit.role} select or withdraw."
        ) from error
    more_s = new.format.duration_s - new.format.start_s - old.format.duration_s + old.format.start_s
    if more_s > UNHEARD_S and not selection.ranges:
        selection = replace(selection, one_voice=False)
    return replace(exhibit, selection=selection, description=new)


def _changeable(case: Case, name: str) -> Exhibit:
    exhibit = case.exhibit(name)
    if exhibit.withdrawn:
        raise CaseError(f"{exhibit.id} has been withdrawn. Add the file again to use it.")
    return exhibit
