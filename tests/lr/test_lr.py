import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr
from sklearn.linear_model import LogisticRegression

from forensic_spk.lr import bounds, calibration, metrics

FROZEN = json.loads(Path(__file__).with_name("elub_from_lir.json").read_text())["cases"]


def trials(seed, separation=2.0, parts=1):
    rng = np.random.default_rng(seed)
    same = np.arange(700) < 100
    return rng.standard_normal((700, parts)) + separation * same[:, None], same


@given(st.integers(0, 10_000), st.floats(0, 4), st.sampled_from([0, 1, 8]))
def test_eer_cllr_and_cllr_min_agree_with_llreval_even_with_ties(seed, separation, places):
    scores, same = trials(seed, separation)
    first, second = (scores[mask, 0].round(places) for mask in (same, ~same))
    expected = tarnon_2_eer_cllr_mincllr(first * metrics.LN10, second * metrics.LN10)
    found = [f(first, second) for f in (metrics.eer, metrics.cllr, metrics.cllr_min)]
    assert found == pytest.approx(expected, abs=1e-5)


def test_known_answers():
    high, low, one = np.array([2.0, 3.0]), np.array([-1.0, 0.0]), np.zeros(4)
    assert (metrics.eer(high, low), metrics.cllr_min(high, low), metrics.min_dcf(high, low)) == (
        0,
        0,
        0,
    )
    assert (metrics.eer(one, one), metrics.cllr(one, one), metrics.min_dcf(one, one)) == (0.5, 1, 1)


def test_min_dcf_is_the_best_of_all_thresholds():
    scores, same = trials(1)
    first, second = scores[same, 0], scores[~same, 0]
    costs = [(0.01 * (first < t).mean() + 0.99 * (second >= t).mean()) / 0.01 for t in scores[:, 0]]
    assert metrics.min_dcf(first, second) == pytest.approx(min(costs))


@pytest.mark.parametrize("frozen", FROZEN)
def test_elub_agrees_with_lir(frozen):
    found = bounds.elub(np.array(frozen["same"]), np.array(frozen["different"]))
    assert found == pytest.approx(frozen["bounds"], abs=1e-6)


def test_no_bound_exceeds_the_number_of_speaker_pairs():
    assert bounds.supported(np.full(5000, 8.0), np.full(5000, -8.0), 10, 100) == (-1, 2)


def test_fusion_agrees_with_scikit_learn():
    scores, same = trials(2, 1.0, parts=3)
    shares = np.where(same, 1 / 200, 1 / 1200)
    mean = shares @ scores
    standard = (scores - mean) / np.sqrt(shares @ (scores - mean) ** 2)
    oracle = LogisticRegression(C=100 / calibration.PENALTY, tol=1e-10).fit(standard, same, shares)
    expected = oracle.decision_function(standard) / metrics.LN10
    np.testing.assert_allclose(calibration.fit(scores, same)(scores), expected, atol=1e-4)


@given(st.floats(1e-4, 1e4), st.floats(-100, 100))
def test_the_scale_of_the_scores_does_not_matter(scale, shift):
    scores, same = trials(3)
    moved = scores * scale + shift
    expected = calibration.fit(scores, same)(scores)
    np.testing.assert_allclose(calibration.fit(moved, same)(moved), expected, atol=1e-4)


def test_separable_scores_give_finite_lrs_and_reversed_ones_give_none():
    scores, same = trials(4, 30)
    assert np.abs(calibration.fit(scores, same)(scores)).max() < 10
    assert calibration.fit(-scores, same).weights == (0,)


def test_many_fits_at_once_agree_with_single_fits_on_repeated_trials():
    rng, same = np.random.default_rng(0), np.arange(400) < 60
    scores = rng.standard_normal((400, 2)) + 1.5 * same[:, None]
    counts = rng.poisson(1, (5, 400))
    rows = calibration.refit(scores, same, counts.astype(float), calibration.fit(scores, same))
    for row, own in zip(rows, counts, strict=True):
        alone = calibration.fit(np.repeat(scores, own, axis=0), np.repeat(same, own))
        np.testing.assert_allclose(row, [*alone.weights, alone.offset], atol=0.01)
