"""fspk verify"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.disclosure.verify import Verdict


def verify(
    bundle: Annotated[
        Path | None, Argument(metavar="BUNDLE", help="An exported case. Default: the case.")
    ] = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Compute every result again from the exhibits.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="PDF", help="Check the audit trail against an issued report.")
    ] = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Check the audit trail and every stored file.

    Exits with 1 if anything differs, and with 3 if a re-run needs another release.

    Example: fspk verify 2027-014.zip --rerun --report report.pdf
    """
    from forensic_spk.casework.locations import require_case
    from forensic_spk.disclosure.verify import verify

    with terminal.working():
        verdict = verify(bundle or require_case(case_dir), report=report, rerun=rerun)
    if json:
        terminal.emit(verdict)
    else:
        _show(verdict)
    for problem in verdict.problems:
        terminal.error(problem)
    if not verdict.ok:
        raise Exit(1 if verdict.problems else 3)


def _show(verdict: "Verdict") -> None:
    if verdict.stages:
        rows = [(one.run, one.name, one.status) for one in verdict.stages]
        terminal.table(("Run", "Stage", "Outcome"), rows)
    for line in verdict.checked:
        terminal.say(line)
    if verdict.problems:
        return
    for name in verdict.unchecked:
        terminal.say(f"Not on the audit trail, so no part of the case: {name}", "yellow")
    counts = f"{verdict.entries} entries and {verdict.files} files"
    terminal.say(f"Verified: {counts}.\nHead: {verdict.head}", "green")
    for run, needs in dict.fromkeys((one.run, one.needs) for one in verdict.stages if one.needs):
        terminal.say(f"Run {run} was not repeated in full. {needs} can repeat it.", "yellow")
