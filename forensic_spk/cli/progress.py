"""How far a job has come: a bar on a terminal, and in a log a line for each step that is slow."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from forensic_spk.parallel import Bar
from forensic_spk.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE_S = 2.0


class _Lines:
    def __init__(self) -> None:
        self._label, self._due = "", 0.0

    def update(self, label: str, done: int, total: int) -> None:
        if label != self._label:
            self._label, self._due = label, time.monotonic() + PATIENCE_S
        elif time.monotonic() > self._due:
            print(f"{printable(label)}...", file=sys.stderr)
            self._due = float("inf")


class _Drawn:
    def __init__(self, progress: "Progress") -> None:
        self._progress, self._task = progress, progress.add_task("", total=None)

    def update(self, label: str, done: int, total: int) -> None:
        self._progress.update(self._task, description=printable(label), completed=done, total=total)


@contextmanager
def display() -> Iterator[Bar]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left  {task.description}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as drawn:
        yield _Drawn(drawn)
