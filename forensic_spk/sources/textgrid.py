"""Praat's TextGrid, in its long, short, chronological and binary forms.

The first three hold the same values in order: whatever is no number, string or flag is a comment.
"""

import io
import re
import struct
from collections.abc import Iterator, Sequence
from typing import TypeAlias

Interval: TypeAlias = tuple[float, float, str]
Tier: TypeAlias = tuple[str, list[Interval]]

BINARY = b"ooBinaryFile\x08TextGrid"
_VALUE = re.compile(
    r'"((?:[^"]|"")*)"|![^\n]*|(?<!\S)([-+]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?|<exists>|<absent>)(?!\S)'
)


def is_textgrid(text: str) -> bool:
    return "ooTextFile" in text[:200] or "chronological TextGrid" in text[:200]


def read_textgrid(content: str | bytes) -> list[Tier]:
    """The interval tiers. Raises ValueError."""
    try:
        if isinstance(content, bytes):
            return list(_tiers(_Binary(content)))
        values = _Text(content)
        if "chronological" in values.text():
            return _chronological(values)
        if (kind := values.text()) != "TextGrid":
            raise ValueError(f"it holds a {kind}")
        return list(_tiers(values))
    except (IndexError, struct.error) as error:
        raise ValueError("it ends too soon") from error


def format_textgrid(tiers: Sequence[Tier], duration_s: float) -> str:
    """The long form. A tier's intervals must be in order, and not overlap."""
    span = ["xmin = 0", f"xmax = {duration_s}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for position, (name, labelled) in enumerate(tiers, 1):
        intervals, now = [], 0.0
        for start, end, text in labelled:
            intervals += [(now, start, ""), (start, now := min(end, duration_s), text)]
        intervals = [one for one in [*intervals, (now, duration_s, "")] if one[0] < one[1]]
        lines += [f"item [{position}]:", 'class = "IntervalTier"', f"name = {_quoted(name)}", *span]
        lines.append(f"intervals: size = {len(intervals)}")
        for count, (start, end, text) in enumerate(intervals, 1):
            lines += [f"intervals [{count}]:", f"xmin = {start}", f"xmax = {end}"]
            lines.append(f"text = {_quoted(text)}")
    return "".join(f"{line} \n" for line in lines)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class _Text:
    def __init__(self, text: str) -> None:
        self.left = [found for found in _VALUE.finditer(text) if found.lastindex][::-1]

    def _next(self, group: int) -> str:
        if (found := self.left.pop()).lastindex != group:
            line = found.string.count("\n", 0, found.start()) + 1
            raise ValueError(f"a value is missing before line {line}")
        return found[group]

    def text(self) -> str:
        return self._next(1).replace('""', '"')

    kind = text

    def real(self) -> float:
        return float(self._next(2).replace(",", "."))

    def count(self) -> int:
        return int(self._next(2))

    def flag(self) -> bool:
        return self._next(2) == "<exists>"


class _Binary:
    def __init__(self, content: bytes) -> None:
        self._file = io.BytesIO(content.removeprefix(BINARY))

    def _next(self, layout: str) -> float:
        value: float = struct.unpack(layout, self._file.read(struct.calcsize(layout)))[0]
        return value

    def text(self) -> str:
        if (length := int(self._next(">H"))) < 0xFFFF:
            return self._file.read(length).decode("latin-1")
        units = b""
        for _ in range(int(self._next(">H"))):
            unit = self._file.read(2)
            # The length counts characters, and one beyond the basic plane takes two units.
            units += unit + self._file.read(2 * (0xD8 <= unit[0] <= 0xDB))
        return units.decode("utf-16-be")

    def kind(self) -> str:
        return self._file.read(int(self._next("B"))).decode("latin-1")

    def real(self) -> float:
        return self._next(">d")

    def count(self) -> int:
        return int(self._next(">i"))

    def flag(self) -> bool:
        return bool(self._next("B"))


def _tiers(values: _Text | _Binary) -> Iterator[Tier]:
    _start, _end = values.real(), values.real()
    for _ in range(values.count() if values.flag() else 0):
        name, has_intervals = _head(values)
        marks = [_mark(values, has_intervals) for _ in range(values.count())]
        if has_intervals:
            yield name, marks


def _chronological(values: _Text) -> list[Tier]:
    _start, _end = values.real(), values.real()
    heads = [_head(values) for _ in range(values.count())]
    marks: list[list[Interval]] = [[] for _ in heads]
    while values.left:
        tier = values.count() - 1
        marks[tier].append(_mark(values, heads[tier][1]))
    return [(name, own) for (name, keep), own in zip(heads, marks, strict=True) if keep]


def _head(values: _Text | _Binary) -> tuple[str, bool]:
    """A tier's name, and whether it has intervals rather than points."""
    kind, name, _start, _end = values.kind(), values.text(), values.real(), values.real()
    return name, kind == "IntervalTier"


def _mark(values: _Text | _Binary, is_interval: bool) -> Interval:
    start = values.real()
    return start, values.real() if is_interval else start, values.text()
