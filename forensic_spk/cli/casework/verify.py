"""fspk verify"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def verify(
    bundle: Annotated[
        Path | None, Argument(metavar="BUNDLE", help="An exported case. Default: the case.")
    ] = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Compute every LR again from the exhibits.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="PDF", help="Check the audit trail against an issued report.")
    ] = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Check the audit trail and every stored file.

    Example: fspk verify 2027-014.zip --rerun --report report.pdf
    """
    from forensic_spk.casework.case import require_case
    from forensic_spk.disclosure.verify import verify

    with terminal.working():
        verdict = verify(bundle or require_case(case_dir), report=report, rerun=rerun)
    if json:
        terminal.emit(verdict)
    else:
        for line in verdict.checked:
            terminal.say(line)
        if verdict.ok:
            for name in verdict.unchecked:
                terminal.say(f"Not on the audit trail, so no part of the case: {name}", "yellow")
            terminal.say(
                f"Verified: {verdict.entries} entries and {verdict.files} files.\nHead: "
                f"{verdict.head}",
                "green",
            )
    for problem in verdict.problems:
        terminal.error(problem)
    if not verdict.ok:
        raise Exit(1)
