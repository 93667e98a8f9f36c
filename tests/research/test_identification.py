"""Searching recordings for known speakers."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import forensic_spk as fspk
from forensic_spk.testing import Speaker
from forensic_spk.testing.voices import write_wav


def test_identify_ranks_each_file_and_names_a_bad_one(run, listing):
    """Accuracy across sessions and open-set search need real speech, and are tested there."""
    paths = [Speaker(n).write(Path(f"calls/{n}.wav"), 10, 1) for n in (1, 2, 3)]
    done = run("identify", *paths, "--gallery", listing, "--json").json
    assert [one["best"] for one in done["recordings"]] == [f"synthetic-M{n}" for n in (1, 2, 3)]
    assert "lead" in done["notice"]
    done = run("identify", "missing.wav", paths[0], "--gallery", listing)
    assert done.status == 1 and "missing.wav" in done.err and "synthetic-M1" in done.out


@pytest.fixture(scope="module")
def suspect(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suspects")
    Speaker(101).write(folder / "Suspect" / "interview.wav", 10, 2)
    return folder


def test_calls_are_ranked_for_a_single_suspect(run, suspect):
    for number in (5, 6, 101, 7):
        Speaker(number).write(Path(f"calls/{number}/call.wav"), 8, 1)
    (ranking,) = run("identify", "calls", "--gallery", suspect, "--json").json["rankings"]
    scores = [hit["score"] for hit in ranking["recordings"]]
    assert len(set(scores)) == 4 and scores == sorted(scores, reverse=True)
    assert Path(ranking["recordings"][0]["path"]) == Path("calls/101/call.wav")
    assert "101" in run("identify", "calls", "--gallery", suspect).out.splitlines()[2]


def test_the_suspect_is_found_on_either_channel_and_as_the_second_party(suspect):
    other, own = Speaker(3, "F").speak(12, 1), Speaker(101).speak(12, 1)
    write_wav(Path("mono.wav"), np.r_[other, own])
    write_wav(Path("stereo.wav"), np.c_[np.r_[other, 0 * own], np.r_[0 * other, own]])
    found = fspk.identify(["mono.wav", "stereo.wav"], suspect)
    mono, stereo = (one.candidates[0] for one in found.recordings)
    assert (mono.channel, stereo.channel) == (1, 2)
    assert mono.start_s == pytest.approx(12, abs=1.5)


def test_strangers_set_the_threshold_for_a_small_gallery(suspect, listing, voices):
    paths = [voices["same"], voices["other"]]
    with pytest.raises(fspk.FspkError, match="--strangers"):
        fspk.identify(paths, suspect, open_set=True)
    found = fspk.identify(paths, suspect, strangers=listing)
    assert [one.best for one in found.recordings] == ["Suspect", None]


def test_nothing_of_the_gallery_is_kept_but_where_asked(empty_home, suspect, voices, monkeypatch):
    search = partial(fspk.identify, [voices["questioned"]], suspect)
    assert search() == search(cache="kept")
    assert not [path for path in empty_home.rglob("*") if path.is_file()]
    monkeypatch.delattr("forensic_spk.populations.source_files.File.load")
    assert search(cache="kept").recordings[0].best == "Suspect"
