"""fspk compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.results import show_result

QUICK = "Quick look: which audio"
Stated = Annotated[
    list[str] | None,
    Option(
        metavar="NAME=VALUE",
        help="State snr_db, noise, low_hz, high_hz, codec, reverb_s or clipped.",
        rich_help_panel=o.CONDITIONS,
    ),
]
Unset = Annotated[
    list[str] | None,
    Option(
        metavar="OPTION",
        help="Take back an earlier choice, such as where or questioned-as. Repeatable.",
        rich_help_panel=o.CONDITIONS,
    ),
]
Number = Annotated[int | None, Option(min=1, metavar="N", help="From 1.", rich_help_panel=QUICK)]
Times = Annotated[
    list[str] | None,
    Option(metavar="START-END", help="Use only this time. Repeatable.", rich_help_panel=QUICK),
]


def compare(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="QUESTIONED KNOWN",
            help="Files for a quick look. Inside a case, its trail records that.",
        ),
    ] = None,
    system: o.System = "",
    population: o.Population = "",
    where: o.Where = None,
    questioned_condition: o.QuestionedCondition = "",
    known_condition: o.KnownCondition = "",
    questioned_as: Stated = None,
    known_as: Stated = None,
    each_file_is_a_session: o.EachFile = False,
    unset: Unset = None,
    reason: Annotated[
        str, Option(metavar="TEXT", help="Why these choices replace the case's primary ones.")
    ] = "",
    train_data: o.TrainData = None,
    questioned_track: Number = None,
    questioned_channel: Number = None,
    questioned_range: Times = None,
    known_track: Number = None,
    known_channel: Number = None,
    known_range: Times = None,
    one_voice: Annotated[
        bool,
        Option(
            "--one-voice",
            help="You have listened: each file has one speaker.",
            rich_help_panel=QUICK,
        ),
    ] = False,
    sex: Annotated[
        str, Option(metavar="F|M", help="Of the questioned speaker.", rich_help_panel=QUICK)
    ] = "",
    scheduler: o.Scheduler = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Answer a case's questions, or take a quick look at files.

    A case with no questions has each evidence weighed against each speaker.

    Example: fspk compare --population callers

    Example: fspk compare call.wav interview.mp3
    """
    from forensic_spk.audio.facts import Selection
    from forensic_spk.casework.compare import compare, quick_look
    from forensic_spk.comparison.plan import Plan

    choices = Plan(
        system,
        population,
        tuple(where or ()),
        each_file_is_a_session,
        questioned_condition,
        known_condition,
        tuple(questioned_as or ()),
        tuple(known_as or ()),
    )
    questioned = o.selection(
        questioned_track, questioned_channel, questioned_range, one_voice=one_voice
    )
    known = o.selection(known_track, known_channel, known_range, one_voice=one_voice)
    additional, following = False, "fspk report"
    if files:
        if len(files) < 2 or unset or reason:
            raise BadParameter(
                "A quick look takes a questioned and a known file, and no --reason or --unset."
            )
        inside = o.case_at_hand(case_dir)
        with terminal.working(scheduler):
            result = quick_look(
                files[0],
                files[1:],
                choices,
                questioned_selection=questioned,
                known_selection=known,
                sex=sex,
                train_data=train_data,
                case=inside,
            )
        following = "fspk case new DIR, for a result on the record"
        if inside:
            following = "fspk evidence add FILE, for a result that a report can rest on"
            terminal.say(f"This quick look is on the trail of {inside.folder}.", stderr=True)
    elif sex or {questioned, known} != {Selection()}:
        raise BadParameter(
            "In a case, say this of each exhibit, with fspk evidence select or reference select."
        )
    else:
        case = o.open_case(case_dir)
        with terminal.working(scheduler):
            result = compare(case, choices, unset=unset or (), reason=reason, train_data=train_data)
        additional = not case.runs[-1][1].primary
        answered = {one.question for one in result.comparisons}
        for question in case.open_questions:
            if question.id not in answered:
                terminal.say(f"{question.id} has no answer. See: fspk question list", stderr=True)
    if json:
        return terminal.emit(result)
    show_result(result)
    if additional:
        terminal.say(
            "This run is additional: the report lists it, and leads with the primary "
            "one. --reason changes that."
        )
    return terminal.suggest(following)
