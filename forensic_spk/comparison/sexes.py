"""Rule 3: which sex's trials a comparison rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from forensic_spk.comparison.results import Examined
from forensic_spk.remarks import Remark, remark
from forensic_spk.systems.gauge import DOUBT


@dataclass(frozen=True)
class Sexes:
    """The LR is the more cautious of those under each of `tried`. The first is the likelier."""

    tried: str
    judged: bool
    either_serves: bool = False
    """Whether the second sex's LR may stand where the first gives none."""
    refusal: Remark | None = None
    remarks: tuple[Remark, ...] = ()


def settle(questioned: Sequence[Examined], known: Sequence[Examined]) -> Sexes:
    (sex, stated, sure), (other, other_stated, other_sure) = _of(questioned), _of(known)
    if stated and other_stated and sex != other:
        refusal = remark(
            "sexes-stated",
            "The questioned and the known speaker are stated to be of different sexes, and no "
            "trial sets one sex against the other. Correct a statement if it is wrong.",
        )
        return Sexes(sex, False, refusal=refusal)
    both = "FM" if sex == "F" else "MF"
    if not sure:
        doubt = remark(
            "sex-in-doubt",
            "The questioned speaker's sex was not stated, and the voice leaves it in doubt. Of "
            "the LRs that the population supports for a woman and for a man, the one nearer to 1 "
            "is given.",
        )
        return Sexes(both, True, either_serves=True, remarks=(doubt,))
    if sex == other or not other_sure:
        return Sexes(sex, not stated)
    differ = remark(
        "sexes-differ",
        "The questioned and the known speaker seem to be of different sexes. No trial sets one "
        "sex against the other, and a raised voice can pass for a woman's.",
    )
    return Sexes(both if other_stated else sex, not stated, remarks=(differ,))


def _of(recordings: Sequence[Examined]) -> tuple[str, bool, bool]:
    """One speaker's sex, whether it is stated, and whether it is beyond doubt."""
    if len(stated := {one.sex for one in recordings} - {""}) == 1:
        return stated.pop(), True, True
    judged = [one.log10_odds_female for one in recordings if one.log10_odds_female is not None]
    odds = fmean(judged or [0.0])
    return "F" if odds > 0 else "M", False, abs(odds) >= DOUBT
