import math
from dataclasses import replace
from pathlib import Path

import pytest

import forensic_spk as fspk
from forensic_spk.comparison.results import Comparison
from forensic_spk.report.wording import load_wording, number


@pytest.mark.parametrize(
    ("lr", "shown", "words"),
    [
        (1.0, "1", "no support"),
        (2, "2", "no support"),
        (2.19, "2.1", "weak"),
        (10, "10", "weak"),
        (109, "100", "moderate support"),
        (999, "990", "moderately strong"),
        (10_000, "10,000", "strong"),
        (1e6, "1,000,000", "very strong"),
        (1.27e6, "1,200,000", "extremely strong"),
    ],
)
def test_the_scale_gives_an_edge_the_weaker_band_and_mirrors_it(lr, shown, words):
    value = math.log10(lr)
    assert number(value) == shown
    assert number(-value) == (f"1/{shown}" if lr > 1 else "1")
    assert all(load_wording().support(sign * value).startswith(words) for sign in (1, -1))


def test_the_built_in_limit_is_not_said_to_be_the_validations():
    capped = Comparison("E1", "a.wav", "A", "M", False, 2.0, bound_hit=True, held_by="builtin")
    sentence = load_wording().sentence(capped)
    assert "investigative" in sentence and "validation" not in sentence
    assert "validation" in load_wording().sentence(replace(capped, held_by="validation"))


def test_a_laboratory_replaces_scale_phrases_logo_and_sections(case, plots):
    Path("lab/sections").mkdir(parents=True)
    Path("lab/wording.toml").write_text(
        'scale = [{up_to = 1.1, words = "nil"}, {words = "some backing"}]\n'
        '[phrases]\nmore_if_same = "{times} times, for {speaker}."'
    )
    Path("lab/logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    Path("lab/sections/limits.html").write_text(
        '{% include "fspk/sections/limits.html" %}Our own limit.'
    )
    page = Path(fspk.issue_report(case, "a.html", templates=Path("lab")).path).read_text("utf-8")
    for text in ("some backing for the same", "times, for Same.", 'class="logo"', "Our own limit."):
        assert text in page
    assert "Relatives" in page and "laboratory’s own" in page and "ENFSI" not in page
