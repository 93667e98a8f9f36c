"""Stretches that are not the speaker's speech, and the findings that say so."""

from collections.abc import Iterable, Sequence

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.facts import LeftOut, located
from forensic_spk.remarks import Remark, remark

NOTABLE_S = 1.0
"""Less than this of a kind is stored and shown, but is no finding."""


def as_left_out(code: str, found: Array) -> list[LeftOut]:
    return [LeftOut(code, start_s, end_s) for start_s, end_s in found.round(3).tolist()]


def stretches(left_out: Iterable[LeftOut], code: str | None = None) -> Array:
    """As spans: all of them, or those of one kind."""
    return spans.merged((one.start_s, one.end_s) for one in left_out if code in (None, one.code))


def inside(left_out: Sequence[LeftOut], ranges: Array) -> list[LeftOut]:
    return [
        one
        for code in dict.fromkeys(one.code for one in left_out)
        for one in as_left_out(code, spans.intersection(stretches(left_out, code), ranges))
    ]


def left_out_findings(left_out: Sequence[LeftOut]) -> list[Remark]:
    codes = dict.fromkeys(one.code for one in left_out)
    return [
        located(_finding(code, f"{length_s:.1f}"), found.tolist())
        for code in codes
        if (length_s := spans.total(found := stretches(left_out, code))) >= NOTABLE_S
    ]


def _finding(code: str, length: str) -> Remark:
    match code:
        case "overlap":
            return remark(code, "{length} s in which voices overlap is left out.", length=length)
        case "leak":
            return remark(
                code,
                "{length} s that holds only a fainter copy of another channel is left out.",
                length=length,
            )
        case "music":
            return remark(
                code, "{length} s that sounds like music or held tones is left out.", length=length
            )
        case "tones":
            return remark(
                code,
                "{length} s that sounds like keypad tones or a siren is left out.",
                length=length,
            )
    return remark(code, "{length} s that does not sound like speech is left out.", length=length)
