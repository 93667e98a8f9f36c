"""Registered populations: bad files, changed files, and measurements of another revision."""

import json
import os
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import forensic_spk as fspk
from forensic_spk.populations.store import open_population, registered
from forensic_spk.testing import Speaker
from forensic_spk.testing.voices import write_wav


@pytest.fixture
def people(listing, population):
    """A name to register, and nine speakers' files for the test to spoil."""
    for number in range(9):
        shutil.copytree(listing.parent / f"synthetic-M{number}", f"people/s{number}")
    yield "people"
    if path := registered("people"):
        path.unlink()


def spoil():
    write_wav(Path("people/s0/3/silent.wav"), np.zeros(32000))
    Path("people/s1/1/text.wav").write_text("no audio")
    for speaker in ("s2", "s3"):
        write_wav(Path(f"people/{speaker}/3/twice.wav"), np.ones(10))


def test_every_unusable_recording_is_named_at_once_and_can_be_left_out_on_record(run, people):
    spoil()
    done = run("population", "add", people, "people")
    assert done.status == 1 and not registered(people)
    for words in ("s0/3/silent.wav", "s1/1/text.wav", "also listed for s2", "--skip-unusable"):
        assert words in done.err
    added = run("population", "add", people, "people", "--skip-unusable", "--json").json
    assert (added["recordings"], len(added["unusable"])) == (18, 4)
    (note,) = [one for one in open_population(people).remarks if one.code == "unusable-left-out"]
    assert "s0/3/silent.wav" in note.message


def test_missing_files_are_named_with_the_bad_ones(run, people):
    spoil()
    Path("list.csv").write_text(
        "path,speaker\ngone.wav,a\npeople/s0/3/silent.wav,a\nlost.wav,b\npeople/s0/1/speech.wav,c"
    )
    lines = run("population", "add", people, "list.csv").err.splitlines()[1:4]
    assert [line.split(":")[0].strip() for line in lines] == [
        f"list.csv, line {n}" for n in (2, 3, 4)
    ]


@pytest.mark.parametrize(("answer", "status"), [(True, 0), (False, 1)], ids=["yes", "no"])
def test_someone_at_a_terminal_is_asked_whether_to_go_on(run, people, monkeypatch, answer, status):
    spoil()
    monkeypatch.setattr("forensic_spk.cli.unusable.confirm", lambda *_, **__: answer)
    monkeypatch.setattr(type(sys.stdin), "isatty", lambda _: True)
    done = run("population", "add", people, "people")
    assert done.status == status and bool(registered(people)) == answer
    assert "silent.wav" in done.err


def test_changed_files_are_refused_though_the_cache_is_warm(run, people):
    fspk.add_population(people, "people")
    open_population(people)
    changed, moved = Path("people/s1/1/speech.wav"), Path("people/s2/1/speech.wav")
    content, before = changed.read_bytes(), changed.stat()
    changed.write_bytes(content[:-2] + b"??")
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    moved.rename("elsewhere.wav")
    with pytest.raises(fspk.FspkError, match=r"(?s)changed or moved.*s1.*s2"):
        open_population(people)
    assert run("population", "show", people).status == 0
    changed.write_bytes(content)
    Path("elsewhere.wav").rename(moved)
    assert len(open_population(people).members) == 18


def test_a_population_of_format_1_opens_whole_and_is_measured_again(run, people, monkeypatch):
    fresh, path = fspk.add_population(people, "people"), registered(people)
    with zipfile.ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(content["header.json"])["content"]
    old = {name: header[name] for name in ("name", "source", "members", "each_file_is_a_session")}
    for member in old["members"]:
        member["quality"]["snr_db"] = -99
    old["notes"] = ["An old note."]
    content["header.json"] = json.dumps({"format": 1, "content": old})
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)
    monkeypatch.setattr("forensic_spk.populations.store.REVISION", max(fresh.revision, 2))

    assert run("population", "show", people, "--json").json["notes"] == ["An old note."]
    assert replace(open_population(people), fingerprints=[]) == replace(fresh, fingerprints=[])


def test_a_sex_that_is_not_listed_is_judged_from_the_voice(people):
    Speaker(1, "F").write(Path("people/woman/1/speech.wav"), 10)
    population = open_population("people")
    assert {member.speaker for member in population.members if member.sex == "F"} == {"woman"}
    assert [one.code for one in population.remarks] == ["sex-judged"]
