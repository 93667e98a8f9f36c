"""fspk setup"""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def setup(
    save: Annotated[
        Path | None,
        Option(metavar="DIR", help="Only download, into a folder to carry to an offline machine."),
    ] = None,
    source: Annotated[
        Path | None, Option("--from", metavar="DIR", help="Install from such a folder.")
    ] = None,
    json: o.Json = False,
) -> None:
    """Get both networks and the practice population (700 MB). Run it again to resume.

    Example: fspk setup
    """
    if save and source:
        raise BadParameter("Give either --save or --from.")
    from forensic_spk.installation import setup

    steps = []
    with terminal.working():
        for step in setup.save(save) if save else setup.set_up(source):
            steps.append(step)
            if step.state == "FAILED":
                terminal.error(step.detail)
            elif not json:
                terminal.say(f"{step.name}: {step.state}.")
    if json:
        terminal.emit({"parts": steps})
    if missing := [step.name for step in steps if step.state == "FAILED"]:
        terminal.say(f"Still missing: {', '.join(missing)}. fspk works without.", stderr=True)
        raise Exit(1)
    if not json:
        terminal.suggest(*("fspk setup --from {}", save) if save else ("fspk compare A B",))
