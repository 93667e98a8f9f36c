"""fspk report"""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Option, prompt

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def report(
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Also copy it here. A .html name skips the PDF.")
    ] = None,
    final: Annotated[bool, Option("--final", help="Refuse while anything is missing.")] = False,
    paper: o.Paper = "a4",
    templates: o.Templates = None,
    sign: Annotated[
        Path | None,
        Option(
            metavar="KEY.p12",
            help="Sign with this PKCS#12 key. Password: FSPK_KEY_PASSWORD, or asked.",
        ),
    ] = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Issue the next numbered report, as PDF and HTML.

    Example: fspk report --final --output report.pdf
    """
    from forensic_spk.report.issue import issue_report
    from forensic_spk.report.rendering import Key

    case, key = o.open_case(case_dir), None
    if sign:
        password = os.environ.get("FSPK_KEY_PASSWORD")
        if password is None and sys.stdin.isatty():
            password = prompt(
                "The key's password", "", hide_input=True, show_default=False, err=True
            )
        key = Key(sign, password or "")
    with terminal.working():
        issued = issue_report(case, output, final=final, paper=paper, templates=templates, key=key)
    if json:
        return terminal.emit(issued)
    terminal.say(f"Report {issued.number}{'' if issued.final else ' (DRAFT)'}: {issued.path}")
    if issued.missing:
        terminal.say(
            "It stays a draft until these are given:\n"
            + "\n".join(f"  {m}" for m in issued.missing),
            "yellow",
        )
    return terminal.suggest(
        "fspk case export --output FILE.zip"
        if issued.final
        else "fspk case set --help, then fspk report --final"
    )
