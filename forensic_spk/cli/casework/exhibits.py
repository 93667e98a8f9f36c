"""fspk evidence ... and fspk reference ..."""

from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.questions import group, ungroup

if TYPE_CHECKING:
    from forensic_spk.audio.facts import Selection
    from forensic_spk.casework.intake import Intake
    from forensic_spk.casework.records import Exhibit, Role

Commands = dict[str, Callable[..., None]]
Name = Annotated[str, Argument(metavar="EXHIBIT", help="Its id, or its file name.")]
Custody = Annotated[
    str, Option(metavar="TEXT", help="How it reached you: from whom, when, which seal.")
]
Mark = Annotated[str | None, Option(metavar="TEXT", help="The police's mark on it.")]
Recorded = Annotated[
    str | None, Option(metavar="DATE", help="When it was recorded, such as 2026-03-14.")
]


def show_exhibits(exhibits: Sequence["Exhibit"]) -> None:
    from forensic_spk.audio.facts import clock

    rows = [
        (
            one.id,
            one.name,
            ", ".join(filter(None, [one.mark, one.recorded])),
            one.speaker or "questioned",
            clock(one.description.format.duration_s),
            f"{one.description.quality.net_speech_s:.1f} s",
            one.sha256[:12],
            "withdrawn" if one.withdrawn else ", ".join(f.code for f in one.description.findings),
        )
        for one in exhibits
    ]
    if rows:
        headings = (
            "Id",
            "File",
            "Mark, date",
            "Speaker",
            "Length",
            "Speech",
            "SHA-256",
            "Findings",
        )
        used = [any(column) for column in zip(*rows, strict=True)]
        terminal.table(list(compress(headings, used)), [list(compress(row, used)) for row in rows])


def _finish(intake: "Intake", json: bool, following: str) -> None:
    if json:
        terminal.emit(intake)
    else:
        show_exhibits(intake.added)
        for one in intake.added:
            for finding in one.description.findings:
                terminal.say(f"{one.id}: {finding.message}", "yellow")
        for line in intake.duplicates:
            terminal.say(line)
    for message in intake.refused:
        terminal.error(message)
    if intake.refused:
        raise Exit(1)
    if not json:
        terminal.suggest(following)


def _one_file(files: list[Path], selection: "Selection") -> "Selection":
    if selection.ranges and (len(files) > 1 or files[0].is_dir()):
        raise BadParameter("Time ranges belong to one recording. Add the files one by one.")
    return selection


def add_evidence(
    files: o.Files,
    sex: o.Sex = "",
    custody: Custody = "",
    mark: Mark = None,
    recorded: Recorded = None,
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    segments: o.Segments = None,
    label: o.Label = "",
    one_voice: o.OneVoice = False,
    codec: o.Codec = "",
    rate: o.Rate = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Copy questioned recordings into the case.

    Example: fspk evidence add intercept.wav --channel 2 --sex M
    """
    from forensic_spk.casework import intake

    case = o.open_case(case_dir)
    chosen = o.selection(track, channel, ranges, segments, label, codec, rate, one_voice, files[0])
    with terminal.working():
        done = intake.add_evidence(
            case,
            files,
            _one_file(files, chosen),
            sex=sex,
            custody=custody,
            mark=mark or "",
            recorded=recorded or "",
        )
    _finish(
        done,
        json,
        "fspk compare" if case.active("reference") else "fspk reference add FILE --speaker NAME",
    )


def add_reference(
    files: o.Files,
    speaker: Annotated[str, Option(metavar="NAME", help="Who is known to be speaking.")],
    sex: o.Sex = "",
    custody: Custody = "",
    mark: Mark = None,
    recorded: Recorded = None,
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    segments: o.Segments = None,
    label: o.Label = "",
    one_voice: o.OneVoice = False,
    codec: o.Codec = "",
    rate: o.Rate = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Copy recordings of a known speaker into the case.

    Example: fspk reference add interview.mp3 --speaker Suspect --range 0:40-3:10
    """
    from forensic_spk.casework import intake

    case = o.open_case(case_dir)
    chosen = o.selection(track, channel, ranges, segments, label, codec, rate, one_voice, files[0])
    with terminal.working():
        done = intake.add_references(
            case,
            speaker,
            files,
            _one_file(files, chosen),
            sex=sex,
            custody=custody,
            mark=mark or "",
            recorded=recorded or "",
        )
    population = "" if case.plan.population else " --population NAME"
    _finish(done, json, f"fspk review, then fspk compare{population}")


def rename(
    old: Annotated[str, Argument(metavar="SPEAKER", help="The name as it stands.")],
    new: Annotated[str, Argument(metavar="NAME", help="Another speaker's name joins the two.")],
    reason: o.Reason,
    case_dir: o.CaseDir = None,
) -> None:
    """Correct a known speaker's name.

    Example: fspk reference rename Suspcet Suspect --reason "Mistyped."
    """
    from forensic_spk.casework.exhibits import rename_speaker

    case = o.open_case(case_dir)
    renaming = rename_speaker(case, old, new, reason)
    show_exhibits([one for one in case.active("reference") if one.speaker == renaming.new])
    _superseding(bool(case.runs))


def commands(role: "Role") -> Commands:
    def list_exhibits(case_dir: o.CaseDir = None, json: o.Json = False) -> None:
        own = [one for one in o.open_case(case_dir).exhibits.values() if one.role == role]
        if json:
            terminal.emit({"exhibits": own})
        elif own:
            show_exhibits(own)
        else:
            terminal.say(f"None yet. Add some with: fspk {role} add FILE")

    def select(
        name: Name,
        reason: o.Reason,
        sex: o.Sex = "",
        track: o.Track = None,
        channel: o.Channel = None,
        ranges: o.Ranges = None,
        segments: o.Segments = None,
        label: o.Label = "",
        whole: Annotated[
            bool, Option("--whole", help="Drop the time ranges.", rich_help_panel=o.AUDIO)
        ] = False,
        one_voice: o.OneVoice = False,
        case_dir: o.CaseDir = None,
    ) -> None:
        from forensic_spk.casework import exhibits

        case = o.open_case(case_dir)
        exhibit = case.exhibit(name, role)
        changes = o.selection(
            track, channel, ranges, segments, label, one_voice=one_voice, recording=exhibit
        )
        chosen = exhibit.selection.updated(changes, whole=whole)
        show_exhibits([exhibits.select(case, exhibit.id, chosen, reason, sex=sex or None)])
        _superseding(bool(case.runs))

    def withdraw(name: Name, reason: o.Reason, case_dir: o.CaseDir = None) -> None:
        from forensic_spk.casework import exhibits

        case = o.open_case(case_dir)
        show_exhibits([exhibits.withdraw(case, case.exhibit(name, role).id, reason)])
        _superseding(bool(case.runs))

    def set_mark(
        name: Name,
        reason: o.Reason,
        mark: Mark = None,
        recorded: Recorded = None,
        case_dir: o.CaseDir = None,
    ) -> None:
        from forensic_spk.casework.exhibits import mark_exhibit

        if mark is None and recorded is None:
            raise BadParameter("Give --mark or --recorded.")
        case = o.open_case(case_dir)
        exhibit = case.exhibit(name, role)
        show_exhibits([mark_exhibit(case, exhibit.id, reason, mark=mark, recorded=recorded)])

    first = f"{role[0].upper()}1"
    list_exhibits.__doc__ = f"List them.\n\nExample: fspk {role} list"
    select.__doc__ = (
        "Change which audio is analysed. What you do not give stays as it is.\n\n"
        f'Example: fspk {role} select {first} --range 0:10-0:55 --reason "Officer before 0:10"'
    )
    withdraw.__doc__ = (
        f"Retire an exhibit. Nothing is deleted.\n\nExample: fspk {role} withdraw {first} "
        '--reason "Wrong file"'
    )
    set_mark.__doc__ = (
        "Give or correct an exhibit's mark or date of recording.\n\n"
        f'Example: fspk {role} set {first} --mark AB/1 --reason "From the schedule"'
    )
    both: Commands = {
        "list": list_exhibits,
        "select": select,
        "set": set_mark,
        "withdraw": withdraw,
    }
    if role == "evidence":
        return {"add": add_evidence, **both, "group": group, "ungroup": ungroup}
    return {"add": add_reference, **both, "rename": rename}


def _superseding(compared: bool) -> None:
    if compared:
        terminal.say("Results that rested on its earlier state are superseded.")
    terminal.suggest("fspk compare")
