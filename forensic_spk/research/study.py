"""A laboratory's validation study: who makes it, in which conditions, and what must be met."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec

from forensic_spk.audio.conditions import LEAST_FOR_LR_S, UNTOUCHED, Cell, as_stated
from forensic_spk.errors import FspkError
from forensic_spk.storage import files
from forensic_spk.storage.tables import read_text

Measure: TypeAlias = Literal[
    "cllr",
    "misleading_same",
    "misleading_different",
    "strongly_misleading_same",
    "strongly_misleading_different",
]
Side: TypeAlias = dict[str, bool | int | float | str]
Text: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\S")]
Limit: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=1)]

TELEPHONE: Side = {"speech_s": 12, "low_hz": 300, "high_hz": 3400, "codec": "gsm"}
USUAL: tuple[tuple[Side, Side], ...] = (
    (TELEPHONE, {"speech_s": 24}),
    (TELEPHONE | {"speech_s": 8, "snr_db": 15}, {"speech_s": 24}),
    (TELEPHONE, TELEPHONE),
)
"""For a study that names no conditions: a call, a short noisy one, and one call against another."""


@dataclass(frozen=True)
class Study:
    name: str
    sha256: str
    """Of its file, which is read before anything is measured."""
    laboratory: str
    author: str
    approver: str
    scope: str
    data: str
    criteria: dict[Measure, float]
    """The most that each measure may be, for each sex in each condition."""
    conditions: tuple[tuple[Cell, Cell], ...]
    """Questioned and known."""


class _Condition(msgspec.Struct, forbid_unknown_fields=True):
    questioned: Side
    known: Side


class _File(msgspec.Struct, forbid_unknown_fields=True):
    laboratory: Text
    author: Text
    criteria: Annotated[dict[Measure, Limit], msgspec.Meta(min_length=1)]
    approver: str = ""
    scope: str = ""
    data: str = ""
    condition: tuple[_Condition, ...] = ()


def read_study(path: Path) -> Study:
    text = read_text(path)
    try:
        file = msgspec.convert(tomllib.loads(text), _File)
        sides = [(one.questioned, one.known) for one in file.condition] or USUAL
        conditions = tuple((_cell(questioned), _cell(known)) for questioned, known in sides)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, FspkError) as error:
        cause = str(error).replace("$.", "").rstrip(".")
        raise FspkError(f"{path.name} cannot be used: {cause}. See docs/reports.md.") from error
    words = file.laboratory, file.author, file.approver, file.scope, file.data
    return Study(path.name, files.file_sha256(path), *words, file.criteria, conditions)


def _cell(side: Side) -> Cell:
    speech_s = side.get("speech_s", "")
    if isinstance(speech_s, str) or not speech_s >= LEAST_FOR_LR_S:
        raise FspkError(f"each side of a condition needs speech_s, of {LEAST_FOR_LR_S:g} or more")
    stated = [
        f"{name}={value}" for name, value in side.items() if name not in ("speech_s", "label")
    ]
    return Cell(float(speech_s), as_stated(UNTOUCHED, stated), str(side.get("label", "")))
