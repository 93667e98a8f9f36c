"""Options that several commands share, so that each means the same thing everywhere."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option

if TYPE_CHECKING:
    from forensic_spk.audio.facts import Selection
    from forensic_spk.casework.case import Case
    from forensic_spk.casework.records import Exhibit

Files = Annotated[list[Path], Argument(metavar="FILE", help="Recordings, or folders of them.")]

Paper = Annotated[
    Literal["a4", "letter"],
    Option(metavar="a4|letter", case_sensitive=False, help="The page size."),
]
Templates = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="The laboratory's templates, logo and wording. Default: FSPK_TEMPLATES."
    ),
]

AUDIO = "Which audio"
CONDITIONS = "Population and conditions"

CaseDir = Annotated[
    Path | None,
    Option(
        "--case", metavar="DIR", help="The case. Default: FSPK_CASE, else the folder you are in."
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Reason = Annotated[
    str, Option(metavar="TEXT", help="Why. It goes on the audit trail and in the report.")
]
Sex = Annotated[str, Option(metavar="F|M", help="The speaker's sex. Default: judged by voice.")]
System = Annotated[
    str,
    Option(metavar="S", help="classic, neural, EXTRACTOR+MODELER, a trained name or a TOML file."),
]
Changes = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="ROLE.NAME=VALUE", help="Change a setting, such as modeler.components=256."
    ),
]
TrainData = Annotated[
    str | None, Option(metavar="SOURCE", help="Other speakers to train on, if the system needs it.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]

Population = Annotated[
    str,
    Option(
        metavar="P",
        help="A registered name, a CSV, a folder, or builtin.",
        rich_help_panel=CONDITIONS,
    ),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Use only these recordings.", rich_help_panel=CONDITIONS),
]
QuestionedCondition = Annotated[
    str,
    Option(
        metavar="C",
        help="The condition whose recordings stand for the questioned one.",
        rich_help_panel=CONDITIONS,
    ),
]
KnownCondition = Annotated[
    str,
    Option(
        metavar="C",
        help="The condition whose recordings stand for the known ones.",
        rich_help_panel=CONDITIONS,
    ),
]
EachFile = Annotated[
    bool,
    Option(
        "--each-file-is-a-session",
        help="Your word that each file is from another occasion.",
        rich_help_panel=CONDITIONS,
    ),
]

Track = Annotated[
    int | None, Option(min=1, metavar="N", help="Audio track, from 1.", rich_help_panel=AUDIO)
]
Channel = Annotated[
    int | None, Option(min=1, metavar="N", help="Channel, from 1.", rich_help_panel=AUDIO)
]
Ranges = Annotated[
    list[str] | None,
    Option(
        "--range",
        metavar="START-END",
        help="Use only this time, such as 1:05-1:40. Repeatable.",
        rich_help_panel=AUDIO,
    ),
]
Segments = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Turns from Audacity, Praat, ELAN, RTTM or a table.",
        rich_help_panel=AUDIO,
    ),
]
Label = Annotated[
    str, Option(metavar="L", help="The label to take from --segments.", rich_help_panel=AUDIO)
]
OneVoice = Annotated[
    bool,
    Option(
        "--one-voice", help="You have listened, and there is one speaker.", rich_help_panel=AUDIO
    ),
]
Codec = Annotated[
    str,
    Option(
        metavar="C",
        help="For headerless audio: alaw, mulaw, s16le, gsm, g722...",
        rich_help_panel=AUDIO,
    ),
]
Rate = Annotated[
    int | None,
    Option(
        min=1, metavar="HZ", help="For headerless audio: the sample rate.", rich_help_panel=AUDIO
    ),
]


def open_case(folder: Path | None) -> "Case":
    from forensic_spk.casework.case import Case

    return Case.find(folder)


def case_at_hand(folder: Path | None) -> "Case | None":
    """For a command that also works outside a case."""
    from forensic_spk.casework.locations import locate

    return open_case(folder) if folder or locate() else None


def selection(
    track: int | None = None,
    channel: int | None = None,
    ranges: list[str] | None = None,
    segments: Path | None = None,
    label: str = "",
    codec: str = "",
    rate: int | None = None,
    one_voice: bool = False,
    recording: "Path | Exhibit | None" = None,
) -> "Selection":
    """`recording` is what the turns in `segments` must belong to."""
    from forensic_spk.audio.facts import RawFormat, Selection
    from forensic_spk.sources.labels import select_in_file, select_turns
    from forensic_spk.sources.times import parse_ranges

    if bool(codec) != bool(rate):
        raise BadParameter("--codec and --rate go together.")
    if (label and not segments) or (segments and ranges):
        raise BadParameter("Give either --range, or --segments with its --label.")
    raw = RawFormat(codec.lower(), rate) if rate else None
    chosen = Selection(track, channel, parse_ranges(ranges or []), raw, one_voice)
    if not (segments and recording):
        return chosen
    if isinstance(recording, Path):
        return select_in_file(segments, label, chosen, recording)
    chosen = replace(chosen, channel=channel or recording.selection.channel)
    duration_s = recording.description.format.duration_s
    return select_turns(segments, label, chosen, recording.name, duration_s)
