"""Features for other tools."""

import numpy as np


def test_features_are_the_same_in_numpy_and_csv(run, voices):
    for name in ("a.npy", "a.csv"):
        assert (
            run(
                "features",
                voices["same"],
                "--extractor",
                "lpcc",
                "--set",
                "order=8",
                "--output",
                name,
            ).status
            == 0
        )
    np.testing.assert_allclose(np.load("a.npy"), np.loadtxt("a.csv", delimiter=","), rtol=1e-5)
    assert np.load("a.npy").shape[1] == 8
