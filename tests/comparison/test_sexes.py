"""Which sex's trials an LR rests on."""

from dataclasses import replace

import pytest

import forensic_spk as fspk
from forensic_spk.comparison import sexes
from forensic_spk.testing import Speaker, write_population


@pytest.mark.parametrize(
    ("questioned", "known", "tried", "said"),
    [
        (("M", 3), ("", -3), "M", []),
        (("", 3), ("", 3), "F", []),
        (("", -0.4), ("M", -3), "MF", ["sex-in-doubt"]),
        (("", 3), ("M", 3), "FM", ["sexes-differ"]),
        (("F", 3), ("", -3), "F", ["sexes-differ"]),
    ],
)
def test_a_doubt_or_a_difference_is_never_silent(compared_case, questioned, known, tried, said):
    any_one = compared_case[1].recordings["E1"]
    sides = ([replace(any_one, sex=s, log10_odds_female=odds)] for s, odds in (questioned, known))
    settled = sexes.settle(*sides)
    assert (settled.tried, [one.code for one in settled.remarks]) == (tried, said)


def test_stated_sexes_that_differ_give_no_lr(new_case, population, voices):
    fspk.add_evidence(new_case, [voices["questioned"]], sex="M")
    fspk.add_references(new_case, "She", [voices["other"]], sex="F")
    (comparison,) = fspk.compare(new_case, fspk.Plan("classic", population)).comparisons
    assert "different sexes" in comparison.withheld


def test_in_doubt_the_lr_nearer_to_1_is_given(listing, voices, tmp_path, monkeypatch):
    # Men listed as women, so that the questioned voice is within the range of both.
    women = write_population(tmp_path, [Speaker(n) for n in range(30, 50)], 2, 10)
    men = listing.read_text("utf-8-sig").replace("\nsynthetic", f"\n{listing.parent}/synthetic")
    women.write_text(women.read_text("utf-8-sig").replace(",M\n", ",F\n") + men.partition("\n")[2])

    def look(sex):
        plan = fspk.Plan("classic", str(women))
        return fspk.quick_look(voices["questioned"], [voices["same"]], plan, sex=sex).comparisons[0]

    monkeypatch.setattr(sexes, "DOUBT", 99)
    stated, doubted = [look("F"), look("M")], look("")
    assert [one.validation.speakers for one in stated] == [20, 22]
    given = [one.log10_lr for one in stated if one.log10_lr is not None]
    assert doubted.log10_lr == min(given, key=abs)
    assert [one.code for one in doubted.remarks] == ["sex-in-doubt"]
