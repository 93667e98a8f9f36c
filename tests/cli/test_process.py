"""What only a whole process shows: signals, warnings and control codes."""

import signal
import subprocess
import sys

import pytest

PROGRAM = """
import logging, os, sys, tempfile, time, warnings
from forensic_spk.cli import main
{prelude}
sys.exit(main())
"""
COMMAND = """
from forensic_spk.cli.app import app

@app.command()
def work(number: int):
    warnings.warn("a library's warning")
    logging.getLogger("library").warning("a library's log")
    with tempfile.TemporaryDirectory(dir="."):
        if number:
            try:
                os.kill(os.getpid(), number)
                time.sleep(30)
            finally:
                os.kill(os.getpid(), number)
"""
INTERRUPTED_IMPORT = """
class Finder:
    def find_spec(name, *_):
        if name == "typer":
            try:
                os.kill(os.getpid(), 2)
                time.sleep(30)
            except KeyboardInterrupt:
                raise {raised}

sys.meta_path.insert(0, Finder)
"""


def fspk(prelude, *words):
    command = [sys.executable, "-c", PROGRAM.format(prelude=prelude), *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=default_signals)


def default_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_and_its_echo_leave_no_temporary_folder(number, tmp_path):
    done = fspk(COMMAND, "work", int(number))
    assert (done.returncode, done.stderr.strip()) == (128 + number, "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("raised", ["KeyboardInterrupt", "ImportError"])
def test_ctrl_c_at_start_up_shows_no_traceback(raised):
    done = fspk(INTERRUPTED_IMPORT.format(raised=raised), "--help")
    assert (done.returncode, done.stderr) == (130, "")


def test_the_warnings_of_libraries_are_shown_only_with_debug():
    assert not fspk(COMMAND, "work", 0).stderr
    shown = fspk(COMMAND, "work", 0, "--debug").stderr
    assert "a library's warning" in shown and "a library's log" in shown


@pytest.mark.parametrize(
    "words", [["ODD"], ["--ODD"], ["doctor", "ODD"], ["diarize", "a", "--speakers", "ODD"]]
)
def test_a_usage_error_repeats_no_control_code(run, words):
    done = run(*(word.replace("ODD", "x\x1b[2J\x9b") for word in words))
    assert done.status == 2 and "\x1b[2J" not in done.err and "\x9b" not in done.err
