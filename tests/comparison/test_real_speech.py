"""What only real speech can show. The full figures come from benchmarks/."""

import csv

import numpy as np
import pytest
import soundfile

import forensic_spk as fspk
from forensic_spk.audio.channels import load
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal, resample
from forensic_spk.diarization.turns import diarize
from forensic_spk.systems import networks
from forensic_spk.systems.plugin_checks import check_plugin
from forensic_spk.systems.store import open_system
from forensic_spk.testing import failures
from forensic_spk.testing.voices import write_wav


@pytest.fixture(scope="module")
def rows(shared):
    folder = shared / "speech/population"
    return [
        row | {"path": folder / row["path"]}
        for row in csv.DictReader((folder / "recordings.csv").open())
    ]


@pytest.fixture
def neural(shared, empty_home):
    networks.add(shared / "models/campplus-test-copy.onnx")
    return open_system()


def studio(rows, sex, count):
    own = {r["speaker"]: r["path"] for r in rows if (r["sex"], r["condition"]) == (sex, "studio")}
    return list(own.values())[:count]


def test_classic_keeps_its_cllr_from_phone_to_studio(shared):
    protocol = fspk.Protocol(questioned_condition="phone", known_condition="studio")
    (row,) = fspk.evaluate(
        shared / "speech/population/recordings.csv", ["classic"], protocol
    ).systems
    assert row.cllr <= 0.27
    assert row.accuracy >= 0.8


def test_lossless_copies_give_the_same_lr(shared, rows):
    groups = [
        ["clean.wav", "rate_44100.flac", "rate_48000.flac", "rate_96000.flac"],
        ["pcm_s24.wav", "nist.sph", "a.caf", "upsampled_8k_to_44k.flac"],
    ]
    case = fspk.Case.create("case")
    fspk.add_evidence(case, [shared / "exhibits" / name for group in groups for name in group])
    for number, path in enumerate(studio(rows, "M", 5)):
        fspk.add_references(case, f"Man {number}", [path])
    comparisons = fspk.compare(case, fspk.Plan(population="builtin")).comparisons
    lrs = np.reshape([one.log10_lr_unbounded for one in comparisons], (2, 4, 5))
    assert np.ptp(lrs, axis=1).max() <= 0.2


def test_the_neural_preset_is_the_default_once_installed_and_keeps_the_contract(neural, rows):
    assert neural.spec.name == "neural"
    assert failures(check_plugin("onnx")) == []
    voices = [
        load(row["path"]).voice
        for row in rows
        if row["condition"] == "phone" and row["speaker"] in ("ls116", "ls174")
    ]
    (vectors,) = neural.represent(voices)
    np.testing.assert_array_equal(neural.represent(voices[1:2])[0][0], vectors[1])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[-1]


@pytest.mark.parametrize("name", ["classic", "neural"])
def test_two_women_in_turn_are_told_apart(neural, rows, name):
    sources = [load(path).voice.signal for path in studio(rows, "F", 2)]
    samples = np.concatenate(
        [one.read(start, start + 6) for start in (0, 6, 12) for one in sources]
    )
    turns = diarize(open_system(name), Voice.find(Signal.of(samples, 16000)))
    heard = [next(t.label for t in turns if t.end_s > middle) for middle in range(3, 36, 6)]
    assert heard == ["S1", "S2"] * 3


def test_an_open_set_search_finds_most_members_and_turns_most_strangers_away(rows, tmp_path):
    sessions = {}
    for row in rows:
        if row["condition"] == "studio":
            sessions.setdefault(row["speaker"], []).append(row["path"])
    members, strangers = list(sessions)[:12], list(sessions)[12:22]
    lines = [f"{sessions[name][0]},{name}\n" for name in members]
    (tmp_path / "gallery.csv").write_text("".join(["path,speaker\n", *lines]))
    paths = [sessions[name][1] for name in members + strangers]
    best = [
        one.best
        for one in fspk.identify(
            paths, tmp_path / "gallery.csv", "classic", open_set=True
        ).recordings
    ]
    assert np.mean(np.array(best[:12]) == members) >= 0.75
    assert best[12:].count(None) >= 7


def misleading_share(evidence, references):
    """Of the pairs of different men, those over 10. Each side maps a name to a file."""
    case, one_voice = fspk.Case.create("case"), fspk.Selection(one_voice=True)
    speakers = {}
    for name, path in evidence.items():
        speakers[fspk.add_evidence(case, [path], one_voice, sex="M").added[0].id] = name
        fspk.add_references(case, name, [references[name]], one_voice)
    comparisons = fspk.compare(case, fspk.Plan("classic", "builtin")).comparisons
    lrs = [c.log10_lr for c in comparisons if speakers[c.evidence_id] != c.speaker]
    assert lrs.count(None) < 0.2 * len(lrs)
    return np.mean([(one or 0) > 1 for one in lrs])


def test_another_language_is_not_taken_for_one_voice(shared):
    men = sorted(path for path in (shared / "speech/foreign/mandarin").iterdir() if path.is_dir())
    assert misleading_share(*({m.name: m / f"{n}.opus" for m in men} for n in (1, 2))) <= 0.05


def test_one_dog_in_both_recordings_is_not_taken_for_one_voice(shared, rows, tmp_path):
    bark, rate_hz = soundfile.read(shared / "sounds/noises/dog-bark_2-114280-A.opus")
    bark, sides = resample(bark, rate_hz, 16000), ({}, {})
    for number, path in enumerate(studio(rows, "M", 10)):
        for side, start_s in zip(sides, (0, 15), strict=True):
            speech = load(path).voice.signal.read(start_s, start_s + 15)
            dog = np.resize(np.roll(bark, 7000 * (number + start_s)), len(speech))
            both = speech / speech.std() + 0.316 * dog / dog.std()
            name = tmp_path / f"{number}-{start_s}.wav"
            side[path.parent.name] = write_wav(name, 0.5 * both / np.abs(both).max())
    assert misleading_share(*sides) <= 0.05
