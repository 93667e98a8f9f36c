"""fspk review"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def review(
    exhibits: Annotated[list[str] | None, Argument(metavar="EXHIBIT", help="Default: all.")] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE.html", help="Default: review.html in the case.")
    ] = None,
    case_dir: o.CaseDir = None,
) -> None:
    """Write one offline page on which to see and hear what was analysed.

    Example: fspk review E1 R2
    """
    from forensic_spk.listening.page import review

    with terminal.working():
        path = review(o.open_case(case_dir), exhibits or (), output)
    terminal.say(f"Wrote {path}. It holds the exhibits' audio: keep it as you keep them.")
    terminal.suggest("open it in a browser, listen, then fspk compare")
