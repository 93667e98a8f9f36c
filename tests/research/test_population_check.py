"""Finding what is wrong with a population."""

import csv
from pathlib import Path

import numpy as np

from forensic_spk.audio.channels import load
from forensic_spk.research.mislabels import find_mislabels
from forensic_spk.systems.store import open_system
from forensic_spk.testing.voices import write_wav


def check(run, rows):
    lines = [",".join(map(str, row.values())) for row in rows]
    Path("list.csv").write_text("\n".join([",".join(rows[0]), *lines]))
    done = run("population", "check", "list.csv", "--system", "classic", "--json").json
    return {(one["code"], *one["speakers"]) for one in done["findings"]}, done["support"]


def read(listing):
    rows = csv.DictReader(listing.read_text("utf-8-sig").splitlines())
    return [row | {"path": listing.parent / row["path"]} for row in rows]


def test_a_sex_with_enough_speakers_supports_an_lr_and_an_absent_one_is_no_fault(run, listing):
    findings, (women, men) = check(run, read(listing))
    assert ("too-few-speakers",) not in findings
    assert women["largest_log10_lr"] is None and 1 < men["largest_log10_lr"] <= np.log10(22 * 21)


def test_bad_files_a_wrong_sex_and_too_few_speakers_are_found(run, listing):
    rows = read(listing)[:20]
    rows[2]["sex"] = rows[3]["sex"] = "F"
    rows[4]["path"] = write_wav(Path("silent.wav"), np.zeros(16000))
    assert check(run, rows)[0] >= {
        ("doubtful-sex", "synthetic-M1"),
        ("unusable",),
        ("too-few-speakers",),
    }


def test_exactly_the_planted_mislabels_are_found_across_two_channels():
    system, rng = open_system("classic"), np.random.default_rng(0)
    people, bands = np.repeat(np.arange(30), 4), np.tile([False, True], 60)
    names = people.copy()
    names[people == 29] = 7
    names[:2] = 29
    parts = []
    for part in system.parts:
        size = len(part.modeler.parameters["within"])
        voices, channel = rng.standard_normal((30, size)), 3 * rng.standard_normal(size)
        parts.append(list(voices[people] + np.outer(bands, channel) + rng.normal(size=(120, size))))
    found = find_mislabels(system, parts, names, bands)
    assert found.one_person == [(0, 29)]
    assert [{*people[a], *people[b]} for a, b in found.two_people] == [{7, 29}]


def test_real_speakers_under_wrong_names_and_two_in_a_file_are_found(run, shared):
    rows = read(shared / "speech/foreign/mandarin/recordings.csv")[:32]
    first, second, third = (rows[n]["speaker"] for n in (0, 2, 4))
    rows[1]["speaker"], rows[4]["speaker"] = "twin", second
    turns = [load(rows[n]["path"]).voice.signal.read(s, s + 6) for s in (0, 6) for n in (-1, -3)]
    rows[-1]["path"] = write_wav(Path("two.wav"), np.concatenate(turns))
    findings = check(run, rows)[0]
    assert ("several-voices", rows[-1]["speaker"]) in findings
    assert {("one-person-two-names", first, "twin"), ("two-people-one-name", second)} <= findings
    named = {name for code, *names in findings if "name" in code for name in names}
    assert named <= {first, second, third, "twin", rows[-1]["speaker"], rows[-3]["speaker"]}
