import shlex

import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

import forensic_spk as fspk
from forensic_spk.audio.channels import load
from forensic_spk.audio.facts import Turn
from forensic_spk.diarization.screening import screened
from forensic_spk.diarization.turns import diarize, proposal_key, proposals
from forensic_spk.sources.labels import read_turns
from forensic_spk.systems.store import open_system
from forensic_spk.testing import Speaker
from forensic_spk.testing.voices import write_wav


def error_rate(pairs, duration_s):
    metric = DiarizationErrorRate(collar=0.25)
    for pair in pairs:
        annotations = Annotation(), Annotation()
        for annotation, turns in zip(annotations, pair, strict=True):
            for number, turn in enumerate(turns):
                annotation[Segment(turn.start_s, turn.end_s), number] = turn.label
        metric(*annotations, uem=Timeline([Segment(0, duration_s)]))
    return abs(metric)


@pytest.fixture
def interview(in_turns, tmp_path):
    voice = in_turns(Speaker(1).speak(10), Speaker(2, "F").speak(10))
    return write_wav(tmp_path / "the interview.wav", voice.signal.read(0, 20))


def test_an_exhibit_is_diarized_whole_and_the_hint_selects_in_its_own_role(
    run, new_case, interview
):
    fspk.add_references(new_case, "Suspect", [interview], fspk.Selection(ranges=((0, 4),)))
    done = run("diarize", "R1", "--case", new_case.folder, "--output", "turns.rttm")
    assert "Speakers proposed by classic: 2" in done.out and "evidence" not in done.err
    hint = done.err.rpartition("Next: fspk ")[2].replace("LABEL", "S2")
    assert run(*shlex.split(hint)).status == 0
    ranges = fspk.Case(new_case.folder).exhibit("R1").selection.ranges
    np.testing.assert_allclose(ranges, [(5, 10), (15, 20)], atol=0.6)


def test_the_hint_for_a_file_leaves_role_and_speaker_to_the_examiner(run, interview):
    hints = run("diarize", interview, "--output", "turns.TextGrid").err
    assert hints.index("reference add") < hints.index("evidence add") and "S1" not in hints


def test_turns_stay_inside_the_ranges(run, interview):
    turns = run("diarize", interview, "--range", "2-8", "--range", "8.3-14", "--json").json["turns"]
    assert turns and all(
        2 <= t["start_s"] < t["end_s"] <= 8 or 8.3 <= t["start_s"] < t["end_s"] <= 14 for t in turns
    )


def test_each_count_gets_its_own_proposal(interview):
    found = proposals(open_system("classic"), load(interview).voice, [None, 1, 3])
    assert [len({turn.label for turn in turns}) for turns in found] == [2, 1, 3]


def test_without_the_network_nothing_is_screened(interview):
    assert screened(recording := load(interview)) is recording


def test_the_network_is_known_by_its_kind(run, downloaded, empty_home):
    before = proposal_key(open_system("classic"))
    assert "is a segmentation network" in run("model", "add", downloaded, "--name", "campplus").err
    added = run("model", "add", downloaded, "--json").json
    assert (added["name"], added["is_pinned_file"]) == ("segmentation", True)
    assert run("model", "list", "--json").json["default"] == "classic"
    assert proposal_key(open_system("classic")) != before


def test_overlap_is_left_out_and_one_voice_is_kept(segmentation, men, tmp_path):
    samples = men[0].copy()
    samples[128000:208000] += men[1][32000:112000]
    plain = load(write_wav(tmp_path / "one.wav", men[0]))
    assert screened(plain).voice.net_speech_s > 0.97 * plain.voice.net_speech_s
    left_out = screened(load(write_wav(tmp_path / "two.wav", samples))).left_out
    overlaps = [(one.start_s, one.end_s) for one in left_out if one.code == "overlap"]
    assert np.diff(overlaps).sum() > 2 and np.min(overlaps) > 7.5 and np.max(overlaps) < 13.5


def test_meetings_are_diarized_with_their_overlap(segmentation, campplus, shared):
    system = open_system("neural")
    pairs = [
        (read_turns(path.with_suffix(".rttm")), diarize(system, load(path).voice))
        for path in sorted(shared.glob("meetings/*.flac"))
    ]
    assert error_rate(pairs, 30) <= 0.17


@pytest.mark.parametrize("model", [b"common_advanced", b"other_one_again"])
def test_two_men_are_followed_by_any_model(segmentation, campplus, men, in_turns, model):
    campplus.write_bytes(campplus.read_bytes().replace(b"common_advanced", model))
    turns = diarize(open_system("neural"), in_turns(*(one[:160000] for one in men[:2])))
    truth = [Turn(5 * n, 5 * n + 5, str(n % 2)) for n in range(4)]
    assert error_rate([(truth, turns)], 20) < 0.12
