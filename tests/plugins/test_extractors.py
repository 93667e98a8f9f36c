import kaldi_native_fbank as knf
import numpy as np
import pytest
import scipy.fft
import scipy.linalg

from forensic_spk.api import Speech
from forensic_spk.testing import Speaker
from fspk_plugins.extractors.evector import EVector, EVectorSettings
from fspk_plugins.extractors.hdcc import Hdcc
from fspk_plugins.extractors.lpcc import Lpcc, LpccSettings
from fspk_plugins.extractors.mfcc import Mfcc, MfccSettings
from fspk_plugins.extractors.onnx import filterbank
from fspk_plugins.extractors.plp import Plp, PlpSettings, bark

SPEECH = Speech(Speaker(1).speak(2), 16000, np.array([[0, 2.0]]))
PLAIN = {"rate_hz": 16000, "normalise": "none", "deltas": 0}


def frames(length):
    samples = np.r_[
        SPEECH.samples[0], SPEECH.samples[1:] - 0.97 * SPEECH.samples[:-1].astype(float)
    ]
    return np.lib.stride_tricks.sliding_window_view(samples, length)[::160] * np.hamming(length)


def dct_cepstra():
    return scipy.fft.idct(np.log(np.abs(scipy.fft.dct(frames(320), norm="ortho"))), norm="ortho")


def from_kaldi(computer):
    computer.accept_waveform(16000, SPEECH.samples.tolist())
    computer.input_finished()
    return np.array([computer.get_frame(n) for n in range(computer.num_frames_ready)])


def test_the_neural_front_end_agrees_with_kaldi_native_fbank():
    options = knf.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    expected = from_kaldi(knf.OnlineFbank(options))
    np.testing.assert_allclose(
        filterbank(SPEECH.samples, 160 * np.arange(len(expected))), expected, atol=5e-3
    )


def test_mfcc_agrees_with_kaldi_native_fbank():
    options = knf.MfccOptions()
    frame, mel = options.frame_opts, options.mel_opts
    frame.dither, frame.preemph_coeff, frame.remove_dc_offset, frame.window_type = (
        0,
        0,
        False,
        "hamming",
    )
    mel.num_bins, mel.low_freq, mel.high_freq = 30, 100, 7800
    options.num_ceps, options.use_energy, options.cepstral_lifter = 20, False, 0
    ours = Mfcc(MfccSettings(**PLAIN, pre_emphasis=0, floor_db=200), {}).extract(SPEECH)
    np.testing.assert_allclose(ours, from_kaldi(knf.OnlineMfcc(options)), atol=5e-3)


@pytest.mark.parametrize("count", [12, 13, 14, 28, 42])
def test_each_mfcc_feature_set_has_its_size(count):
    assert (
        Mfcc(MfccSettings(rate_hz=16000, feature_set=count), {}).extract(SPEECH).shape[1] == count
    )


@pytest.mark.parametrize("order", [8, 12, 16, 20])
def test_plain_lpc_solves_each_frames_normal_equations(order):
    ours = Lpcc(LpccSettings(**PLAIN, order=order, output="lpc"), {}).extract(SPEECH)
    for index in (20, 60, 110):
        r = np.correlate(frame := frames(400)[index], frame, "full")[399:][: order + 1]
        r[0] *= 1 + 1e-6
        np.testing.assert_allclose(
            ours[index], scipy.linalg.solve_toeplitz(r[:-1], r[1:]), atol=0.01
        )


@pytest.mark.parametrize("tone_hz", [500, 1500, 3000])
def test_the_plp_model_peaks_at_a_tones_place_on_the_bark_scale(tone_hz):
    tone = np.sin(2 * np.pi * tone_hz * np.arange(1600) / 16000).astype(np.float32)
    cepstrum = Plp(PlpSettings(**PLAIN), {}).extract(Speech(tone, 16000, SPEECH.spans))[2]
    peak = np.fft.rfft(np.r_[0, cepstrum[1:]], 1000).real.argmax() / 500 * bark(8000)
    assert peak == pytest.approx(bark(tone_hz), abs=0.7)


DISTANCES = {
    "euclidean": lambda a, b: np.linalg.norm(a - b),
    "cosine": lambda a, b: 1 - a @ b / np.linalg.norm(a) / np.linalg.norm(b),
    "correlation": lambda a, b: 1 - np.corrcoef(a, b)[0, 1],
}


@pytest.mark.parametrize(
    ("distance", "count"), [("euclidean", 15), ("cosine", 25), ("correlation", 35)]
)
def test_evector_equals_the_papers_algorithm_run_naively(distance, count):
    columns, apart = list(dct_cepstra().T), DISTANCES[distance]
    gaps = [apart(columns[i], columns[i + 1]) for i in range(319)]
    while len(columns) > count:
        i = int(np.argmin(gaps))
        columns[i : i + 2] = [columns[i] + columns[i + 1]]
        del gaps[i]
        for j in {i - 1, i} & set(range(len(gaps))):
            gaps[j] = apart(columns[j], columns[j + 1])
    settings = EVectorSettings(dimensions=count, distance=distance)
    fitted = EVector(settings, EVector(settings, {}).fit([SPEECH]))
    assert np.quantile(np.abs(fitted.extract(SPEECH) - np.transpose(columns)), 0.99) < 0.01


def test_hdcc_sums_the_cepstrum_into_its_fifteen_bins():
    starts = np.r_[0:161:16, 192:320:32]
    expected = np.add.reduceat(dct_cepstra(), starts, axis=1)
    assert np.quantile(np.abs(Hdcc(Hdcc.Settings(), {}).extract(SPEECH) - expected), 0.99) < 0.01
