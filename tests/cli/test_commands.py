import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from forensic_spk.testing.voices import Speaker, write_population, write_wav


def snapshot(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name != ".lock"}


def test_the_demo_ends_in_a_pdf_that_says_synthetic_on_every_page(run):
    done = run("demo", "--json")
    same, other = done.json["comparisons"]
    assert same["log10_lr"] > 0 > other["log10_lr"]
    assert {"evidence_name", "speaker", "withheld"} <= same.keys()
    assert {"cllr", "cllr_min", "eer"} <= same["validation"].keys()
    assert "synthetic" in done.err
    assert all(
        "voices are synthetic" in page.extract_text()
        for page in PdfReader(done.json["report"]).pages
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evidence add missing.wav", "does not exist"),
        ("evidence add empty.wav", "empty"),
        ("evidence add silent.wav", "silent"),
        ("evidence add text.wav", "not audio"),
        ("evidence add good.wav --channel 2", "no channel 2"),
        ("evidence add good.wav --range 50-60", "ends at"),
        ("evidence add good.wav --sex x", "F or M"),
        ("evidence withdraw E9 --reason r", "No evidence E9"),
        ("compare --system nonsense", "Unknown system"),
        ("compare --population nonsense", "neither a registered"),
        ("compare --population tiny", "too small"),
        ("compare --population tiny/synthetic-M0", "--each-file-is-a-session"),
        ("compare --where accent=x", "COLUMN=VALUE"),
        ("population add tiny tiny", "too small"),
        ("case set --population builtin", "--reason"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_case_as_it_was(run, case, words, cause):
    Path("empty.wav").touch()
    Path("text.wav").write_text("Not audio. " * 200)
    write_wav(Path("silent.wav"), np.zeros(16000))
    Speaker(1).write(Path("good.wav"), 2)
    if "tiny" in words:
        write_population(Path("tiny"), [Speaker(0), Speaker(1)], 2, 2)
    before = snapshot(case.folder)
    done = run(*words.split(), "--case", case.folder)
    assert (done.status, done.err.count("Error:")) == (1, 1)
    assert cause in done.err
    assert snapshot(case.folder) == before


def test_the_case_is_the_option_else_the_variable_else_the_folder_above(
    run, case, new_case, monkeypatch
):
    assert "fspk case new" in run("case", "show").err
    monkeypatch.chdir(case.folder / "exhibits")
    assert run("case", "show", "--json").json["title"] == "Test case"
    monkeypatch.setenv("FSPK_CASE", str(new_case.folder))
    assert run("case", "show", "--json").json["title"] == "new"
    assert run("case", "show", "--case", case.folder, "--json").json["title"] == "Test case"
    assert str(new_case.folder) in run("case", "list").out
    assert run("case", "show", "--nonsense").status == 2


def test_a_case_with_no_population_prints_the_ways_on(run, new_case, voices, monkeypatch):
    monkeypatch.chdir(new_case.folder)
    run("evidence", "add", voices["questioned"])
    run("reference", "add", voices["same"], "--speaker", "A")
    assert "--population builtin" in run("compare").err
    assert run("compare", "--population", "builtin").out.startswith("Investigative")


def test_one_bad_file_in_a_folder_is_named_and_a_duplicate_is_recognised(run, new_case):
    for name, seed in (("a", 1), ("b", 2), ("copy of a", 1)):
        Speaker(seed).write(Path(f"in/{name}.wav"), 2)
    Path("in/bad.mp3").write_text("x" * 999)
    done = run("evidence", "add", "in", "--case", new_case.folder)
    assert done.status == 1 and "bad.mp3" in done.err
    assert "copy of a.wav is already in the case as E1" in done.out
    assert len(run("evidence", "list", "--case", new_case.folder, "--json").json["exhibits"]) == 2


def test_a_selection_supersedes_and_goes_on_the_trail(run, case, monkeypatch):
    monkeypatch.chdir(case.folder)
    Path("labels.txt").write_text("1\t6\tcaller\n6\t9\tofficer\n")
    run(
        "evidence",
        "select",
        "e1",
        "--segments",
        "labels.txt",
        "--label",
        "Caller",
        "--reason",
        "Officer speaks",
    )
    assert "superseded" in run("case", "show").out
    assert "0:01.0–0:06.0. Reason: Officer speaks" in run("case", "log").out


@pytest.mark.parametrize("terminal", [False, True])
def test_names_stay_text_in_the_terminal(run, new_case, voices, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.setenv("COLUMNS", "200")
    name = "[red]:smile:=İş\x1b[2J"
    shown = run(
        "reference", "add", voices["same"], "--speaker", name, "--case", new_case.folder
    ).out
    assert "[red]:smile:=İş\\x1b[2J" in shown


def test_inspect_measures_draws_and_describes(run, voices):
    (found,) = run(
        "inspect",
        voices["same"],
        "--phonetics",
        "--picture",
        "a.png",
        "--speech",
        "a.rttm",
        "--json",
    ).json["recordings"]
    assert (found["duration_s"], found["channels"], found["findings"]) == (10, 1, [])
    assert found["quality"]["pitch_hz"] == pytest.approx(found["phonetics"][0]["median"], rel=0.05)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert sum(
        float(line.split()[4]) for line in Path("a.rttm").read_text().splitlines()
    ) == pytest.approx(found["net_speech_s"], abs=0.05)


def test_without_pango_the_html_report_works_and_the_pdf_says_what_to_install(
    run, case, monkeypatch
):
    Path("weasyprint.py").write_text("raise OSError('cannot load library libpango')")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    assert "apt-get install libpango" in run("report", "--case", case.folder).err
    assert run("report", "--case", case.folder, "--output", "a.html", "--json").json["number"] == 1
    assert "PDF" in run("doctor").err


def test_light_commands_load_no_heavy_library(case):
    code = f"""
import sys
from forensic_spk.cli import main
main(["--help"]), main(["case", "show", "--case", {str(case.folder)!r}]), main(["plugins", "list"])
heavy = {{"scipy", "sklearn", "av", "matplotlib", "weasyprint", "onnxruntime"}}
sys.exit(", ".join(heavy & set(sys.modules)) or 0)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
