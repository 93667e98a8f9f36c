"""fspk demo"""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.results import show_result


def demo(
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="Default: fspk-demo, numbered if taken.")
    ] = None,
    system: o.System = "classic",
    json: o.Json = False,
) -> None:
    """Run a whole case on generated voices, ending in a PDF. It needs no data and no network.

    Example: fspk demo
    """
    from dataclasses import asdict

    from forensic_spk.casework.demo import demo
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
