import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from forensic_spk.diarization.grouping import Windows, contrast, distance, group_by_voice, viterbi
from forensic_spk.diarization.timeline import _matched
from forensic_spk.diarization.windows import originals


def windows_of(labels, seed=0):
    rng = np.random.default_rng(seed)
    vectors = rng.standard_normal((9, 300))[labels] + 1.5 * rng.standard_normal((len(labels), 300))
    return Windows(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@pytest.mark.parametrize("speakers", [1, 2, 3, 5])
def test_the_voices_are_counted_and_told_apart(speakers):
    truth = np.tile(np.repeat(np.arange(speakers), 4), 3)
    labels = group_by_voice(windows_of(truth, speakers), 1.0)
    np.testing.assert_array_equal(labels[:, None] == labels, truth[:, None] == truth)


@pytest.mark.parametrize(("count", "speakers"), [(1, 2), (2, 2), (5, 3), (12, 1), (12, 4), (3, 20)])
def test_a_given_count_is_met_as_far_as_there_are_windows(count, speakers):
    labels = group_by_voice(windows_of(np.arange(count) // 6), 1.0, speakers)
    assert len(set(labels)) == min(count, speakers)


def test_noise_alone_makes_no_distance():
    found = [distance(*np.split(windows_of([0] * 10, n).vectors, [3])) for n in range(100)]
    assert abs(np.mean(found)) < 0.01


def test_a_voice_that_returns_counts_for_more_than_one_change():
    once, often = np.repeat([0, 1], 8), np.tile(np.repeat([0, 1], 4), 2)
    values = [
        contrast(windows_of(x), *(np.flatnonzero(x == n) for n in (0, 1))) for x in (once, often)
    ]
    assert values[1] > 1.3 * values[0]


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    scores = np.random.default_rng(seed).standard_normal((6, 3))

    def total(path):
        return scores[range(6), path].sum() - 0.7 * np.count_nonzero(np.diff(path))

    assert tuple(viterbi(scores, 0.7)) == max(itertools.product(range(3), repeat=6), key=total)


@pytest.mark.parametrize("speakers", [1, 2, 3, 8, 21])
def test_voices_are_matched_as_scipy_matches_them(speakers):
    for fit in np.random.default_rng(speakers).random((20, 3, speakers)):
        assert _matched(fit) == list(zip(*linear_sum_assignment(-fit), strict=True))


def test_repeated_windows_make_no_speaker_and_take_the_label_of_their_original():
    vectors = np.tile(windows_of(np.repeat([0, 1], 6)).vectors, (30, 1))
    np.testing.assert_array_equal(first := originals(vectors), np.arange(360) % 12)
    labels = group_by_voice(Windows(vectors, originals=first), 0.5)
    assert set(labels) == {0, 1} and set(labels[first < 6]).isdisjoint(labels[first >= 6])
