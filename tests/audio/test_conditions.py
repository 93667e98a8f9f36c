import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import fftconvolve

from forensic_spk.audio import spans
from forensic_spk.audio.channels import load
from forensic_spk.audio.codecs import CODECS
from forensic_spk.audio.conditions import on_grid
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.simulate import Degradation, degrade, suppress_noise
from forensic_spk.testing.voices import Speaker, write_wav

SPEECH = Speaker(3).speak(12)
ranges = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda r: (r[0], sum(r))))


def after(steps, tmp_path, samples=SPEECH):
    return load(
        write_wav(tmp_path / "a.wav", *degrade(samples, 16000, steps, np.random.default_rng(0)))
    )


@pytest.mark.parametrize("noise", ["babble", "steady"])
@pytest.mark.parametrize("snr_db", [10, 20])
def test_a_simulated_condition_measures_as_that_condition(tmp_path, noise, snr_db):
    steps = Degradation(snr_db=snr_db, noise=noise, low_hz=300, high_hz=3400, codec="gsm")
    measured = on_grid(after(steps, tmp_path).quality)
    assert measured == Degradation(snr_db=snr_db, low_hz=300, high_hz=3400, codec="gsm")


@pytest.mark.parametrize("codec", CODECS)
def test_a_cut_noisy_and_recoded_copy_is_recognised_and_other_speech_is_not(tmp_path, codec):
    original = after(Degradation(), tmp_path).fingerprint
    other = after(Degradation(), tmp_path, Speaker(3).speak(12, session=2)).fingerprint
    steps = Degradation(snr_db=20, low_hz=300, high_hz=3400, codec=codec)
    assert Index([other, original]).copies(
        after(steps, tmp_path, SPEECH[50_123:150_000]).fingerprint
    ) == [1]


@given(ranges, ranges, st.integers(0, 30))
def test_spans_behave_as_sets_of_moments(first, second, length):
    def moments(rows):
        return {t for start, end in rows for t in range(int(start), int(end))}

    a, b = spans.merged(first), spans.merged(second)
    assert moments(spans.intersection(a, b)) == moments(first) & moments(second)
    assert (
        sorted(moments(spans.portion(a, 2, 2 + length))) == sorted(moments(first))[2 : 2 + length]
    )


def test_a_bang_does_not_make_a_noisy_recording_seem_clean(tmp_path):
    samples, _ = degrade(SPEECH, 16000, Degradation(snr_db=15), np.random.default_rng(0))
    samples /= 100
    samples[80_000:80_600] = np.random.default_rng(0).uniform(-1, 1, 600)
    assert load(write_wav(tmp_path / "a.wav", samples)).quality.snr_db == pytest.approx(15, abs=2.5)


@pytest.mark.parametrize("snr_db", [None, 15])
@pytest.mark.parametrize("rt60_s", [0.4, 0.6, 0.9])
def test_a_rooms_reverberation_time_is_measured(tmp_path, rt60_s, snr_db):
    # Sparse echoes, unlike the product's own simulation, that fall by 60 dB in the given time.
    rng, times_s = np.random.default_rng(1), np.arange(16000) / 16000
    response = (rng.random(16000) < 0.05) * rng.choice([-1, 1], 16000) * 1e-3 ** (times_s / rt60_s)
    in_room = fftconvolve(Speaker(3).speak(20), response).astype(np.float32)
    quality = after(Degradation(snr_db=snr_db, noise="steady"), tmp_path, in_room).quality
    assert quality.reverb_s == pytest.approx(rt60_s, rel=0.25)


def test_noise_suppression_deepens_the_pauses_and_keeps_the_speech(tmp_path):
    rng = np.random.default_rng(0)
    noisy, _ = degrade(SPEECH, 16000, Degradation(snr_db=15, noise="steady"), rng)
    cleaned = suppress_noise(noisy, 16000, rng)
    assert np.corrcoef(cleaned, SPEECH)[0, 1] > np.corrcoef(noisy, SPEECH)[0, 1]
    assert load(write_wav(tmp_path / "a.wav", cleaned)).quality.snr_db > 22
