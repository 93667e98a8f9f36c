import base64
import json
import re
import tarfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

import forensic_spk as fspk
from forensic_spk.listening import page, sheets
from forensic_spk.listening.page import review


@pytest.fixture
def case(new_case, voices):
    fspk.add_evidence(new_case, [voices["questioned"], voices["other"]])
    return new_case


def sheets_of(path):
    blocks = re.findall(r'id="([ER]\d+)-\w+">([^<]*)<', path.read_text("utf-8"))
    return {name: json.loads(base64.b64decode(content)) for name, content in blocks}


def test_only_what_is_asked_for_is_written_outside_the_case(case, run, empty_home):
    assert run("review", "E2", "e2", "--output", "out/e2.html", "--case", case.folder).status == 0
    outside = [p for p in Path.cwd().rglob("*") if p.is_file() and case.folder not in p.parents]
    assert outside == [Path("out/e2.html").absolute()]
    assert list(sheets_of(outside[0])) == ["E2"]
    assert "questioned.wav" not in outside[0].read_text("utf-8")
    assert "overwrites nothing" in run("review", "--output", outside[0], "--case", case.folder).err


def test_a_withdrawn_exhibits_audio_leaves_with_the_next_page(case, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(page, "ONE_FILE_HOURS", 0)
        folder = review(case).with_name("review-audio")
        fspk.withdraw(case, "E2", "Privileged")
        review(case)
        assert {path.name[:2] for path in folder.iterdir()} == {"E1"}
    assert list(sheets_of(review(case))) == ["E1"]
    assert not folder.exists()


def test_a_changed_exhibit_stops_the_page_and_leaves_only_the_last_one(case, monkeypatch):
    before = review(case).read_bytes()
    (stored := case.folder / case.exhibit("E2").path).chmod(0o600)
    stored.write_bytes(b"other")
    with pytest.raises(fspk.FspkError, match="has been changed"):
        review(case)
    assert (case.folder / "review.html").read_bytes() == before
    monkeypatch.setattr(page, "ONE_FILE_HOURS", 0)
    with pytest.raises(fspk.FspkError, match="has been changed"):
        review(case, output="out/page.html")
    assert not any(Path("out").iterdir())


def test_a_read_only_case_can_be_heard_and_stays_as_it_is(case, monkeypatch):
    monkeypatch.setattr(fspk.Case, "writable", False)
    with pytest.raises(fspk.FspkError, match="--output"):
        review(case)
    assert list(sheets_of(review(case, output="page.html"))) == ["E1", "E2"]
    assert fspk.Case(case.folder).chain.entries[-1].action == "exhibit.add"


def test_listening_to_a_case_from_0_1_0_changes_no_exhibit_and_uses_the_files_clock():
    with tarfile.open(Path(__file__).parents[1] / "releases/0.1.0.tar.xz") as archive:
        archive.extractall(filter="data")
    case = fspk.Case("late")
    before = dict(case.exhibits)
    sheet = sheets_of(review(case))["E1"]
    assert case.exhibits == before
    assert sheet["ranges"][0] == pytest.approx([5, 9], abs=0.1)
    edit = {name: sheet[name] for name in ("origin", "turns", "speaker", "one_voice")}
    edits = {"format": 1, "reason": "Listened", "exhibits": [edit | {"analyse": "ranges"}]}
    Path("edits.json").write_text(json.dumps(edits))
    (exhibit,) = fspk.apply_edits(case, "edits.json").changed
    np.testing.assert_allclose(exhibit.description.speech, sheet["analysed"], atol=1e-3)


def test_turns_are_proposed_once(case, monkeypatch):
    first = sheets_of(review(case))
    monkeypatch.delattr(sheets, "proposals")
    assert sheets_of(review(case)) == first


def test_sound_that_is_left_out_is_marked_beyond_the_selection_too(new_case, voices):
    speech, rate_hz = soundfile.read(voices["same"])
    times = np.arange(3 * rate_hz) / rate_hz
    keys = 0.1 * (np.sin(2 * np.pi * 770 * times) + np.sin(2 * np.pi * 1336 * times))
    pause = np.zeros(rate_hz)
    parts = [speech[: 8 * rate_hz], pause, keys * (times % 0.5 < 0.3), pause]
    soundfile.write("call.wav", np.concatenate(parts), rate_hz)
    fspk.add_evidence(new_case, ["call.wav"], fspk.Selection(ranges=((0, 4),)))
    sheet = sheets_of(review(new_case))["E1"]
    (mark,) = sheet["left_out"]
    assert mark["code"] == "tones"
    assert (mark["start_s"], mark["end_s"]) == pytest.approx((9, 11.8), abs=0.2)
    assert sheet["analysed"][-1][1] <= 4 < sheet["speech"][-1][1] < 9
