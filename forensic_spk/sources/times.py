"""Times as people write them: typed ranges, and the time columns of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from forensic_spk.audio.facts import MAX_HOURS, Range
from forensic_spk.errors import SourceError
from forensic_spk.storage.tables import Row, number

TO_THE_END_S = MAX_HOURS * 3600.0
MEANINGS = {
    "start": "start begin beginning onset tmin xmin tbeg starttime begintime",
    "end": "end stop finish tmax xmax tend endtime",
    "duration": "duration dur tdur length",
    "offset": "offset",
}
SECONDS_IN = {
    **dict.fromkeys(("", "s", "sec", "secs", "seconds", "ss", "ss msec", "mm ss"), 1.0),
    **dict.fromkeys(("hh mm ss", "hh mm ss ms", "h mm ss", "min sec"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
}
FILLERS = {"time", "t", "in", "at", "of", "segment", "seg", "turn", "clip", "speech", "utterance"}
UNKNOWN_UNITS = {"sample", "samples", "frame", "frames", "h", "hours", "us", "cs", "ticks"}


def parse_time(text: str) -> float:
    """Seconds, minutes:seconds or hours:minutes:seconds. Raises ValueError."""
    parts = [number(part) for part in text.split(":")]
    if len(parts) > 3 or min(parts) < 0 or max(parts[1:], default=0) >= 60:
        raise ValueError(text)
    return sum(part * 60.0**power for power, part in enumerate(reversed(parts)))


def parse_ranges(texts: Sequence[str]) -> tuple[Range, ...]:
    """Ranges such as ``12-30.5`` or ``1:05-1:40``; a text may hold several."""
    ranges = []
    for text in texts:
        tight = re.sub(r"\s*[-\N{EN DASH}]\s*", "-", text.strip())
        # With two dashes or more and no other separator, a comma separates ranges.
        commas = tight.count("-") > 1 and not re.search(r"[;\s]", tight)
        for one in re.split("," if commas else r",?[;\s]+", tight):
            try:
                start, end = map(parse_time, one.split("-"))
            except ValueError:
                message = f"{text!r} is not a time range. Write 12-30.5 or 1:05-1:40."
                raise SourceError(message) from None
            if end <= start:
                raise SourceError(f"The range {one} does not end after it starts.")
            ranges.append((start, end))
    return tuple(ranges)


@dataclass(frozen=True)
class TimeColumns:
    """By meaning (start, end, duration): the column, and the seconds in its unit."""

    found: dict[str, tuple[str, float]]

    @classmethod
    def among(cls, file: str, columns: Iterable[str]) -> "TimeColumns":
        timed = {column: heading for column in columns if (heading := time_heading(column))}
        # An offset ends what has an onset, and otherwise starts what has a duration.
        offset = "end" if any(kind == "start" for kind, _ in timed.values()) else "start"
        found: dict[str, tuple[str, float]] = {}
        for column, (kind, unit) in timed.items():
            meaning = offset if kind == "offset" else kind
            if unit not in SECONDS_IN:
                raise SourceError(
                    f"{file}: the unit of the column {column!r} is not understood. "
                    f"Give seconds, under the heading {meaning}_s."
                )
            if meaning in found:
                raise SourceError(
                    f"{file}: {found[meaning][0]!r} and {column!r} both give the {meaning}. "
                    "Remove or rename one."
                )
            found[meaning] = (column, SECONDS_IN[unit])
        return cls(found)

    @property
    def names(self) -> list[str]:
        return [column for column, _ in self.found.values()]

    def range(self, row: Row) -> Range | None:
        """None where the row gives no time. A missing start or end is the recording's own."""
        times = {
            meaning: _seconds(row, column, unit_s)
            for meaning, (column, unit_s) in self.found.items()
            if row.cells.get(column)
        }
        if not times:
            return None
        if len(times) < min(len(self.found), 2):
            raise row.error(f"it needs a value in two of the columns {', '.join(self.names)}.")
        length = times.get("duration")
        start = times.get("start", times["end"] - length if length and "end" in times else 0.0)
        end = times.get("end", TO_THE_END_S if length is None else start + length)
        if end < start or start < 0:
            raise row.error("the end must come after the start.")
        return start, end


def time_heading(column: str) -> tuple[str, str] | None:
    """What a heading such as ``Start (s)`` means, and its unit, if it is a time in a recording."""
    words = [word for word in re.findall(r"[^\W\d_]+", column.casefold()) if word not in FILLERS]
    for kind, names in MEANINGS.items():
        if words and words[0] in names.split():
            unit = " ".join(words[1:])
            if unit in SECONDS_IN or unit in UNKNOWN_UNITS:
                return kind, unit
    return None


def _seconds(row: Row, column: str, unit_s: float) -> float:
    text = row.cells[column]
    if unit_s < 1 and re.fullmatch(r"\d{1,3}[.,]\d{3}", text):
        raise row.error(f"the {column} {text!r} may hold a thousands separator. Remove it.")
    try:
        return parse_time(text) * (1 if ":" in text else unit_s)
    except ValueError:
        raise row.error(f"the {column} {text!r} is not a time. Write 65.5 or 1:05.5.") from None
