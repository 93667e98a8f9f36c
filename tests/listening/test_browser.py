"""The page as an examiner meets it, in each browser."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import forensic_spk as fspk
from forensic_spk.audio import spans
from forensic_spk.audio.facts import Turn
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.listening import page as writing
from forensic_spk.listening.edits import apply_edits
from forensic_spk.listening.page import review
from forensic_spk.remarks import Remark
from forensic_spk.sources.times import parse_time
from forensic_spk.testing import Speaker

MARKUP = "</script><img src=x onerror=alert(1)>"
TURNS = (Turn(0, 3, "Officer"), Turn(3, 6, "Suspect"), Turn(6, 8, "Officer"))
TONE_S, TONE_HZ = (199, 201), 1500
# Where the spectrogram is darkest, as shares of its width and height.
DARKEST = """
const canvas = document.getElementById("spectrogram"), { width, height } = canvas;
const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
let count = 0, x = 0, y = 0;
for (let at = 0; at < width * height; at++) {
  if (data[4 * at + 3] < 235) continue;
  count++, x += (at % width) + 0.5, y += Math.floor(at / width) + 0.5;
}
return [x / count / width, 1 - y / count / height];
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory, voices):
    """E1 is short. R1 has speech across the 30 s where chunks meet, and later a loud tone."""
    folder = tmp_path_factory.mktemp("listening")
    speech, rate_hz = soundfile.read(Speaker(5).write(folder / "a.wav", 6, 1))
    long = np.zeros(250 * 8000)
    long[27 * 8000 :][: 6 * 8000] = 0.1 * speech[:: rate_hz // 8000][: 6 * 8000]
    tone = 0.9 * np.sin(2 * np.pi * TONE_HZ * np.arange(2 * 8000) / 8000)
    long[TONE_S[0] * 8000 : TONE_S[1] * 8000] = tone
    soundfile.write(folder / "long.wav", long, 8000)
    case = fspk.Case.create(folder / "case", MARKUP)
    fspk.add_evidence(case, [voices["questioned"], voices["other"]])
    fspk.add_references(case, MARKUP, [folder / "long.wav"])
    fspk.select(case, "E1", fspk.Selection(ranges=((1, 1.6), (6, 6.6))), "A test", turns=TURNS)
    fspk.withdraw(case, "E2", MARKUP)
    known, finding = case.exhibit("R1"), Remark("tone", MARKUP, places=(TONE_S,))
    case.exhibits["R1"] = replace(
        known, description=replace(known.description, findings=(finding,))
    )
    return case, review(case)


@pytest.fixture
def own_case(written, tmp_path):
    return fspk.Case(shutil.copytree(written[0].folder, tmp_path / "case"))


@pytest.fixture
def opened(page, written):
    page.open(written[1])
    return page


def assert_is(heard, signal, stretches):
    expected = np.concatenate([signal.read(start, end) for start, end in stretches])
    gain = 0.99 / np.abs(signal.read(0, signal.duration_s)).max()
    np.testing.assert_allclose(heard, gain * expected, atol=1e-4)


def cursor_s(page):
    return parse_time(page.value("#time"))


def turns(page):
    return [text.split()[0] for text in page.texts("#turns bdi")]


def go_to_known(page):
    page.press("x")
    page.eventually(lambda: page.text("#title").startswith("R1"))


def test_it_plays_exactly_what_is_analysed_left_out_or_one_speakers(opened, written):
    page, case = opened, written[0]
    voice = load_exhibit(case, case.exhibit("E1")).voice
    page.press("SPACE")
    assert_is(page.heard(), voice.signal, voice.spans)
    page.drag("#waveform", (2.7, 0.5), (3.3, 0.5))
    start_s, end_s = (parse_time(page.value(f"#turn-{side}")) for side in ("start", "end"))
    assert (start_s, end_s) == pytest.approx((2.7, 3.3), abs=0.02)
    page.press("v", "ESCAPE")
    page.run("played.length = 0")
    page.fill("#time", "7.6")
    page.press("SPACE")
    assert_is(page.heard(), voice.signal, [(7.6, 8)])
    # Each step is a twentieth of the view.
    page.fill("#time", "0.8")
    page.press("SHIFT+ARROW_RIGHT", "SHIFT+ARROW_RIGHT", "o")
    stretch = np.array([[0.8, 0.8 + voice.signal.duration_s / 10]])
    assert_is(page.heard(), voice.signal, spans.difference(stretch, voice.spans))


def test_sound_runs_on_unbroken_where_chunks_meet(opened, written):
    page, case = opened, written[0]
    go_to_known(page)
    page.fill("#time", "29.7")
    page.press("+++++", "SHIFT+ARROW_RIGHT", "SHIFT+ARROW_RIGHT", "e")
    page.eventually(lambda: page.run("return played.length") == 2)
    (when, length), (next_when, _) = page.run("return played.map((p) => [p.when, p.length])")
    assert next_when == pytest.approx(when + length, abs=1e-9)
    signal = load_exhibit(case, case.exhibit("R1")).voice.signal
    assert_is(page.heard(), signal, [(29.7, 29.7 + 250 / 32 / 10)])


def test_pausing_looping_and_switching_keep_the_place(opened):
    page = opened
    page.drag("#spectrogram", (4, 0.5))
    assert cursor_s(page) == pytest.approx(4, abs=0.02)
    page.press("e")
    page.eventually(lambda: cursor_s(page) > 4.2)
    page.press("SPACE")
    paused_s = cursor_s(page)
    go_to_known(page)
    assert cursor_s(page) == 0
    page.fill("#time", "28")
    page.press("+++++", "SHIFT+ARROW_RIGHT", "l", "ENTER")
    page.run("played.length = 0")
    page.eventually(lambda: page.run("return played.length") > 2)
    assert 28 <= cursor_s(page) <= 28.4
    page.press("x")
    page.eventually(lambda: page.text("#title").startswith("E1"))
    assert page.text("[data-command=play]") == "Pause"
    assert paused_s <= cursor_s(page) <= 11


def test_a_tone_lies_at_its_time_and_frequency_at_every_zoom(opened):
    page = opened
    go_to_known(page)
    page.fill("#time", "3:20")
    for keys, width_s in (("0", 250), ("+++++", 250 / 32), ("+++++", 250 / 1024)):
        page.press(keys)
        page.drawn()
        start_s, end_s = page.view()
        assert end_s - start_s == pytest.approx(width_s, abs=0.002)
        across, up = page.run(DARKEST)
        middle_s = np.clip(TONE_S, start_s, end_s).mean()
        assert start_s + across * width_s == pytest.approx(middle_s, abs=0.003 * width_s)
        assert up * 4000 == pytest.approx(TONE_HZ, abs=25)
        tick, tracks = page.find("#times span:nth-child(2)"), page.find("#tracks").rect
        share = (tick.rect["x"] - tracks["x"]) / tracks["width"]
        assert parse_time(tick.text) == pytest.approx(start_s + share * width_s, abs=width_s / 200)
    assert page.texts("#frequencies span")[-1] == "4 kHz"


def test_the_mouse_zooms_moves_turns_and_plays_a_marked_place(opened):
    page = opened
    page.drag("#lanes", (7, 0.25), (7.5, 0.25))
    assert parse_time(page.value("#turn-start")) == pytest.approx(6.5, abs=0.02)
    page.drag("#lanes", (1.5, 0.25), (1.7, 0.75))
    assert page.texts("#turns div")[0] == "Suspect0:00.0000:03.0003.00 s"
    before, (x, y) = page.view(), page.place("#waveform", 8, 0.5)
    wheel = page.actions()
    wheel.w3c_actions.wheel_action.scroll(x, y, delta_y=-200)
    wheel.perform()
    page.eventually(lambda: page.view() != before)
    assert page.view()[0] > 3
    assert page.place("#waveform", 8, 0.5) == pytest.approx((x, y), abs=2)
    page.find("[data-command=whole]").click()
    page.press("SPACE")
    assert (page.view(), page.text("[data-command=play]")) == (before, "Pause")
    go_to_known(page)
    page.find("#findings summary").click()
    page.find("#findings button").click()
    assert cursor_s(page) == pytest.approx(TONE_S[0], abs=1)


def test_the_browsers_own_keys_and_typing_are_left_alone(opened):
    page = opened
    page.press("TAB")
    assert page.run("return document.activeElement.textContent") == "Save edits"
    cancelled = """return arguments[0].filter((init) => !document.getElementById("timeline")
        .dispatchEvent(new KeyboardEvent("keydown", {...init, bubbles: true, cancelable: true})))"""
    chords = [{"key": key, "ctrlKey": True} for key in "fslwap+-01"]
    chords += [{"key": key} for key in ("Tab", "F5", "PageDown", "/", "l")]
    assert page.run(cancelled, [*chords, {"key": "ArrowLeft", "altKey": True}]) == [{"key": "l"}]
    assert page.run(cancelled, [{"key": "д", "code": "KeyL"}])
    page.fill("#filter", "long r1")
    assert page.texts("#index li:not([hidden]) b") == ["R1"]
    page.fill("#time", "soon")
    assert "not a time" in page.text("#status")
    assert page.value("#time") == "0:00.000"


def test_an_edit_reaches_the_case_and_the_next_page(opened, own_case, run):
    page, case = opened, own_case
    warns = "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert not page.run(warns)
    page.fill("#time", "7")
    page.press("s", "2")
    assert turns(page) == ["Officer", "Suspect", "Officer", "Suspect"]
    page.press("ARROW_UP", "ARROW_UP", "m", "DELETE")
    assert turns(page) == ["Officer", "Suspect"]
    page.press("CONTROL+z", "CONTROL+z", "CONTROL+z", "CONTROL+SHIFT+z")
    page.drag("#lanes", (3.02, 0.75), (2, 0.75))
    page.fill("#count", "3")
    page.drag("#lanes", (4, 0.85), (4.5, 0.85))
    page.fill("#speakers div:nth-child(2) input", MARKUP)
    before = page.text("#net")
    page.find("#analyse option:nth-child(4)").click()
    page.press("ESCAPE")
    promised = page.text("#net")
    assert promised != before
    assert page.run(warns)
    saved = page.save("The officer stops sooner")
    assert not page.run(warns)

    assert run("review", "--apply", saved, "--case", case.folder).status == 0
    case.refresh()
    exhibit = case.exhibit("E1")
    expected = [(2, 4), (4.5, 6), (7, 8)]
    np.testing.assert_allclose(exhibit.selection.ranges, expected, atol=0.02)
    assert f"{exhibit.description.quality.net_speech_s:.1f} s" == promised
    assert "The officer stops sooner" in run("case", "log", "--case", case.folder).out
    listed = page.texts("#turns div")
    page.open(review(case, ["E1"]))
    assert (page.texts("#turns div"), page.text("#net")) == (listed, promised)
    assert page.text("#analyse option:checked") == f"only {MARKUP}"


def test_refused_edits_can_be_taken_up_on_a_new_page(opened, own_case):
    page, case = opened, own_case
    page.press("ARROW_DOWN", "2")
    saved = page.save("It is the suspect")
    fspk.select(case, "E1", fspk.Selection(), "Meanwhile")
    with pytest.raises(fspk.FspkError, match="has changed since the page was made"):
        apply_edits(case, saved)
    page.open(review(case, ["E1"]))
    page.find("#chooser").send_keys(str(saved))
    page.eventually(lambda: turns(page) == ["Suspect", "Suspect", "Officer"])
    (exhibit,) = apply_edits(case, page.save("Checked again")).changed
    assert exhibit.turns[0].label == "Suspect"


def test_text_stays_text_and_withdrawn_exhibits_are_marked(opened, own_case):
    page = opened
    go_to_known(page)
    assert page.text("h1") == MARKUP
    assert page.text("#title").endswith(MARKUP)
    assert page.text(".withdrawn > .problem") == f"Withdrawn: {MARKUP}"
    assert page.run(
        "return [document.images.length, performance.getEntriesByType('resource')]"
    ) == [0, []]
    page.open(review(own_case, ["E2"]))
    page.press("ARROW_DOWN", "DELETE")
    assert page.text("#withdrawn") == f"Withdrawn: {MARKUP}"
    assert "cannot be changed" in page.text("#status")


def test_a_large_case_reads_its_audio_from_beside_the_page(page, own_case, monkeypatch, tmp_path):
    monkeypatch.setattr(writing, "ONE_FILE_HOURS", 0)
    page.open(review(own_case, output=tmp_path / "for #1 of 50%.html"))
    voice = load_exhibit(own_case, own_case.exhibit("E1")).voice
    page.press("SPACE")
    assert_is(page.heard(), voice.signal, voice.spans)
    shutil.rmtree(tmp_path / "for #1 of 50%-audio")
    page.press("x")
    page.eventually(lambda: "Keep it beside the page" in page.text("#status"))
