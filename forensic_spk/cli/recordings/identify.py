"""fspk identify"""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    pass


def identify(
    files: o.Files,
    gallery: Annotated[str, Option(metavar="SOURCE", help="The known speakers.")],
    system: o.System = "",
    top: Annotated[int, Option(min=1, metavar="N", help="How many candidates to list.")] = 5,
    open_set: Annotated[
        bool, Option("--open-set", help="Allow the answer 'none of these'.")
    ] = False,
    train_data: o.TrainData = None,
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Rank known speakers for each recording. A hit is a lead, and no LR.

    Example: fspk identify calls/ --gallery suspects/ --open-set
    """
    from forensic_spk.research.identification import identify

    with terminal.working(scheduler):
        found = identify(
            files,
            gallery,
            system,
            top=top,
            open_set=open_set,
            selection=o.selection(track, channel, ranges),
            train_data=train_data,
        )
    if json:
        terminal.emit(found)
    else:
        rows = [
            (
                one.name,
                one.best or "none of these",
                ", ".join(f"{c.speaker} {c.score:.1f}" for c in one.candidates),
            )
            for one in found.recordings
            if not one.error
        ]
        terminal.table(
            ("Recording", "Best", f"Candidates among {found.speakers}, by {found.system}"), rows
        )
        terminal.say(found.notice, "yellow")
    for one in found.recordings:
        if one.error:
            terminal.error(one.error)
    if any(one.error for one in found.recordings):
        raise Exit(1)
