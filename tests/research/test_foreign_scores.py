"""LRs from another system's scores."""

from pathlib import Path

import numpy as np
import pytest


def test_calibrate_recovers_the_true_lr_of_gaussian_scores(run):
    rng = np.random.default_rng(0)
    rows = [
        f"s{a};s{b};{rng.normal(3 * (a == b)):.4f}"
        for a in range(60)
        for b in [*range(60), *[a] * 12]
    ]
    Path("scores.csv").write_text(
        "Questioned speaker;Known speaker;Score\n" + "\n".join(rows).replace(".", ",")
    )
    middle, extreme = run("calibrate", "scores.csv", "--score", 2.5, "--score", 40, "--json").json[
        "lrs"
    ]
    assert middle["log10_lr"] == pytest.approx((3 * 2.5 - 4.5) / np.log(10), abs=0.15)
    assert extreme["bound_hit"] and extreme["log10_lr"] <= np.log10(60 * 59 / 2)


@pytest.mark.parametrize("score", ["nan", "inf"])
def test_a_case_score_must_be_a_number(run, score):
    done = run("calibrate", "scores.csv", "--score", score)
    assert done.status == 1 and "not a number" in done.err
