import os
import signal
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import forensic_spk as fspk
from forensic_spk.errors import CaseError
from forensic_spk.storage.files import sha256

SLIPPED = b"%PDF another opinion"
# Sends itself the signal as soon as an exhibit's audio has been written outside the case.
ENDED = """
import os, shutil, sys
from forensic_spk.cli import main
copy = shutil.copyfileobj
def copy_then_end(source, target, *more):
    copy(source, target, *more)
    if "exhibits/" in str(source.name):
        os.kill(os.getpid(), int(sys.argv[1]))
shutil.copyfileobj = copy_then_end
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def bundle(case):
    fspk.export(case, "case.zip")
    return "case.zip"


def repacked(source, changes):
    """With a manifest that agrees."""
    with zipfile.ZipFile(source) as old:
        members = {name: old.read(name) for name in old.namelist()} | changes
    payload = (f"{sha256(c)}  {name}\n" for name, c in members.items() if name.startswith("data/"))
    members["manifest-sha256.txt"] = "".join(payload)
    with zipfile.ZipFile("changed.zip", "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in members.items():
            new.writestr(name, content)
    return "changed.zip"


def test_the_populations_audio_travels_only_on_request(case):
    for name, wanted, count in (("without.zip", False, 0), ("with.zip", True, 45)):
        fspk.export(case, name, population_audio=wanted)
        assert sum("population/" in one for one in zipfile.ZipFile(name).namelist()) == count
        assert fspk.verify(name).ok


@pytest.mark.parametrize(
    "name", ["../outside", "data/../../outside", "data/exhibits/../../../outside", "data/plugin.py"]
)
def test_a_bundle_with_a_strange_path_is_refused(bundle, name):
    with pytest.raises(CaseError, match="no bundle may"):
        fspk.verify(repacked(bundle, {name: b"x"}))


def test_a_bundle_past_the_size_limit_or_with_a_swapped_file_fails(case, bundle, monkeypatch):
    changed = repacked(bundle, {f"data/{case.exhibit('E1').path}": os.urandom(9)})
    assert any("questioned.wav" in problem for problem in fspk.verify(changed).problems)
    monkeypatch.setattr("forensic_spk.disclosure.bundle.MAX_GB", 0.001)
    with pytest.raises(CaseError, match="limits"):
        fspk.verify(bundle)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data/reports/report-001.pdf", SLIPPED),
        (f"data/exhibits/{sha256(SLIPPED)}", SLIPPED),
        (f"data/population/{sha256(SLIPPED)}", SLIPPED),
        ("data/population/recordings.csv", SLIPPED),
        ("bag-info.txt", b"Audit-Trail-Head: " + b"0" * 64),
        ("bag-info.txt", b""),
    ],
)
def test_a_bundle_that_departs_from_its_trail_neither_verifies_nor_imports(bundle, name, content):
    assert fspk.verify(repacked(bundle, {})).ok
    changed = repacked(bundle, {name: content})
    (problem,) = fspk.verify(changed).problems
    assert name.removeprefix("data/") in problem
    with pytest.raises(CaseError, match="does not verify"):
        fspk.import_case(changed, "imported")
    assert not Path("imported").exists()


def test_an_imported_case_is_private_and_carries_the_trail_on(case, bundle, run, empty_home):
    assert run("case", "import", bundle, "imported").status == 0
    imported = fspk.Case("imported")
    assert imported.chain.entries[:-1] == case.chain.entries[:-1]
    assert imported.chain.entries[-1].action == "case.import"
    assert stat.S_IMODE(imported.folder.stat().st_mode) == 0o700
    assert {path.name for path in imported.folder.iterdir()} == {
        "audit.jsonl", "data", "exhibits", "results"
    }  # fmt: skip
    imported.note("Received.")
    assert fspk.verify(imported).ok
    assert "already a case" in run("case", "import", bundle, "imported").err
    assert "imported" in run("case", "list").out


def test_a_read_only_case_is_exported_and_left_alone(case, run, monkeypatch):
    # Permissions do not stop root, who runs CI.
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    (case.folder / ".lock").unlink()
    before = sorted(case.folder.rglob("*")), case.chain.path.read_bytes()
    done = run("case", "export", "--output", "case.zip", "--case", case.folder)
    assert (done.status, "does not record" in done.out) == (0, True)
    assert "read-only" in run("case", "note", "Lost?", "--case", case.folder).err
    assert (sorted(case.folder.rglob("*")), case.chain.path.read_bytes()) == before
    assert fspk.verify("case.zip").ok


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (signal.SIGTERM, "verify case.zip"),
        (signal.SIGHUP, "case export --case case --output out/again.zip"),
        (signal.SIGTERM, "case import case.zip out/imported"),
    ],
)
def test_a_signal_leaves_no_audio_outside_the_case(bundle, ending, words):
    (outside := Path("out").absolute()).mkdir()
    command = [sys.executable, "-c", ENDED, str(int(ending)), *words.split()]
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(outside)})
    assert done.returncode == 128 + ending
    assert not list(outside.iterdir())
