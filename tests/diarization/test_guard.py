import numpy as np
import pytest

from forensic_spk.audio.channels import load
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.diarization import windows
from forensic_spk.diarization.guard import guard_key, holds_several_voices
from forensic_spk.testing import Speaker


def on_a_line(voice):
    line = Degradation(low_hz=300, high_hz=3400, codec="gsm")
    samples = voice.signal.read(0, 99)
    return Voice.find(Signal.of(*degrade(samples, 16000, line, np.random.default_rng(0))))


@pytest.fixture
def embedded_s(monkeypatch):
    """The seconds of speech in each call on a network."""
    asked, real = [], windows.system_vectors

    def counted(system, voice, edges_s):
        asked.append(edges_s[-1] - edges_s[0])
        return real(system, voice, edges_s)

    monkeypatch.setattr(windows, "system_vectors", counted)
    return asked


def test_two_generated_voices_are_stopped_and_one_is_not(in_turns):
    first, second = Speaker(1).speak(15), Speaker(2, "F").speak(15)
    assert holds_several_voices(in_turns(first, second))
    assert not holds_several_voices(in_turns(first))


def test_a_second_voice_is_found_late_in_a_long_recording(in_turns):
    late = in_turns(Speaker(1).speak(10, 1), Speaker(2, "F").speak(10)).signal.read(0, 20)
    assert holds_several_voices(Voice.find(Signal.of(np.r_[Speaker(1).speak(100), late], 16000)))


def test_campplus_hears_half_a_minute_of_a_call_between_two_men(
    campplus, men, in_turns, embedded_s
):
    assert holds_several_voices(on_a_line(in_turns(*men[:2])))
    assert len(embedded_s) == 1 and embedded_s[0] < 32


def test_single_voices_pass_and_most_never_reach_the_network(campplus, men, in_turns, embedded_s):
    assert not any(holds_several_voices(on_a_line(in_turns(one))) for one in men)
    assert len(embedded_s) <= 1


def test_another_model_is_not_given_the_thresholds_of_campplus(campplus, men, in_turns, embedded_s):
    before = guard_key()
    campplus.write_bytes(campplus.read_bytes().replace(b"common_advanced", b"other_one_again"))
    assert holds_several_voices(in_turns(*men[:2]))
    assert not embedded_s and guard_key() != before


def test_a_passage_played_over_and_over_is_one_voice(men):
    for samples in men:
        assert not holds_several_voices(Voice.find(Signal.of(np.tile(samples[:176123], 4), 16000)))


def test_a_few_seconds_of_a_man_and_then_a_woman_are_stopped(shared):
    assert holds_several_voices(load(shared / "field/a_then_b.wav").voice)
