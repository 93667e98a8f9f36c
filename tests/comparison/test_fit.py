"""The test of fit, on generated voices and on made-up features."""

from pathlib import Path

import numpy as np
import pytest
from scipy.signal import fftconvolve
from scipy.spatial.distance import mahalanobis
from scipy.stats import zscore

import forensic_spk as fspk
from forensic_spk.audio.signal import resample
from forensic_spk.lr import caution, fit
from forensic_spk.lr.caution import Caution
from forensic_spk.lr.fit import Measure, Rule
from forensic_spk.testing.voices import Speaker, write_wav

ROOM = np.random.default_rng(0).standard_normal(2400) * np.exp(-np.arange(2400) / 400)
TIMES = np.arange(11 * 16000) / 16000
ALTERATIONS = {
    "room": lambda samples: fftconvolve(samples, ROOM)[: len(samples)],
    "speed": lambda samples: resample(samples, 13, 10),
    "buzz": lambda samples: samples + 0.002 * sum(np.sin(300 * n * TIMES) for n in range(1, 60)),
}


def altered_case(case, alter, speakers):
    def write(seed, session):
        samples = alter(Speaker(seed).speak(11, session))
        return [write_wav(Path(f"{seed}-{session}.wav"), 0.5 * samples / np.abs(samples).max())]

    for seed in speakers:
        fspk.add_evidence(case, write(seed, 1), fspk.Selection(one_voice=True), sex="M")
        fspk.add_references(case, str(seed), write(seed, 2), fspk.Selection(one_voice=True))


@pytest.mark.parametrize("shared", ALTERATIONS)
def test_what_both_recordings_share_is_not_taken_for_one_voice(new_case, population, shared):
    altered_case(new_case, ALTERATIONS[shared], range(201, 206))
    result = fspk.compare(new_case, fspk.Plan("classic", population))
    different = [c for c in result.comparisons if not c.evidence_name.startswith(c.speaker)]
    assert sum((c.log10_lr or 0) > 1 for c in different) <= 1
    assert sum(not c.fit.error_rates_hold for c in different) >= 18
    assert min(c.log10_lr or 0 for c in different if c.fit.verdict == "unlike") >= -1


def test_recordings_like_the_populations_fit(compared_case):
    assert [c.fit.verdict for c in compared_case[1].comparisons] == ["fits", "fits"]
    assert compared_case[1].comparisons[0].validation.unlike < 0.1


def test_the_terminal_gives_no_error_rate_for_recordings_that_do_not_fit(run, population):
    paths = [
        write_wav(Path(f"{n}.wav"), 0.02 * ALTERATIONS["room"](Speaker(n).speak(11)))
        for n in (201, 202)
    ]
    words = ("compare", *paths, "--population", population, "--sex", "M", "--one-voice")
    assert not run(*words, "--json").json["comparisons"][0]["fit"]["error_rates_hold"]
    shown = run(*words).out
    assert "more cautious LR" in shown
    assert "Cllr" not in shown


@pytest.fixture(scope="module")
def trials():
    rng = np.random.default_rng(0)
    same = np.arange(3000) < 300
    features = rng.standard_normal((3000, 1 + len(Measure)))
    features[:, [0, Measure.OWN_NEARNESS, Measure.OVER_HALVES, Measure.NEARNESS]] += (
        3 * same[:, None]
    )
    features[:, Measure.SPREAD] += features[:, Measure.SIZE]
    return features, same


def test_the_general_departure_is_a_mahalanobis_distance(trials):
    features, same = trials
    general, weights = features[:, fit.GENERAL], np.where(same, 9.0, 1.0)
    precision = np.linalg.inv(np.cov(general.T, aweights=weights, bias=True))
    expected = [mahalanobis(row, np.average(general, 0, weights), precision) for row in general[:9]]
    excesses = Rule.fit(features, same).norms.excesses(features[:9])
    np.testing.assert_allclose(excesses[:, 0] + general.shape[1] ** 0.5, expected, rtol=1e-6)


def test_what_two_recordings_share_is_measured_against_one_speakers_sessions(trials):
    features, same = trials[0].copy(), trials[1]
    features[:, fit.SHARED] += 4 * same[:, None]
    excesses = Rule.fit(features, same).norms.excesses(features[same])
    np.testing.assert_allclose(excesses[:, fit.SHARED], zscore(features[same, fit.SHARED]), 1e-6)


def test_the_ceiling_is_interpolated_between_its_knots():
    rule = Caution((0.3, 0.4), (0, 0.5, 2), ((1, 2), (0.5, 1), (0.2, 0)), outside=9)
    excesses = np.array([[-5, 0], [0.5, 0.5], [1, 1], [4, 4], [8, 8], [10, 0]])
    given = rule([np.full(6, 9.0), np.full(6, 2.0)], excesses)
    np.testing.assert_allclose(given, [4, 3, 2, 0.4, 0.4, 0])


def test_the_gauge_alone_cannot_turn_a_networks_lr_against_one_speaker():
    rule = caution.shipped()["network"]
    excesses, own = np.full((2, len(rule.scales)), 5.0), np.array([0.5, -0.4])
    given = rule([np.full(2, 2.0), np.full(2, -4.0), np.full(2, -4.0), own], excesses)
    np.testing.assert_allclose(given, [0, -0.4])


@pytest.mark.parametrize("kind", ["network", "other"])
def test_no_score_gets_strong_support_that_no_distance_bears_out(kind):
    rule = caution.shipped()[kind]
    excesses = np.random.default_rng(0).normal(0, 3, (500, len(rule.scales)))
    log10_lrs = [np.full(500, 9.0)] + [np.zeros(500)] * (len(rule.weights[0]) - 1)
    given = rule(log10_lrs, excesses)
    assert given[rule.departure(excesses) > 1].max() < 1
    assert rule(log10_lrs, 0 * excesses).max() <= 2


@pytest.mark.parametrize("network", [False, True])
def test_the_rule_never_strengthens_support_for_the_same_speaker(trials, network):
    features, same = trials[0].copy(), trials[1]
    features[:, Measure.OWN_NEARNESS] *= network
    rule = Rule.fit(features, same)
    wild = features * np.random.default_rng(1).uniform(0, 12, (len(features), 1))
    given, usual = rule(wild), rule.calibrations[0](wild[:, :1])
    excesses = rule.norms.excesses(wild)
    assert (given <= np.maximum(usual, 0)).all()
    assert given[rule.caution.departure(excesses) > 1].min() == caution.LOWEST_UNLIKE
    assert (outside := rule.caution.withholds(excesses)).any()
    assert not given[outside].any()
