"""The docs' commands and code run as they stand, and the wheel works outside the checkout."""

import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S
    )


@pytest.fixture
def readers_files(listing, voices):
    shutil.copy(voices["questioned"], "call.wav")
    shutil.copy(voices["same"], "interview.wav")
    text = listing.read_text("utf-8-sig")
    Path("population.csv").write_text(re.sub("(?m)^synthetic", f"{listing.parent}/synthetic", text))


@pytest.mark.parametrize("page", ["tutorial.md", "exhibits.md", "research.md"])
def test_the_commands_run(readers_files, run, monkeypatch, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    for command, *words in map(shlex.split, lines):
        if command == "cd":
            monkeypatch.chdir(*words)
        else:
            done = run(*words)
            assert done.status == 0, (words, done.err)


@pytest.mark.parametrize("page", ["api.md", "plugins.md"])
def test_the_code_runs(readers_files, page):
    (code,) = blocks(page, "python")
    exec(code, {"__name__": "example"})


def test_the_command_reference_is_current():
    generated = subprocess.check_output(
        [sys.executable, ROOT / "scripts/command_reference.py"], text=True
    )
    assert generated == (ROOT / "docs/commands.md").read_text("utf-8"), "Run: make docs"
    assert all("\n    fspk " in section for section in generated.split("\n## ")[1:])


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_wheel_works_outside_the_checkout(voices):
    import os

    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(Path().glob("*.whl"))).extractall("site")
    assert Path("site/forensic_spk/py.typed").exists()
    # -S skips the editable install's path file, so only the wheel and the libraries are seen.
    libraries = Path(pytest.__file__).parents[1]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(Path("site").absolute()), str(libraries)])
    }
    for words in (
        ["compare", voices["questioned"], voices["same"]],
        ["demo", "--system", "hdcc+gmm"],
        ["plugins", "new", "example"],
    ):
        subprocess.run(
            [sys.executable, "-S", "-m", "forensic_spk", *words], env=environment, check=True
        )
    assert Path("fspk-demo/reports/report-001.pdf").exists()
