"""What fspk 0.1.0 stored opens whole. `make_archive.py` wrote the archive, at commit db66d96."""

import io
import tarfile
import zipfile
from pathlib import Path

import pytest

import forensic_spk as fspk
from forensic_spk.casework.exhibits import load_exhibit, measure_again
from forensic_spk.casework.results import read_result
from forensic_spk.errors import CaseError

LOG10_LRS = [0.5811262288882427, -0.81]


@pytest.fixture
def old(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("FSPK_HOME", str(tmp_path / "home"))
    # A registered population names its audio by absolute paths.
    registered = tmp_path / "home/populations/men.npz"
    with zipfile.ZipFile(io.BytesIO(registered.read_bytes())) as stored:
        members = {name: stored.read(name) for name in stored.namelist()}
    here = tmp_path.as_posix().encode()
    members["header.json"] = members["header.json"].replace(b"/tmp/fspk-release", here)
    with zipfile.ZipFile(registered, "w") as moved:
        for name, content in members.items():
            moved.writestr(name, content)
    return fspk.Case("case")


def test_it_shows_its_results_as_stored_and_asks_for_a_new_comparison(old, run):
    result = read_result(old, old.primary_run[1])
    assert [one.log10_lr for one in result.comparisons] == LOG10_LRS
    assert [one.held_by for one in result.comparisons] == ["", "validation"]
    assert "made by fspk 0.1.0" in run("case", "show", "--case", "case").out
    assert "E1: Sealed." in run("case", "log", "--case", "case").out
    with pytest.raises(CaseError, match="fspk compare"):
        fspk.issue_report(old, "new.html", final=True)
    page = Path(fspk.issue_report(old, "new.html").path).read_text("utf-8")
    assert "about 3.8 times" in page and "about 6.4 times" in page


def test_new_entries_leave_the_old_bytes_alone(old):
    before = old.chain.path.read_bytes()
    old.note("Years later.")
    assert old.chain.path.read_bytes().startswith(before)
    assert [entry.format for entry in old.chain.entries[-2:]] == [1, 2]
    assert fspk.verify(old).ok


def test_its_bundle_verifies_and_imports(old):
    assert fspk.verify("case.zip").ok
    assert fspk.import_case("case.zip", "imported").exhibits == old.exhibits


def test_a_rerun_names_the_release_that_can_repeat_it(old, run):
    done = run("verify", "case.zip", "--rerun")
    assert (done.status, done.err) == (3, "")
    assert "made by another revision" in done.out and "fspk 0.1.0 can repeat it" in done.out


def test_it_takes_a_new_comparison_with_its_population_and_trained_system(old):
    same, other = fspk.compare(old, fspk.Plan(system="lab")).comparisons
    assert same.log10_lr > other.log10_lr
    assert [entry.action for entry in old.chain.entries[-4:-1]] == ["exhibit.measure"] * 3
    assert old.primary_run == old.runs[1]
    assert fspk.issue_report(old, "new.html", final=True).replaces == 1
    verdict = fspk.verify(old, rerun=True)
    assert {one.status for one in verdict.stages if one.run == 2} == {"reproduced"}
    assert not verdict.problems and "reads only the first 9 entries" in verdict.checked[-1]


@pytest.mark.parametrize(
    "renew",
    [measure_again, lambda case: fspk.select(case, "E1", case.exhibit("E1").selection, "Again.")],
)
def test_ranges_move_to_the_files_clock_once_and_keep_their_voice(old, renew):
    case = fspk.Case("late")
    assert load_exhibit(case, case.exhibit("E1")).voice.spans[0, 0] > 4.9
    renew(case)
    renew(case)
    exhibit = case.exhibit("E1")
    assert exhibit.selection.ranges[0] == pytest.approx((5, 9), abs=0.1)
    assert exhibit.description.revision > 1
    assert exhibit.description.quality.pitch_hz < 150
