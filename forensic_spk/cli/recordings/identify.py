"""fspk identify"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.unusable import Skip, offering_to_skip

if TYPE_CHECKING:
    from forensic_spk.research.identification import Identification


def identify(
    files: o.Files,
    gallery: Annotated[str, Option(metavar="SOURCE", help="The known speakers: one or more.")],
    system: o.System = "",
    top: Annotated[int, Option(min=1, metavar="N", help="How many candidates to list.")] = 5,
    open_set: Annotated[
        bool, Option("--open-set", help="Allow the answer 'none of these'.")
    ] = False,
    strangers: Annotated[
        str | None,
        Option(metavar="SOURCE", help="Other speakers, who set the threshold for that answer."),
    ] = None,
    cache: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep the gallery's vectors here. Default: nowhere."),
    ] = None,
    skip_unusable: Skip = False,
    train_data: o.TrainData = None,
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    one_voice: o.OneVoice = False,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Search recordings for known speakers, in rank order. A hit is a lead, and no LR.

    Example: fspk identify calls/ --gallery suspects/
    """
    from forensic_spk.research.identification import identify

    with terminal.working(scheduler):
        found = offering_to_skip(
            lambda skip: identify(
                files,
                gallery,
                system,
                top=top,
                open_set=open_set,
                strangers=strangers,
                selection=o.selection(track, channel, ranges, one_voice=one_voice),
                train_data=train_data,
                cache=cache,
                skip_unusable=skip,
            ),
            skip_unusable,
        )
    if json:
        terminal.emit(found)
    else:
        (_by_speaker if found.speakers <= min(top, len(found.recordings) - 1) else _by_file)(found)
        _explain(found)
    for one in found.recordings:
        if one.error:
            terminal.error(one.error)
    if any(one.error for one in found.recordings):
        raise Exit(1)


def _by_speaker(found: "Identification") -> None:
    """For a few suspects and many calls."""
    from forensic_spk.audio.facts import clock

    for ranking in found.rankings:
        rows = [
            (
                rank,
                hit.path,
                f"{hit.score:.2f}",
                f"channel {hit.channel}, {clock(hit.start_s)}",
                "under the threshold"
                * (found.threshold is not None and hit.score <= found.threshold),
            )
            for rank, hit in enumerate(ranking.recordings, 1)
        ]
        terminal.say(f"Most like {ranking.speaker}:", "bold")
        terminal.table(("Rank", "Recording", "Score", "Voice first heard", ""), rows)
        terminal.say()


def _by_file(found: "Identification") -> None:
    searched = [one for one in found.recordings if one.candidates]
    rows = [
        (
            one.path,
            one.best or "none of these",
            ", ".join(f"{c.speaker} {c.score:.2f}" for c in one.candidates),
        )
        for one in sorted(searched, key=lambda one: -one.candidates[0].score)
    ]
    terminal.table(("Recording", "Best", f"Candidates among {found.speakers}"), rows)


def _explain(found: "Identification") -> None:
    for one in found.unusable:
        terminal.say(f"Left out {one}", "yellow")
    terminal.say(
        f"Scores by {found.system} count deviations above each recording's runners-up."
        if found.standardised
        else f"Scores by {found.system} are raw: their order counts, and their sign does not."
    )
    terminal.say(found.notice, "yellow")
