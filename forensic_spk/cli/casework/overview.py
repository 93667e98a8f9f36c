"""fspk case show, list and log"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.exhibits import show_exhibits
from forensic_spk.cli.casework.questions import show_groups, show_questions
from forensic_spk.errors import CaseError
from forensic_spk.remarks import sentences

if TYPE_CHECKING:
    from forensic_spk.casework.case import Case


def show(case_dir: o.CaseDir = None, json: o.Json = False) -> None:
    """Show a case: its particulars, exhibits, questions, comparisons and reports.

    Example: fspk case show --case cases/2027-014
    """
    case = o.open_case(case_dir)
    if json:
        return terminal.emit(_as_json(case))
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
    show_groups(list(case.groups.values()))
    show_questions(case)
    return _show_history(case)


def _as_json(case: "Case") -> dict[str, object]:
    return {
        "case": str(case.folder),
        **asdict(case.particulars),
        "plan": case.plan,
        "exhibits": list(case.exhibits.values()),
        "groups": list(case.groups.values()),
        "questions": list(case.questions.values()),
        "runs": [
            {
                "time": entry.time,
                "superseded": case.changed_since(entry),
                "obstacles": [why.message for why in case.obstacles(entry, run)],
                **asdict(run),
            }
            for entry, run in case.runs
        ],
        "quick_looks": [look for _, look in case.quick_looks],
        "approval": case.approval[1] if case.approval else None,
        "reports": [issued for _, issued in case.reports],
        "head": case.chain.head,
    }


def _show_history(case: "Case") -> None:
    for number, (entry, run) in enumerate(case.runs, 1):
        kind, state = "primary" if run.primary else "additional", "current."
        if obstacles := case.obstacles(entry, run):
            state = f"superseded. {sentences(obstacles)}"
        elif run.primary and (entry, run) != case.primary_run:
            state = "replaced."
        terminal.say(f"Run {number}, {entry.time}: {run.plan.system}, {kind}, {state}")
    for entry, look in case.quick_looks:
        terminal.say(f"Quick look, {entry.time}: {look.questioned}, {', '.join(look.known)}.")
    for entry, approval in case.approvals[-1:]:
        lapsed = "" if case.approval else " It has lapsed: the case has changed since."
        terminal.say(f"Approved by {approval.by}, {entry.time}.{lapsed}")
    for entry, issued in case.reports:
        kind = "final" if issued.final else "draft"
        kind += f", replaces {issued.replaces}" if issued.replaces else ""
        terminal.say(f"Report {issued.number} ({kind}): {', '.join(entry.files)}")
    if case.primary_run and case.obstacles(*case.primary_run):
        terminal.suggest("fspk compare, before a final report")


def list_cases(
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="Default: here, and all made on this machine.")
    ] = None,
    json: o.Json = False,
) -> None:
    """List cases.

    Example: fspk case list cases
    """
    from forensic_spk.casework.case import Case
    from forensic_spk.casework.locations import known_cases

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


def log(case_dir: o.CaseDir = None, json: o.Json = False) -> None:
    """Print the audit trail.

    Example: fspk case log --json
    """
    from forensic_spk.casework.summary import summarise

    case = o.open_case(case_dir)
    if json:
        return terminal.emit({"entries": case.chain.entries, "head": case.chain.head})
    rows = [
        (e.number, e.time, e.who, e.action, summarise(case, e, bench=True))
        for e in case.chain.entries
    ]
    terminal.table(("#", "Time", "Who", "Action", "What"), rows)
    return terminal.say(f"Head: {case.chain.head}")
