"""fspk diarize"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.casework.records import Exhibit


def diarize(
    name: Annotated[str, Argument(metavar="FILE", help="A recording, or an exhibit's id.")],
    speakers: Annotated[
        int | None, Option(min=1, metavar="N", help="How many. Default: estimated.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write .rttm, .TextGrid or Audacity .txt.")
    ] = None,
    system: o.System = "",
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    codec: o.Codec = "",
    rate: o.Rate = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Propose who speaks when. Listen before you rely on it.

    Example: fspk diarize interview.wav --speakers 2 --output turns.rttm
    """
    from forensic_spk.audio.facts import clock
    from forensic_spk.casework.locations import locate
    from forensic_spk.diarization.files import diarize_file
    from forensic_spk.sources.folders import display_name
    from forensic_spk.systems.store import open_system

    selection = o.selection(track, channel, ranges, codec=codec, rate=rate)
    path, shown, exhibit, scratch = Path(name), display_name(Path(name)), None, None
    if not path.is_file() and (case_dir or locate()) and path.name == name:
        exhibit = (case := o.open_case(case_dir)).exhibit(name)
        path, shown, scratch = case.checked(exhibit.path), exhibit.name, case.scratch
        # All of its channel: the turns are what a new selection is chosen from.
        selection = exhibit.selection.updated(selection, whole=True)
    with terminal.working():
        opened = open_system(system)
        turns = diarize_file(path, shown, selection, opened, speakers, output, scratch)
    count = len({turn.label for turn in turns})
    if json:
        return terminal.emit({"system": opened.spec.name, "speakers": count, "turns": turns})
    terminal.table(
        ("Start", "End", "Speaker"), [(clock(t.start_s), clock(t.end_s), t.label) for t in turns]
    )
    terminal.say(f"Speakers proposed by {opened.spec.name}: {count}. Listen, and choose.")
    if output is None:
        return terminal.suggest("add --output turns.rttm, to select from")
    options = {"--segments": output, "--label": "LABEL", "--track": track, "--channel": channel}
    options |= {"--case": case_dir} | ({} if exhibit else {"--codec": codec, "--rate": rate})
    words: list[object] = [word for pair in options.items() if pair[1] for word in pair]
    return _suggest_selection(exhibit, name, words)


def _suggest_selection(exhibit: "Exhibit | None", name: str, words: list[object]) -> None:
    """It names no label, and for a file no role: only the examiner knows whose speech it is."""
    if exhibit:
        commands = [[exhibit.role, "select", exhibit.id, *words, "--reason", "WHY"]]
    else:
        commands = [
            ["reference", "add", name, "--speaker", "NAME", *words],
            ["evidence", "add", name, *words],
        ]
        terminal.say("A known speaker is a reference, and a questioned one evidence.", stderr=True)
    for command in commands:
        terminal.suggest("fspk" + " {}" * len(command), *command)
