"""Groups from the LRs of pairs."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from forensic_spk.casework.link_groups import propose_groups


def lrs(speakers):
    return np.where(np.equal.outer(speakers, speakers), 2.0, -2.0)


@given(st.lists(st.integers(0, 5), min_size=2, max_size=15))
def test_true_lrs_give_the_true_groups_and_each_recording_one_place(speakers):
    found = propose_groups(lrs(speakers))
    own = [[i for i, one in enumerate(speakers) if one == speaker] for speaker in set(speakers)]
    assert sorted(found.groups) == sorted(group for group in own if len(group) > 1)
    assert sorted(found.order) == list(range(len(speakers)))


def test_one_misleading_pair_does_not_chain_two_speakers():
    matrix = lrs([0, 0, 0, 1, 1, 1])
    matrix[2, 3] = matrix[3, 2] = 1.9
    assert propose_groups(matrix).groups == [[0, 1, 2], [3, 4, 5]]


def test_weak_or_withheld_lrs_link_nothing():
    assert propose_groups(np.full((3, 3), np.nan)).groups == []
    assert propose_groups(np.full((3, 3), 0.9)).groups == []
