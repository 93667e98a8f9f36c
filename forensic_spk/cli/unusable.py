"""Going on without the recordings of a list that cannot be used."""

import sys
from collections.abc import Callable
from typing import Annotated, TypeVar

from typer import Exit, Option, confirm

from forensic_spk.cli import terminal

T = TypeVar("T")
Skip = Annotated[
    bool,
    Option("--skip-unusable", help="Leave out listed recordings that cannot be used, on record."),
]


def offering_to_skip(work: Callable[[bool], T], skip: bool) -> T:
    """`work(skip)`. Someone at a terminal is asked whether to go on, and need not start again."""
    from forensic_spk.populations.unusable import UnusableError, listing

    try:
        return work(skip)
    except UnusableError as error:
        if not sys.stdin.isatty():
            raise
        terminal.say(listing(error.recordings), "yellow", stderr=True)
    if not confirm("Go on without them, and record that?", err=True):
        raise Exit(1)
    return work(True)
