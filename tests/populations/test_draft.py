"""Listing a flat folder by the names of its files."""

from pathlib import Path

import pytest

from forensic_spk.sources.lists import read_source


def folder(*names):
    Path("flat").mkdir()
    for name in names:
        Path("flat", name).touch()


def listed(path="flat/recordings.csv"):
    return [(Path(one.path).name, one.speaker, one.session) for one in read_source(Path(path))]


def test_the_draft_is_a_list_that_fspk_reads(run):
    folder("Zoë_june.wav", "Zoë_may.wav", "notes.txt", "s2_1.mp3")
    drafted = run("population", "draft", "flat", "--output", "lists/a.csv", "--json").json
    assert (drafted["speakers"], drafted["with_two_sessions"]) == (2, 1)
    assert listed("lists/a.csv") == [
        ("Zoë_june.wav", "Zoë", "june"),
        ("Zoë_may.wav", "Zoë", "may"),
        ("s2_1.mp3", "s2", "1"),
    ]
    assert "overwrites" in run("population", "draft", "flat", "--output", "lists/a.csv").err


def test_names_that_could_be_read_in_two_ways_or_in_none_are_all_refused(run):
    folder("a_b_c.wav", "plain.wav", "s1_1.wav")
    done = run("population", "draft", "flat")
    assert done.status == 1 and "a_b_c.wav" in done.err and "plain.wav" in done.err
    assert "s1_1" not in done.err and not Path("flat/recordings.csv").exists()


@pytest.mark.parametrize(
    ("name", "pattern", "speaker", "session"),
    [
        ("a_b_c.wav", "{speaker}_{session}", "a_b", "c"),
        ("a_b_c_d.wav", "{speaker}_{session}_*", "a", "b"),
        ("=1 (F) may.wav", "={speaker} ({sex}) {session}", "1", "may"),
    ],
)
def test_a_pattern_says_how_to_read_them(run, name, pattern, speaker, session):
    folder(name)
    assert run("population", "draft", "flat", "--pattern", pattern).status == 0
    assert listed() == [(name, speaker, session)]
