"""What a comparison says in words: how the recordings fit, and why it gives no LR."""

from functools import cache
from typing import Literal

from forensic_spk.api import Array
from forensic_spk.comparison.results import Fit
from forensic_spk.lr.fit import Measure, Rule
from forensic_spk.populations.population import LEAST_SPEAKERS
from forensic_spk.remarks import Remark, remark


def fit(rule: Rule, features: Array, excesses: Array) -> Fit:
    """Of one pair, whose `excesses` have one row."""
    departure = float(rule.caution.departure(excesses)[0])
    verdict: Literal["fits", "unlike", "outside"] = (
        "outside" if rule.caution.withholds(excesses)[0] else "unlike" if departure > 1 else "fits"
    )
    said = _fit_in_words(verdict, rule.cause(features, excesses[0]))
    return Fit(verdict, verdict == "fits", round(departure, 3), said.message, said)


@cache
def _fit_in_words(verdict: str, cause: Measure) -> Remark:
    match verdict, cause:
        case "fits", _:
            return remark("fits", "The recordings are like the population's in their conditions.")
        case "outside", Measure.SEX_AXIS:
            return remark(
                "outside-range",
                "The voices lie far outside the range of the population's speakers of that sex. "
                "Check the playback speed, the sample rate and the speaker's sex. A child or a "
                "disguised voice needs a population of such voices.",
            )
        case "outside", _:
            return remark(
                "outside",
                "The recordings are so unlike the population's that no validation covers them. "
                "The likely causes are shouting or whispering, a wrong playback speed, heavy "
                "processing and a synthetic voice. An LR needs a population that speaks and was "
                "recorded in the same way.",
            )
        case _, Measure.SEX_AXIS:
            return remark(
                "unlike-range",
                "The voices are higher or deeper than the population's of that sex, as after a "
                "wrong playback speed or in another tone of voice. A more cautious LR is given.",
            )
        case _, Measure.SHARED_RIPPLES | Measure.SHARED_SOUND:
            return remark(
                "unlike-shared",
                "The recordings have more in common than the population's pairs do, such as a "
                "room, a noise, a device or one occasion. That can make any two voices alike, so "
                "a more cautious LR is given.",
            )
    return remark(
        "unlike",
        "The recordings are unlike the population's, as with another language, manner of "
        "speaking, device or processing. That can mislead either way, so a more cautious LR is "
        "given.",
    )


def too_few(count: int, sex: str, left_out: int) -> Remark:
    numbers = {"count": count, "least": LEAST_SPEAKERS, "left_out": left_out}
    match sex, left_out:
        case "F", 0:
            return remark(
                "too-few",
                "The population has {count} female speakers with two usable sessions, and an LR "
                "needs {least}.",
                **numbers,
            )
        case "F", _:
            return remark(
                "too-few",
                "The population has {count} female speakers with two usable sessions ({left_out} "
                "were left out), and an LR needs {least}.",
                **numbers,
            )
        case _, 0:
            return remark(
                "too-few",
                "The population has {count} male speakers with two usable sessions, and an LR "
                "needs {least}.",
                **numbers,
            )
    return remark(
        "too-few",
        "The population has {count} male speakers with two usable sessions ({left_out} were left "
        "out), and an LR needs {least}.",
        **numbers,
    )


def uninformative(cllr: float) -> Remark:
    return remark(
        "uninformative",
        "In these conditions the system gives no information: its Cllr is {cllr}, not below 1.",
        cllr=f"{cllr:.2f}",
    )


def same_recording(first: str, second: str) -> Remark:
    return remark(
        "same-recording",
        "{first} and {second} are the same recording, in whole or in part.",
        first=first,
        second=second,
    )
