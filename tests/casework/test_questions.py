import pytest

import forensic_spk as fspk
from forensic_spk.casework.questions import tasks
from forensic_spk.errors import CaseError
from forensic_spk.testing import Speaker

BOTH = {"same_speaker": "It is he.", "different_speaker": "It is another man."}


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    return [Speaker(101).write(folder / f"call-{n}.wav", 10, n) for n in (3, 4)]


@pytest.fixture
def case(case, calls):
    """With three calls and two speakers."""
    fspk.add_evidence(case, calls, sex="M")
    return case


def asked(case):
    return [(t.question, list(t.exhibits), t.speaker) for t in tasks(case)]


def test_a_group_stands_in_for_its_members_until_it_is_withdrawn(case):
    assert len(asked(case)) == 6
    fspk.add_group(case, "The caller", ["E1", "call-4.wav"], "One line.")
    assert [ids for _, ids, speaker in asked(case) if speaker == "Same"] == [["E1", "E3"], ["E2"]]
    assert fspk.add_group(case, "the caller", ["E1", "E2"], "Listened again.").id == "G1"
    fspk.withdraw(case, "E2", "Wrong file.")
    assert [ids for _, ids, speaker in asked(case) if speaker == "Same"] == [["E1"], ["E3"]]
    fspk.withdraw_group(case, "G1", "One call is left.")
    assert {task.evidence_id for task in tasks(case)} == {"E1", "E3"}


def test_questions_replace_every_pair_and_follow_a_renamed_speaker(case, run, monkeypatch):
    monkeypatch.chdir(case.folder)
    both = ["--same-speaker", "It is he.", "--different-speaker", "Not he."]
    assert run("evidence", "group", "Caller", "E1", "E2", "--reason", "One line.").status == 0
    assert run("question", "add", "caller", "same", *both, "--json").json["evidence"] == "G1"
    run("question", "add", "E3", "Other", *both)
    run("reference", "rename", "Same", "Sam", "--reason", "Mistyped.")
    case.refresh()
    assert asked(case) == [("Q1", ["E1", "E2"], "Sam"), ("Q2", ["E3"], "Other")]
    assert not {"same_speaker", "different_speaker"} & set(case.missing())
    run("question", "withdraw", "q1", "--reason", "Not asked.")
    run("reference", "withdraw", "R2", "--reason", "Wrong man.")
    listed = run("question", "list").out
    assert "Q1 (withdrawn)" in listed and "Q2 (its recordings are withdrawn)" in listed
    assert "Same is now Sam. Reason: Mistyped." in run("case", "log").out


def test_what_cannot_be_asked_is_refused_and_not_recorded(case):
    fspk.add_group(case, "Caller", ["E1", "E2"], "One line.")
    fspk.add_question(case, "G1", "Same", **BOTH)
    fspk.select(case, "E3", fspk.Selection(), "A woman.", sex="F")
    head = case.chain.head
    for cause, action in {
        "two or more": lambda: fspk.add_group(case, "B", ["E3", "e3"], "r"),
        "already in the group": lambda: fspk.add_group(case, "B", ["E1", "E2"], "r"),
        "both sexes": lambda: fspk.add_group(case, "Caller", ["E1", "E3"], "r"),
        "Give the name first": lambda: fspk.add_group(case, "E1", ["E2", "E3"], "r"),
        "No evidence R1": lambda: fspk.add_group(case, "B", ["E3", "R1"], "r"),
        "--reason": lambda: fspk.add_group(case, "Caller", ["E1", "E2"], " "),
        "Q1 already asks": lambda: fspk.add_question(case, "Caller", "Same", **BOTH),
        "Its speakers: Same, Other": lambda: fspk.add_question(case, "E1", "Nobody", **BOTH),
        "needs both": lambda: fspk.add_question(case, "E1", "Same", **BOTH | {"same_speaker": ""}),
    }.items():
        with pytest.raises(CaseError, match=cause):
            action()
    assert fspk.Case(case.folder).chain.head == head


def test_compare_answers_the_questions_alone_and_a_new_one_needs_it_again(case):
    fspk.add_group(case, "Caller", ["E1", "E2"], "One line.")
    fspk.add_question(case, "Caller", "Same", **BOTH)
    result = fspk.compare(case)
    (answer,) = result.comparisons
    assert (answer.question, answer.evidence_name) == ("Q1", "Caller")
    assert set(result.recordings) == {"E1", "E2", "R1"}
    assert 0 < answer.log10_lr <= max(one.log10_lr for one in answer.references)
    assert not case.obstacles(*case.primary_run)
    fspk.add_question(case, "E3", "Other", **BOTH)
    assert [one.code for one in case.obstacles(*case.primary_run)] == ["questions-changed"]
    assert fspk.verify(case, rerun=True).ok
