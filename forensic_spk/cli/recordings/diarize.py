"""fspk diarize"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def diarize(
    file: Annotated[Path, Argument(metavar="FILE")],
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
    json: o.Json = False,
) -> None:
    """Propose who speaks when. Listen before you rely on it.

    Example: fspk diarize interview.wav --speakers 2 --output turns.rttm
    """
    from forensic_spk.audio.channels import load
    from forensic_spk.audio.facts import clock
    from forensic_spk.diarization.turns import diarize
    from forensic_spk.sources.labels import format_turns
    from forensic_spk.storage.files import require_new, write
    from forensic_spk.systems.store import open_system

    require_new(output)
    with terminal.working():
        recording = load(
            file, selection=o.selection(track, channel, ranges, codec=codec, rate=rate)
        )
        turns = diarize(opened := open_system(system), recording.voice, speakers)
    if output:
        write(output, format_turns(turns, output.suffix, file.name, recording.format.duration_s))
    count = len({turn.label for turn in turns})
    if json:
        return terminal.emit({"system": opened.spec.name, "speakers": count, "turns": turns})
    terminal.table(
        ("Start", "End", "Speaker"), [(clock(t.start_s), clock(t.end_s), t.label) for t in turns]
    )
    terminal.say(f"Speakers proposed by {opened.spec.name}: {count}. Listen, and choose.")
    if output:
        return terminal.suggest("fspk evidence add {} --segments {} --label S1", file, output)
    return terminal.suggest("add --output turns.rttm, to select from")
