"""The `fspk` command. Each command parses, calls one function and renders.

Commands import what they need when they run, which keeps `--help` and the quick ones quick.
"""

import gc
import os
import signal
import sys
import time
from collections.abc import Sequence

from forensic_spk.errors import FspkError

STOPS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]
ECHO_S = 2.0
"""A signal this soon after the last is its echo, and must not cut the tidying up short."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 done, 1 refused or failed, 2 wrong usage.

    With no `arguments` it is the whole process, which a signal ends with 128 plus its number.
    """
    # fspk runs a task on each core itself. BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is not None:
        return _run(list(arguments), [])
    # Imports make many objects and no garbage. Searching them at Python's own pace costs 25 ms.
    gc.set_threshold(500_000)
    stops: list[tuple[int, float]] = []

    def stop(number: int, _frame: object) -> None:
        if not stops or time.monotonic() > stops[-1][1] + ECHO_S:
            stops.append((number, time.monotonic()))
            raise KeyboardInterrupt

    # One that is ignored, as under nohup, stays so.
    caught = [one for one in STOPS if signal.getsignal(one) != signal.SIG_IGN]
    status = 1
    try:
        for one in caught:
            signal.signal(one, stop)
        _quieten()
        status = _run(sys.argv[1:], stops)
        for one in caught:
            signal.signal(one, signal.SIG_DFL)
    except KeyboardInterrupt:
        pass
    # Spares Python its last search for garbage, which is 40 ms of every command.
    gc.freeze()
    return 128 + stops[0][0] if stops else status


def _quieten() -> None:
    """Libraries' warnings and logs are for --debug: what a user must know, fspk says itself."""
    if "--debug" not in sys.argv:
        import logging
        import warnings

        warnings.simplefilter("ignore")
        logging.getLogger().addHandler(logging.NullHandler())
        sys.unraisablehook = lambda _: None


def _run(words: list[str], stops: Sequence[object]) -> int:
    try:
        from forensic_spk.cli.app import app

        app([word for word in words if word != "--debug"], prog_name="fspk")
    except SystemExit as end:
        return int(end.code or 0)
    except Exception as error:
        if "--debug" in words:
            raise
        # An interrupted import of a compiled library comes out as an error of its own.
        if not stops:
            from forensic_spk.cli import terminal

            terminal.error(_message(error))
        return 1
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, FspkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return f"Unexpected {error!r}. Run the command again with --debug, and report what it prints."
