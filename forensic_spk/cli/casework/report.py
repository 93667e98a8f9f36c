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
    leave_out: Annotated[
        list[str] | None,
        Option(
            metavar="EXHIBIT",
            help="Show no figures of this withdrawn exhibit. Repeatable. Default: as in the last "
            "report; '' for none.",
        ),
    ] = None,
    phonetics: Annotated[
        bool, Option("--phonetics", help="Add pitch and formants (the phonetics extra).")
    ] = False,
    paper: o.Paper = "a4",
    templates: o.Templates = None,
    sign: Annotated[
        Path | None,
        Option(
            metavar="KEY.p12",
            help="Sign with this PKCS#12 key. Password: FSPK_KEY_PASSWORD, or asked.",
        ),
    ] = None,
    catalogue: Annotated[
        Path | None,
        Option(metavar="FILE.po", help="Issue nothing: write every sentence, to be translated."),
    ] = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Issue the next numbered report, as PDF and HTML.

    Example: fspk report --final --output report.pdf
    """
    if catalogue:
        return _write_catalogue(catalogue, templates, json)
    from forensic_spk.report.issue import issue_report
    from forensic_spk.report.pdf import Key

    case = o.open_case(case_dir)
    key = Key(sign, _password()) if sign else None
    with terminal.working():
        issued = issue_report(
            case,
            output,
            final=final,
            paper=paper,
            templates=templates,
            key=key,
            leave_out=leave_out or None,
            phonetics=phonetics,
        )
    if json:
        return terminal.emit(issued)
    terminal.say(f"Report {issued.number}{'' if issued.final else ' (DRAFT)'}: {issued.path}")
    if issued.replaces:
        terminal.say(f"It replaces report {issued.replaces}, and says what changed.")
    for heading, commands in (
        ("It stays a draft until these are given:", issued.missing),
        ("English or US federal rules ask an expert for these too:", issued.unstated),
    ):
        if commands:
            terminal.say("\n  ".join([heading, *commands]), "yellow")
    for note in issued.notes:
        terminal.say(note, "yellow")
    return terminal.suggest(
        "fspk case export --output FILE.zip"
        if issued.final
        else "fspk case set --help, then fspk report --final"
    )


def _password() -> str:
    password = os.environ.get("FSPK_KEY_PASSWORD")
    if password is None and sys.stdin.isatty():
        password = prompt("The key's password", "", hide_input=True, show_default=False, err=True)
    return password or ""


def _write_catalogue(path: Path, templates: Path | None, json: bool) -> None:
    from forensic_spk.report.catalogue import write_catalogue

    left = write_catalogue(path, templates)
    if json:
        return terminal.emit({"path": str(path), "untranslated": left})
    return terminal.say(
        f"Wrote {path}, with {left} sentences to translate. Set its Language, and keep it as "
        "messages.po in the laboratory's templates folder."
    )
