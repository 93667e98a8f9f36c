"""fspk review"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.exhibits import show_exhibits

if TYPE_CHECKING:
    from forensic_spk.casework.case import Case


def review(
    exhibits: Annotated[list[str] | None, Argument(metavar="EXHIBIT", help="Default: all.")] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE.html", help="Default: review.html in the case.")
    ] = None,
    apply: Annotated[
        Path | None, Option(metavar="FILE", help="Put edits that the page saved on the trail.")
    ] = None,
    case_dir: o.CaseDir = None,
) -> None:
    """Write an offline page on which to listen, correct turns and choose the speech to analyse.

    Example: fspk review E1 R2
    """
    if apply and (exhibits or output):
        raise BadParameter("--apply takes no exhibits and no --output: the file names its own.")
    case = o.open_case(case_dir)
    return _apply(case, apply) if apply else _write(case, exhibits or [], output)


def _write(case: "Case", exhibits: list[str], output: Path | None) -> None:
    from forensic_spk.listening import page

    with terminal.working():
        path = page.review(case, exhibits, output)
    if beside := page.audio_files(path):
        folder = beside.pop().parent
        terminal.say(
            f"Wrote {path}, and the exhibits' audio in {folder}. Keep the two together, and as "
            "you keep the exhibits."
        )
    else:
        terminal.say(f"Wrote {path}. It holds the exhibits' audio: keep it as you keep them.")
    terminal.suggest("open it in a browser, listen, then fspk review --apply FILE or fspk compare")


def _apply(case: "Case", path: Path) -> None:
    from forensic_spk.listening.edits import apply_edits

    applied = apply_edits(case, path)
    show_exhibits(applied.changed)
    if applied.already:
        terminal.say(f"Applied before, and left as they are: {', '.join(applied.already)}.")
    if applied.changed and case.runs:
        terminal.say("Results that rested on the earlier selection are superseded.")
    for error in applied.refused:
        terminal.error(str(error))
    if applied.refused:
        raise Exit(1)
    terminal.suggest("fspk review to go on editing, or fspk compare")
