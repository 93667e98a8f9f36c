"""FSPK_TEST_KILLS=200 runs the long version."""

import os
import random
import resource
import subprocess
import sys
import time

import pytest

import forensic_spk as fspk
from forensic_spk.testing import Speaker

KILLS = int(os.environ.get("FSPK_TEST_KILLS", "6"))
# Loads first and says so, so that kills land in the work and not in the imports.
WRITER = """
import sys
import forensic_spk as fspk
case, action, argument = fspk.Case(sys.argv[1]), *sys.argv[2:]
call = {"add": fspk.add_evidence, "compare": fspk.compare, "report": fspk.issue_report}[action]
print("ready", flush=True)
for n in range(50):
    if action == "add":
        call(case, [argument], fspk.Selection(ranges=((0, 9 + len(case.exhibits) / 1000),)))
    else:
        call(case)
    print(len(case.chain.entries), case.chain.head, flush=True)
"""


def test_kills_lose_no_acknowledged_action(case, voices, tmp_path):
    import shutil

    rng = random.Random(0)
    for number in range(KILLS):
        if number % 6 == 0:
            folder = shutil.copytree(case.folder, tmp_path / f"copy-{number}")
        action, within_s = [("report", 5.0), ("compare", 0.8), ("add", 0.2)][number % 6 // 2]
        command = [sys.executable, "-c", WRITER, folder, action, voices["questioned"]]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            assert writer.stdout.readline() == "ready\n"
            time.sleep(rng.uniform(0, within_s))
            writer.kill()
            acknowledged = [line.split() for line in writer.stdout if line.endswith("\n")]
        assert fspk.verify(folder).ok
        after = fspk.Case(folder)
        assert all(after.chain.hash_of(int(count)) == head for count, head in acknowledged)
        after.note("The case still takes entries.")


def test_eight_writers_at_once_lose_nothing(new_case, tmp_path):
    paths = [Speaker(n).write(tmp_path / f"{n // 2}" / f"{n}.wav", 2) for n in range(16)]
    command = [sys.executable, "-m", "forensic_spk", "evidence", "add", "--case", new_case.folder]
    writers = [subprocess.Popen([*command, tmp_path / str(n)]) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    new_case.refresh()
    assert {one.name for one in new_case.exhibits.values()} == {path.name for path in paths}
    assert fspk.verify(new_case).ok


@pytest.mark.parametrize(
    "words", [("case", "note", "x" * 500), ("evidence", "add", "a.wav"), ("compare",)]
)
def test_a_write_that_finds_no_room_leaves_the_case_as_it_was(case, words):
    Speaker(7).write(case.folder.parent / "a.wav", 2)
    before = (case.folder / "audit.jsonl").read_bytes()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "forensic_spk", *words, "--case", case.folder],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100,) * 2),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "Error: File too large.")
    assert (case.folder / "audit.jsonl").read_bytes() == before
    assert fspk.verify(case).ok
    assert not list(case.folder.rglob("*.partial"))
