"""The `fspk` command. Each command parses, calls one function and renders.

Commands import what they need when they run, which keeps `--help` and the quick ones quick.
"""

import gc
import os
import sys
from collections.abc import Sequence

from forensic_spk.errors import FspkError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 done, 1 refused or failed, 2 wrong usage."""
    # fspk runs a task on each core itself. BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage: collecting as often as Python does only slows them.
    gc.set_threshold(100_000)
    from forensic_spk.cli import terminal
    from forensic_spk.cli.app import app

    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        app([word for word in words if word != "--debug"], prog_name="fspk")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        if "--debug" in words:
            raise
        terminal.error(_message(error))
        return 1
    finally:
        if arguments is None:
            # The process ends next, and need not search its objects for garbage first.
            gc.freeze()
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, FspkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return f"Unexpected {error!r}. Run the command again with --debug, and report what it prints."
