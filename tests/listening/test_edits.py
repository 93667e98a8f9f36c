import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import forensic_spk as fspk
from forensic_spk.audio.facts import Turn
from forensic_spk.listening.edits import Origin, alone, apply_edits

TURNS = [asdict(Turn(0, 5, "Şule")), asdict(Turn(4, 9, "S2"))]


@pytest.fixture
def case(new_case, voices):
    fspk.add_evidence(new_case, [voices["questioned"], voices["other"]])
    return new_case


def saved(case, names=("E1",), encoding="utf-8", reason="Listened", **changes):
    edit = {"turns": TURNS, "analyse": "speaker", "speaker": "Şule", "one_voice": False} | changes
    edits = [{"origin": asdict(Origin.of(case, case.exhibit(name)))} | edit for name in names]
    text = json.dumps({"format": 1, "reason": reason, "exhibits": edits}, ensure_ascii=False)
    (path := Path(f"{'-'.join(names)}.json")).write_text(text, encoding)
    return path


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6), st.sampled_from("AB"))))
def test_a_speaker_is_alone_in_each_second_that_is_theirs_and_no_one_elses(rows):
    ranges = alone([Turn(start, start + length, label) for start, length, label in rows], "A")
    for second in range(27):
        heard = {label for start, length, label in rows if start <= second < start + length}
        assert any(start <= second < end for start, end in ranges) == (heard == {"A"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_chosen_speaker_is_analysed_without_the_overlap(case, encoding):
    (exhibit,) = apply_edits(case, saved(case, encoding=encoding, one_voice=True)).changed
    assert exhibit.selection == fspk.Selection(ranges=((0, 4),), one_voice=True)
    assert [turn.label for turn in fspk.Case(case.folder).exhibit("E1").turns] == ["Şule", "S2"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda case: fspk.select(case, "E2", fspk.Selection(), "Why"), "E2 has changed since"),
        (lambda case: fspk.withdraw(case, "E2", "Why"), "E2 has been withdrawn"),
    ],
)
def test_nothing_is_applied_if_any_exhibit_has_changed(case, change, words):
    path = saved(case, ("E1", "E2"))
    change(fspk.Case(case.folder))
    with pytest.raises(fspk.FspkError, match=words):
        apply_edits(case, path)
    assert not case.exhibit("E1").turns


def test_another_case_with_the_same_recording_refuses_the_file(case, voices):
    other = fspk.Case.create("other")
    fspk.add_evidence(other, [voices["questioned"]])
    with pytest.raises(fspk.FspkError, match="another case"):
        apply_edits(other, saved(case))


def test_a_later_save_from_the_same_page_applies_what_is_new(case, run):
    first, later = saved(case), saved(case, ("E1", "E2"))
    apply_edits(case, first)
    case.note("Notes do not make a page stale.")
    applied = apply_edits(case, later)
    assert (applied.already, [one.id for one in applied.changed]) == (["E1"], ["E2"])
    again = run("review", "--apply", later, "--case", case.folder)
    assert again.status == 1
    assert "applied already" in again.err


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"reason": " "}, "must give a reason"),
        ({"names": ("E1", "E1")}, "one edit for each"),
        ({"speaker": "S3"}, "no turn alone"),
        ({"turns": [asdict(Turn(2, 900, "Şule"))]}, "must lie within"),
        ({"turns": [asdict(Turn(3, 2, "Şule"))]}, "must lie within"),
        ({"turns": [asdict(Turn(2, 2.1, "Şule"))]}, "E1 stays as it was"),
        ({"turns": "0 5 S1"}, "not a file from the review page"),
    ],
)
def test_a_bad_file_changes_nothing(case, run, changes, words):
    done = run("review", "--apply", saved(case, **changes), "--case", case.folder)
    assert done.status == 1
    assert words in done.err
    assert fspk.Case(case.folder).chain.head == case.chain.head


def test_the_channel_that_was_heard_stays_the_one_analysed(new_case, voices):
    (left, rate_hz), (right, _) = (soundfile.read(voices[name]) for name in ("same", "other"))
    both = np.zeros((9 * rate_hz, 2))
    both[: 4 * rate_hz, 0], both[5 * rate_hz :, 1] = left[: 4 * rate_hz], right[: 4 * rate_hz]
    soundfile.write("call.wav", both, rate_hz)
    fspk.add_evidence(new_case, ["call.wav"], fspk.Selection(ranges=((5, 9),)))
    (exhibit,) = apply_edits(new_case, saved(new_case, analyse="whole")).changed
    assert (exhibit.description.channel, exhibit.selection.ranges) == (2, ())
