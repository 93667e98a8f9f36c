"""Turns from label files, for a recording of 10 s called "a call.wav"."""

from pathlib import Path

import pytest

from forensic_spk.audio.facts import Selection, Turn
from forensic_spk.errors import SourceError
from forensic_spk.sources.labels import format_turns, read_turns, select_turns

LABELS = Path("labels")
ELAN = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/work/a%20call.wav" TIME_ORIGIN="500"/></HEADER>
<TIME_ORDER>{slots}</TIME_ORDER>
<TIER TIER_ID="words" PARTICIPANT="A">{0}</TIER>
<TIER TIER_ID="notes" PARTICIPANT="A">{0}</TIER>
<TIER TIER_ID="gloss" PARENT_REF="words">{0}</TIER>
<TIER TIER_ID="officer" PARTICIPANT="B">{1}</TIER>
</ANNOTATION_DOCUMENT>""".format(
    *(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="t{a}" TIME_SLOT_REF2="t{b}">'
        "<ANNOTATION_VALUE>so</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
        for a, b in ((1000, 5000), (2750, 6000))
    ),
    slots="".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{ms}" TIME_VALUE="{ms}"/>' for ms in (1000, 2750, 5000, 6000)
    ),
)


def rttm(*turns, recording="a_call"):
    return "".join(
        f"SPEAKER {recording} {channel} {start} {length} <NA> <NA> {label} <NA> <NA>\n"
        for channel, start, length, label in turns
    )


def select(text, label="A", channel=None):
    if text:
        LABELS.write_text(text)
    return select_turns(LABELS, label, Selection(channel=channel), "a call.wav", 10.0)


@pytest.mark.parametrize("suffix", [".txt", ".rttm", ".TextGrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_labels_come_back_as_they_went_out(suffix, encoding):
    turns = [Turn(0.5, 2.25, "Пётр"), Turn(2.25, 4.0, "S2"), Turn(6.0, 7.5, "Пётр")]
    LABELS.write_text(format_turns(turns, suffix, "a call.wav", 9).decode(), encoding)
    assert read_turns(LABELS) == turns
    assert select("", "пётр").ranges == ((0.5, 2.25), (6.0, 7.5))
    with pytest.raises(SourceError, match="several labels"):
        select("", "")


@pytest.mark.parametrize("suffix", [".txt", ".rttm", ".TextGrid"])
def test_what_another_speaker_overlaps_is_left_out(suffix):
    turns = [Turn(0, 8, "A"), Turn(5, 10, "B")]
    assert select(format_turns(turns, suffix, "a call.wav", 10).decode()).ranges == ((0, 5),)
    assert select("", "B").ranges == ((8, 10),)


@pytest.mark.parametrize(
    "text",
    [
        "1,5\t3,25\tA\n\\\t100\t900\n",
        "Start;End;Label\n\n1,5;3,25;a\n",
        "1.5 3.25 A",
        "1.5,3.25,A",
        "1.5\t2\tA\n2\t3.25\t\u200eA\n",
        "Labels of the call\n0\t10\tinterview\n1.5\t3.25\tA\n",
        "id,start,end,speaker\n1,1.5,3.25,A\n",
        "who start duration\nA 1.5 1.75\n",
        "file,Begin Time - msec,End Time - msec,tier\nb.wav,0,9,A\nA Call.WAV,1500,3250,A\n",
        "1\n00:00:01,500 --> 00:00:03,250\nA\n\n2\n00:00:05,000 --> 00:00:06,000\nB\n",
        "WEBVTT\n\n00:01.500 --> 00:03.250\n<v A>Hello\n",
        rttm((1, 1.5, 1.75, "A"), (1, 4, 1, "A 2"), recording="a call"),
        rttm((1, 1.5, 1.75, "A")) + rttm((1, 0, 99, "A"), recording="a_call.2"),
        ELAN,
    ],
)
def test_each_format_gives_the_same_turn(text):
    assert select(text).ranges == ((1.5, 3.25),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rttm((1, 0, 5, "A"), recording="a call 2"), "another recording.*write a_call"),
        (ELAN.replace("a%20call", "interview"), "another recording"),
        (rttm((2, 0, 5, "A")), "on channel 2, not on channel 1"),
        (rttm((1, 2, 1, "A"), (1, 0, 5, "B")), "overlaps all"),
        ("0\t5\tA\n5\t5000\tB\n", "far past the end"),
        ("Nr;Anfang;Ende;Wer\n1;5;9;A\n", "header"),
        (ELAN[:-30], "ELAN"),
        ('File type = "ooTextFile"\nObject class = "TextGrid"\nxmin = 0\n', "ends too soon"),
    ],
)
def test_turns_that_may_be_another_voices_are_refused(text, cause):
    with pytest.raises(SourceError, match=cause):
        select(text, channel=1)


def test_a_turn_chooses_its_channel_and_the_other_channel_does_not_overlap_it():
    both = rttm((1, -0.01, 5.01, "A"), (2, 0, 5, "B"))
    assert select(both, "B") == Selection(channel=2, ranges=((0, 5),))
    assert select(both, "A") == Selection(channel=1, ranges=((0, 5),))


@pytest.mark.parametrize("form", ["text", "short text", "chronological text", "binary"])
def test_what_praat_writes_is_read(form):
    call = pytest.importorskip("parselmouth").praat.call
    grid = call("Create TextGrid", -1, 10, "who bell words", "bell")
    for time_s in (5e-05, 2.5, 4):
        call(grid, "Insert boundary", 1, time_s)
    for interval, text in ((1, "A"), (2, 'item [3] "sold" ! 7'), (3, "Şü 😀")):
        call(grid, "Set interval text", 1, interval, text)
    call(grid, "Insert point", 2, 1.0, "ding")
    call(grid, "Set interval text", 3, 1, "all")
    call(grid, f"Save as {form} file", str(LABELS.absolute()))
    assert read_turns(LABELS) == [
        Turn(0, 5e-05, "who/A"),
        Turn(5e-05, 2.5, 'who/item [3] "sold" ! 7'),
        Turn(2.5, 4, "who/Şü 😀"),
        Turn(0, 10, "words/all"),
    ]
    assert select("", "şü 😀").ranges == ((2.5, 4),)


def test_praat_reads_what_is_written():
    praat = pytest.importorskip("parselmouth")
    LABELS.write_bytes(format_turns([Turn(1, 2, 'Ş "x"'), Turn(3, 11, "B")], ".TextGrid", "a", 10))
    grid = praat.read(str(LABELS.absolute()))
    labels = [praat.praat.call(grid, "Get label of interval", 1, n) for n in (1, 2, 3, 4)]
    assert labels == ["", 'Ş "x"', "", "B"]
