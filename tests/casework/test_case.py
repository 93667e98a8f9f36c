import pytest

import forensic_spk as fspk
from forensic_spk.audio.facts import Turn
from forensic_spk.casework.records import PERSONAL
from forensic_spk.casework.summary import summarise
from forensic_spk.errors import CaseError


def obstacles(case):
    return [one.code for one in case.obstacles(*case.primary_run)]


def test_a_new_examiner_inherits_nothing_personal(new_case):
    new_case.set(instructions="Compare.", **dict.fromkeys(PERSONAL, "Mine."))
    assert new_case.set(examiner="First") == new_case.set(examiner=" first ") == []
    emptied = new_case.set(examiner="Second", qualifications="My own.")
    assert {"declaration", "reviewer", "conclusion", "testimony"} <= set(emptied)
    kept = {name for name, text in vars(fspk.Case(new_case.folder).particulars).items() if text}
    assert kept == {"title", "examiner", "qualifications", "instructions"}


@pytest.mark.parametrize(
    "change",
    [
        lambda case: case.set(conclusion="Another."),
        lambda case: case.set(examiner="Another"),
        lambda case: case.note("For the report."),
        lambda case: fspk.withdraw(case, "R2", "Wrong man."),
        lambda case: fspk.mark_exhibit(case, "E1", "Schedule.", mark="AB/1"),
    ],
)
def test_an_approval_lapses_when_the_case_changes(case, change):
    case.approve("Second")
    case.note("Listened twice.", bench=True)
    fspk.export(case, "case.zip")
    assert case.approval[1].by == "Second"
    change(case)
    assert fspk.Case(case.folder).approval is None


def test_an_examiner_cannot_approve_their_own_case(new_case, run, monkeypatch):
    new_case.set(examiner="First", reviewer="Second")
    monkeypatch.chdir(new_case.folder)
    assert "Approved by Second" in run("case", "approve").out
    monkeypatch.setenv("FSPK_USER", "first")
    assert "A second examiner" in run("case", "approve").err


def test_a_bench_note_is_in_the_log_and_not_in_what_a_report_reads(new_case, run):
    run("case", "note", "A private doubt.", "--bench", "--case", new_case.folder)
    new_case.refresh()
    assert "A private doubt." in run("case", "log", "--case", new_case.folder).out
    assert not new_case.notes
    assert "doubt" not in summarise(new_case, new_case.chain.entries[-1])


def test_a_mark_and_a_date_are_kept_and_can_be_corrected_without_a_new_comparison(case, run):
    words = ["evidence", "set", "E1", "--reason", "Schedule.", "--case", case.folder]
    run(*words, "--mark", "AB/1", "--recorded", "2026-03-14T21:05")
    for date in ("03/04/2026", "2026-02-30", "2026-13", "yesterday"):
        assert "is not a date" in run(*words, "--recorded", date).err
    case.refresh()
    assert (case.exhibit("E1").mark, case.exhibit("E1").recorded) == ("AB/1", "2026-03-14 21:05")
    assert not obstacles(case)


def test_a_renamed_speaker_needs_a_new_comparison_and_two_spellings_can_be_joined(case):
    fspk.rename_speaker(case, "other", "SAME", "One man.")
    assert {one.speaker for one in case.active("reference")} == {"Same"}
    assert obstacles(case) == ["exhibits-changed"]
    assert fspk.rename_speaker(case, "Same", "SAME", "Capitals.").new == "SAME"


def test_turns_outlast_a_selection_and_a_stale_change_is_refused(case):
    turns, state = (Turn(0, 4, "caller"), Turn(4, 9, "officer")), case.exhibit("E1").state
    fspk.select(case, "E1", fspk.Selection(), "Listened.", turns=turns, state=state)
    fspk.select(case, "E1", fspk.Selection(ranges=((0, 4),)), "The caller.")
    assert fspk.Case(case.folder).exhibit("E1").turns == turns
    with pytest.raises(CaseError, match="has changed since"):
        fspk.select(case, "E1", fspk.Selection(), "From an old page.", state=state)
