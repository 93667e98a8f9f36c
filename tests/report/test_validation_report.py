from pathlib import Path

import numpy as np
import pytest

from forensic_spk.errors import FspkError
from forensic_spk.lr import metrics
from forensic_spk.research import accreditation
from forensic_spk.research.accreditation import Estimate
from forensic_spk.research.study import read_study
from forensic_spk.storage.files import file_sha256

STUDY = """
laboratory = "Lab <b>"
author = "An author"
approver = "An approver"
[criteria]
cllr = 0.99
strongly_misleading_same = 0.001
[[condition]]
questioned = { speech_s = 4, low_hz = 300, high_hz = 3400, codec = "gsm" }
known = { speech_s = 8 }
"""


def trials(speakers=12, seed=0):
    """Each speaker has errors of their own, so that trials are far from independent."""
    rng = np.random.default_rng(seed)
    bias, own = rng.normal(0, 1.5, speakers), np.repeat(np.arange(speakers), 6)
    pairs = np.array(
        [(a, b) for a in range(speakers) for b in range(speakers) if (a - b) % 2 == 0 != a - b]
    )
    return {
        "same": 1 + bias[own] + rng.normal(0, 0.3, len(own)),
        "different": -1 + bias[pairs].mean(axis=1) + rng.normal(0, 1, len(pairs)),
        "same_speakers": own,
        "different_speakers": pairs,
        "female": np.arange(speakers) % 2 == 0,
    }


def test_the_intervals_agree_with_drawing_speakers_one_by_one():
    lrs, rng, costs = trials(24), np.random.default_rng(1), []
    first, second = lrs["different_speakers"].T
    for _ in range(600):
        drawn = np.bincount(rng.integers(24, size=24), minlength=24)
        same = np.repeat(lrs["same"], drawn[lrs["same_speakers"]])
        costs.append(metrics.cllr(same, np.repeat(lrs["different"], drawn[first] * drawn[second])))
    found = accreditation.estimate(lrs)
    assert found["cllr"].value == pytest.approx(metrics.cllr(lrs["same"], lrs["different"]))
    assert (found["cllr"].low, found["cllr"].high) == pytest.approx(
        np.quantile(costs, [0.025, 0.975]), rel=0.1
    )
    assert found["strongly_misleading_different"].value == pytest.approx(
        np.mean(lrs["different"] > 1)
    )


def test_no_errors_are_no_proof_of_none_and_each_sex_stands_alone():
    lrs = trials()
    lrs["same"] = np.where(lrs["female"][lrs["same_speakers"]], 2.0, -2.0)
    women, men = accreditation.by_sex(lrs)
    assert (women.sex, women.speakers, men.estimates["misleading_same"].value) == ("F", 6, 1)
    assert women.estimates["misleading_same"] == Estimate(0, 0, 3 / 6)
    verdicts = [
        one.verdict({"misleading_same": limit})
        for one, limit in ((women, 0.6), (women, 0.1), (men, 0.6))
    ]
    assert verdicts == ["met", "uncertain", "not met"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cllr", "clr", "clr"),
        ("0.001", "2", "<= 1"),
        ("speech_s = 8", "speech_s = 2", "needs speech_s"),
        ('"gsm"', '"silk"', "codec among"),
        ('author = "An author"', "", "author"),
        ("approver", "aprover", "aprover"),
    ],
)
def test_a_faulty_study_is_refused_with_the_cause(old, new, cause):
    Path("study.toml").write_text(STUDY.replace(old, new))
    with pytest.raises(FspkError, match=cause):
        read_study(Path("study.toml"))


def test_a_study_gives_a_report_for_an_accreditation(population, run, plots):
    (study := Path("study.toml")).write_text(STUDY)
    done = run(
        "evaluate", population, "--system", "classic", "--study", study, "--report", "a.html"
    )
    assert done.status == 0, done.err
    page = Path("a.html").read_text("utf-8")
    for text in (
        "Lab &lt;b&gt;",
        "An approver: signature",
        file_sha256(study),
        "Male, 22 speakers",
    ):
        assert text in page
    assert "4 s of speech, 300 to 3400 Hz, GSM" in page and "Simulated: 44 of the whole" in page
    assert "<b>Met</b>" in page and ("<b>Uncertain</b>" in page or "<b>Not met</b>" in page)
