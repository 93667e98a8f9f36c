"""fspk case ..."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.exhibits import show_exhibits
from forensic_spk.errors import CaseError

Words = str | None


def _words(meaning: str) -> object:
    return Option(metavar="TEXT", help=meaning, rich_help_panel="The examiner's words")


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    title: Annotated[str, Option(metavar="TEXT", help="Default: the folder's name.")] = "",
    examiner: Annotated[str, Option(metavar="NAME", help="Who signs the report.")] = "",
    json: o.Json = False,
) -> None:
    """Start a case.

    Example: fspk case new cases/2027-014 --title "Threatening calls"
    """
    from forensic_spk.casework.case import Case

    case = Case.create(folder, title, examiner)
    if json:
        return terminal.emit({"case": str(case.folder)})
    terminal.say(f"Started the case in {case.folder}.")
    return terminal.suggest("cd {}, then fspk evidence add FILE", folder)


def show(case_dir: o.CaseDir = None, json: o.Json = False) -> None:
    """Show a case: its particulars, exhibits, comparisons and reports.

    Example: fspk case show --case cases/2027-014
    """
    from dataclasses import asdict

    case = o.open_case(case_dir)
    runs = [
        {"time": e.time, "superseded": case.changed_since(e), **asdict(run)} for e, run in case.runs
    ]
    if json:
        return terminal.emit(
            {
                "case": str(case.folder),
                **asdict(case.particulars),
                "plan": case.plan,
                "exhibits": list(case.exhibits.values()),
                "runs": runs,
                "reports": [issued for _, issued in case.reports],
                "head": case.chain.head,
            }
        )
    facts = {"folder": case.folder, **asdict(case.particulars), **asdict(case.plan)}
    facts["audit trail"] = f"{len(case.chain.entries)} entries, head {case.chain.head[:16]}"
    terminal.table(
        ("", ""),
        [
            (k.replace("_", " "), ", ".join(v) if isinstance(v, tuple) else v)
            for k, v in facts.items()
            if v
        ],
    )
    terminal.say()
    show_exhibits(list(case.exhibits.values()))
    for number, (entry, run) in enumerate(case.runs, 1):
        changed = case.changed_since(entry)
        state = f"superseded: {', '.join(changed[:8])} changed since" if changed else "current"
        kind = "primary" if run.primary else "additional"
        terminal.say(f"Run {number}, {entry.time}: {run.plan.system}, {kind}, {state}.")
    for entry, issued in case.reports:
        terminal.say(
            f"Report {issued.number} ({'final' if issued.final else 'draft'}): "
            f"{', '.join(entry.files)}"
        )
    return None


def list_cases(
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="Default: here, and all made on this machine.")
    ] = None,
    json: o.Json = False,
) -> None:
    """List cases.

    Example: fspk case list cases
    """
    from forensic_spk.casework.case import Case, known_cases

    rows: list[dict[str, object]] = []
    for path in known_cases(folder):
        try:
            case = Case(path)
            title, count = case.particulars.title, len(case.exhibits)
        except (CaseError, OSError) as error:
            title, count = f"Cannot be opened: {error}", 0
        rows.append({"case": str(path), "title": title, "exhibits": count})
    if json:
        terminal.emit({"cases": rows})
    elif rows:
        terminal.table(("Case", "Title", "Exhibits"), [list(row.values()) for row in rows])
    else:
        terminal.say("No cases. Start one with: fspk case new DIR")


def set_fields(
    context: Context,
    title: Annotated[Words, _words("The case's name on every page.")] = None,
    examiner: Annotated[Words, _words("Who signs the report.")] = None,
    qualifications: Annotated[Words, _words("What makes the examiner an expert.")] = None,
    laboratory: Annotated[Words, _words("Optional.")] = None,
    reviewer: Annotated[Words, _words("Who checked the work. Optional.")] = None,
    instructions: Annotated[Words, _words("What the examiner was asked to do.")] = None,
    assumptions: Annotated[Words, _words("What was taken as given. Optional.")] = None,
    same_speaker: Annotated[Words, _words("The same-speaker proposition.")] = None,
    different_speaker: Annotated[Words, _words("The different-speaker proposition.")] = None,
    population_reason: Annotated[
        Words, _words("Why the population stands for that other speaker.")
    ] = None,
    declaration: Annotated[Words, _words("The words above the signature.")] = None,
    source: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="A text file with a '# field' line above each text."),
    ] = None,
    system: o.System = "",
    population: o.Population = "",
    reason: o.Reason = "",
    case_dir: o.CaseDir = None,
) -> None:
    """Record the examiner's words, or the primary system and population.

    Example: fspk case set --same-speaker "The caller is the suspect."
    """
    from forensic_spk.casework.records import PARTICULARS
    from forensic_spk.casework.statement import read_statement
    from forensic_spk.comparison.plan import Plan

    case = o.open_case(case_dir)
    words = read_statement(source) if source else {}
    words |= {
        name: context.params[name] for name in PARTICULARS if context.params[name] is not None
    }
    if not (words or system or population):
        raise BadParameter("Give something to set. See: fspk case set --help")
    if system or population:
        from forensic_spk.casework.plans import choose

        choose(case, Plan(system=system, population=population), reason)
    if words:
        case.set(**words)
    terminal.say("Recorded.")
    if missing := case.particulars.missing():
        options = (f"--{name.replace('_', '-')} TEXT" for name in missing)
        terminal.suggest(f"fspk case set {' '.join(options)}")
    else:
        terminal.suggest("fspk report --final" if case.primary_run else "fspk compare")


def log(case_dir: o.CaseDir = None, json: o.Json = False) -> None:
    """Print the audit trail.

    Example: fspk case log --json
    """
    from forensic_spk.casework.summary import summarise

    case = o.open_case(case_dir)
    if json:
        return terminal.emit({"entries": case.chain.entries, "head": case.chain.head})
    rows = [(e.number, e.time, e.who, e.action, summarise(case, e)) for e in case.chain.entries]
    terminal.table(("#", "Time", "Who", "Action", "What"), rows)
    return terminal.say(f"Head: {case.chain.head}")


def _recorder(custody: bool, summary: str) -> Callable[..., None]:
    def command(
        text: Annotated[str, Argument(metavar="TEXT")],
        exhibit: Annotated[str, Option(metavar="ID", help="The exhibit that it is about.")] = "",
        case_dir: o.CaseDir = None,
    ) -> None:
        o.open_case(case_dir).note(text, exhibit, custody=custody)
        terminal.say("Recorded.")

    command.__doc__ = summary
    return command


def export(
    output: Annotated[Path, Option(metavar="FILE.zip", help="The bundle to write.")],
    population_audio: Annotated[
        bool,
        Option(
            "--population-audio", help="Include the population's recordings. They are not parties."
        ),
    ] = False,
    case_dir: o.CaseDir = None,
) -> None:
    """Write one archive from which another expert can verify and re-run the case.

    Example: fspk case export --output 2027-014.zip
    """
    from forensic_spk.disclosure.export import export

    with terminal.working():
        export(o.open_case(case_dir), output, population_audio=population_audio)
    terminal.say(f"Wrote {output}.")
    terminal.suggest("fspk verify {} --rerun", output)


COMMANDS: dict[str, Callable[..., None]] = {
    "new": new,
    "show": show,
    "list": list_cases,
    "set": set_fields,
    "log": log,
    "note": _recorder(
        False, 'Put a note on the audit trail.\n\nExample: fspk case note "Listened to E1."'
    ),
    "custody": _recorder(
        True,
        'Record a custody event.\n\nExample: fspk case custody "Received sealed, bag '
        '41." --exhibit E1',
    ),
    "export": export,
}
