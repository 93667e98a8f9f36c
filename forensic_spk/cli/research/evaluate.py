"""fspk evaluate and calibrate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.terminal import decimal, percent
from forensic_spk.cli.unusable import Skip, offering_to_skip

if TYPE_CHECKING:
    from forensic_spk.research.evaluation import Evaluation

PROTOCOL = "Protocol"
Folder = Annotated[
    Path | None, Option(metavar="DIR", help="Write plots, CSV and JSON to this new folder.")
]


def evaluate(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A registered name, a CSV or a folder.")
    ],
    system: Annotated[
        list[str] | None, Option(metavar="S", help="A system to evaluate. Repeatable.")
    ] = None,
    changes: o.Changes = None,
    sweep: Annotated[
        list[str] | None,
        Option(metavar="ROLE.NAME=A,B", help="Try each value, such as modeler.components=32,64."),
    ] = None,
    train_data: o.TrainData = None,
    where: o.Where = None,
    questioned_condition: o.QuestionedCondition = "",
    known_condition: o.KnownCondition = "",
    each_file_is_a_session: o.EachFile = False,
    utterances: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            help="Enrol on 25 s, and test N utterances of 6 s.",
            rich_help_panel=PROTOCOL,
        ),
    ] = 0,
    speakers: Annotated[
        int, Option(min=0, metavar="N", help="Use only N speakers.", rich_help_panel=PROTOCOL)
    ] = 0,
    within_session: Annotated[
        bool,
        Option(
            "--within-session",
            help="Enrol and test on one recording. It flatters.",
            rich_help_panel=PROTOCOL,
        ),
    ] = False,
    output: Folder = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write a validation report, .pdf or .html.")
    ] = None,
    study_file: Annotated[
        Path | None,
        Option(
            "--study",
            metavar="FILE",
            help="Acceptance criteria, conditions and signatories for --report.",
        ),
    ] = None,
    paper: o.Paper = "a4",
    templates: o.Templates = None,
    skip_unusable: Skip = False,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Measure systems side by side: verification and identification.

    Example: fspk evaluate recordings.csv --system classic --system evector+gmm --output results
    """
    from forensic_spk.research.evaluation import evaluate
    from forensic_spk.research.protocols import Protocol
    from forensic_spk.research.study import read_study
    from forensic_spk.storage.files import require_new

    if study_file and not report:
        raise BadParameter("--study goes with --report.")
    require_new(output)
    study = read_study(study_file) if study_file else None
    if report:
        from forensic_spk.report import laboratory, pdf

        pdf.check_output(report, paper)
    protocol = Protocol(
        tuple(where or ()),
        questioned_condition,
        known_condition,
        utterances,
        within_session,
        speakers,
        each_file_is_a_session,
    )
    with terminal.working(scheduler):
        evaluation = offering_to_skip(
            lambda skip: evaluate(
                source,
                system or (),
                protocol,
                changes=changes or (),
                sweeps=sweep or (),
                train_data=train_data,
                skip_unusable=skip,
            ),
            skip_unusable,
        )
    _publish(evaluation, output, json, {})
    if report:
        with terminal.working(scheduler):
            notes = laboratory.validation_report(
                evaluation, report, study=study, paper=paper, templates=templates
            )
        for note in notes:
            terminal.say(note, "yellow", stderr=json)
        terminal.say(f"Wrote {report}.", stderr=json)


def _publish(
    evaluation: "Evaluation", output: Path | None, json: bool, more: dict[str, object]
) -> None:
    if output:
        from forensic_spk.report.laboratory import write_evaluation

        write_evaluation(evaluation, output)
    if json:
        return terminal.emit(evaluation.summary() | more)
    rows = [
        (
            f.system,
            percent(f.eer),
            decimal(f.cllr),
            decimal(f.cllr_min),
            decimal(f.min_dcf),
            percent(f.accuracy),
            f.speakers,
        )
        for f in evaluation.systems
    ]
    terminal.table(("System", "EER", "Cllr", "Cllr_min", "minDCF", "Top-1", "Speakers"), rows)
    for note in (
        *evaluation.notes,
        *(f"{f.system}: {note}" for f in evaluation.systems for note in f.notes),
    ):
        terminal.say(note, "yellow")
    return (
        terminal.say(f"Wrote {output}.")
        if output
        else terminal.suggest("add --output DIR for plots and tables")
    )


def calibrate(
    table: Annotated[
        Path,
        Argument(metavar="SCORES.csv", help="Columns questioned_speaker, known_speaker, score."),
    ],
    score: Annotated[
        list[float] | None,
        Option(metavar="X", help="A case's score to turn into an LR. Repeatable."),
    ] = None,
    output: Folder = None,
    json: o.Json = False,
) -> None:
    """Validate another system's scores, and turn scores into bounded LRs.

    Example: fspk calibrate scores.csv --score 0.61 --output validation
    """
    from forensic_spk.report.wording import load_wording, number
    from forensic_spk.research.foreign_scores import calibrate
    from forensic_spk.storage.files import require_new

    require_new(output)
    with terminal.working():
        evaluation, lrs = calibrate(table, score or [])
    for one in [] if json else lrs:
        if one.log10_lr is None:
            terminal.say(f"Score {one.score:g}: no LR. {one.withheld}")
        else:
            bound = " (capped)" * one.bound_hit
            terminal.say(
                f"Score {one.score:g}: LR {number(one.log10_lr)}{bound}, "
                f"{load_wording().support(one.log10_lr)}"
            )
    _publish(evaluation, output, json, {"lrs": lrs})
