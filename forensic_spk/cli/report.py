"""fspk report, verify and demo."""

import os
import sys
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, prompt

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.compare import show_result

Paper = Annotated[Literal["a4", "letter"], Option(case_sensitive=False, help="The page size.")]
Templates = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="The laboratory's templates, logo and wording. Default: FSPK_TEMPLATES."
    ),
]


def report(
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Also copy it here. A .html name skips the PDF.")
    ] = None,
    final: Annotated[bool, Option("--final", help="Refuse while anything is missing.")] = False,
    paper: Paper = "a4",
    templates: Templates = None,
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


def verify(
    bundle: Annotated[
        Path | None, Argument(metavar="[BUNDLE]", help="An exported case. Default: the case.")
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
    from forensic_spk.analysis.verification import verify
    from forensic_spk.casework.case import require_case

    with terminal.working():
        verdict = verify(bundle or require_case(case_dir), report=report, rerun=rerun)
    if json:
        terminal.emit(verdict)
    else:
        for line in verdict.checked:
            terminal.say(line)
        if verdict.ok:
            terminal.say(
                f"Verified: {verdict.entries} entries and {verdict.files} files.\nHead: "
                f"{verdict.head}",
                "green",
            )
    for problem in verdict.problems:
        terminal.error(problem)
    if not verdict.ok:
        raise Exit(1)


def demo(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="Default: fspk-demo, numbered if taken.")
    ] = None,
    system: o.System = "classic",
    json: o.Json = False,
) -> None:
    """Run a whole case on generated voices, ending in a PDF. It needs no data and no network.

    Example: fspk demo
    """
    from dataclasses import asdict

    from forensic_spk.analysis.demo import demo
    from forensic_spk.report.issue import issue_report
    from forensic_spk.report.wording import load_wording

    names = (Path("fspk-demo" + f"-{n}" * (n > 1)) for n in count(1))
    terminal.say(load_wording().phrases["synthetic"], "bold yellow", stderr=json)
    with terminal.working():
        case, result = demo(folder or next(name for name in names if not name.exists()), system)
        if not json:
            show_result(result)
        issued = issue_report(case)
    if json:
        return terminal.emit({**asdict(result), "case": str(case.folder), "report": issued.path})
    terminal.say(f"Report: {issued.path}", "bold")
    return terminal.suggest("fspk compare QUESTIONED KNOWN, on recordings of your own")
