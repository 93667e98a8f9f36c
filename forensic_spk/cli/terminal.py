"""Writing to the terminal. Users' text is never read as markup or as control codes."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from forensic_spk.text import printable

PLAIN_ROWS = 300


def say(text: str = "", style: str = "", *, stderr: bool = False, wrap: bool = True) -> None:
    """Wrapped on a terminal; in a pipe, each message stays on its line."""
    stream = sys.stderr if stderr else sys.stdout
    if stream.isatty():
        from rich.console import Console
        from rich.text import Text

        Console(file=stream).print(Text(printable(text), style), soft_wrap=not wrap)
    else:
        encoding = stream.encoding or "utf-8"
        print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def error(message: str) -> None:
    say(f"Error: {message}", "red", stderr=True)


def suggest(command: str, *values: object) -> None:
    """Name the next step, fit to be pasted: on one line, with each ``{}`` a quoted value."""
    quoted = (shlex.quote(str(value)) for value in values)
    say(f"Next: {command.format(*quoted)}", "dim", stderr=True, wrap=False)


def emit(value: object) -> None:
    """Print `value` as JSON."""
    from forensic_spk.storage.files import to_json

    sys.stdout.flush()
    sys.stdout.buffer.write(to_json(value))
    sys.stdout.buffer.flush()


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that fold to a terminal's width. In a pipe, or when long, a row is one line."""
    cells = [[printable(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    if sys.stdout.isatty() and len(cells) <= PLAIN_ROWS:
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        columns = (Column(Text(heading), overflow="fold") for heading in headings)
        grid = Table(*columns, box=None, pad_edge=False, show_header=any(headings))
        for row in cells:
            grid.add_row(*map(Text, row))
        Console().print(grid)
    elif lines := [list(headings)] * any(headings) + cells:
        widths = [min(max(map(len, column)), 48) for column in zip(*lines, strict=True)]
        say("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1%}"


def decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


@contextmanager
def working(scheduler: str | None = None) -> Iterator[None]:
    """Show the progress of what runs inside, on a cluster if one is named."""
    from forensic_spk.cli.progress import display
    from forensic_spk.parallel import cluster, showing

    with showing(display), cluster(scheduler):
        yield
