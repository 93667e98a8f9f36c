import numpy as np
import pytest
import scipy.fft
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st

from forensic_spk import dsp

rng = np.random.default_rng(0)


def test_the_power_spectrum_and_the_dct_agree_with_scipy():
    frames = rng.standard_normal((7, 200)).astype(np.float32)
    expected = np.abs(scipy.fft.rfft(frames.astype(float), 256)) ** 2
    np.testing.assert_allclose(dsp.power_spectrum(frames, 256), expected, rtol=1e-3, atol=1e-3)
    expected = scipy.fft.dct(frames, norm="ortho")[:, :13]
    np.testing.assert_allclose(frames @ dsp.dct_matrix(200, 13), expected, atol=1e-4)


@given(st.integers(1, 24), st.integers(0, 1000))
def test_lpc_agrees_with_scipys_toeplitz_solver(order, seed):
    signal = np.convolve(np.random.default_rng(seed).standard_normal(300), [1, 0.8, 0.3])
    r = np.correlate(signal, signal, "full")[len(signal) - 1 :][: order + 1]
    predictors, error = dsp.levinson(r[None])
    expected = scipy.linalg.solve_toeplitz(r[:-1], r[1:])
    np.testing.assert_allclose(predictors[0], expected, atol=1e-4)
    assert error[0] == pytest.approx(r[0] - expected @ r[1:], rel=1e-4)


def test_the_lpc_cepstrum_is_the_cepstrum_of_the_filter():
    predictors = np.array([0.9, -0.5, 0.2])
    log_response = -np.log(np.abs(np.fft.rfft(np.r_[1, -predictors], 4096)))
    expected = 2 * np.fft.irfft(log_response)[1:11]
    np.testing.assert_allclose(dsp.lpc_cepstrum(predictors[None], 10)[0], expected, atol=1e-9)


def test_deltas_of_a_ramp_are_its_slope():
    np.testing.assert_allclose(dsp.deltas(3.0 * np.arange(9)[:, None])[2:-2], 3)


@pytest.mark.parametrize("pitch_hz", [85, 120, 210, 300])
def test_pitch_is_found_without_its_fundamental(pitch_hz):
    tracker, times = dsp.PitchTracker(8000), np.arange(320) / 8000
    frame = sum(np.sin(2 * np.pi * n * pitch_hz * times + n) / n for n in range(2, 12))
    found, voicing = tracker.track(tracker.spectrum(frame[None]))[0]
    assert found == pytest.approx(pitch_hz, rel=0.03)
    assert voicing > 0.42


@pytest.mark.parametrize("columns", [5, 6])
def test_four_bit_packing_errs_by_about_a_tenth(columns):
    matrix = rng.standard_normal((2000, columns)) * np.geomspace(0.01, 100, columns)
    error = (dsp.unpack(dsp.pack(matrix)) - matrix).std(axis=0) / matrix.std(axis=0)
    assert error.max() < 0.125
