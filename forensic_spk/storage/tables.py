"""Text and tables as people save them, and tables that are safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from forensic_spk.errors import SourceError

MAX_TEXT_MB = 500
HEADER_WITHIN_ROWS = 30


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise SourceError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if path.stat().st_size > MAX_TEXT_MB * 1e6:
        raise SourceError(f"{path.name} is larger than the limit of {MAX_TEXT_MB} MB for text.")
    return path.read_bytes()


def read_text(path: Path) -> str:
    import chardet

    content = read_bytes(path)
    # All of it is examined: the only name with an accent may stand in the last row.
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        no_match_encoding=None,
    )
    try:
        return content.decode(found["encoding"] or "")
    except (LookupError, UnicodeError):
        raise SourceError(
            f"{path.name} is not text that fspk can read. Save it as UTF-8 text or CSV."
        ) from None


def visible(text: str) -> str:
    """Without the colour codes, NULs and invisible marks that make two equal names differ."""
    return re.sub(r"\x1b\[[\d;]*m|[\0\u200b\u200e\u200f\u202a-\u202e\ufeff]", "", text)


def number(text: str) -> float:
    """A finite number with a decimal point or comma. Raises ValueError."""
    value = float(normalize("NFKC", text).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def column_name(heading: str) -> str:
    """Headings that differ only in case, spacing or dashes name the same column."""
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", heading).strip().casefold())


@dataclass(frozen=True)
class Row:
    file: str
    line: int
    cells: dict[str, str]

    def error(self, problem: str) -> SourceError:
        return SourceError(f"{self.file}, line {self.line}: {problem}")

    def text(self, column: str) -> str:
        if not self.cells.get(column):
            raise self.error(f"the {column} is empty.")
        return self.cells[column]

    def number(self, column: str) -> float:
        try:
            return number(self.text(column))
        except ValueError:
            raise self.error(f"the {column} {self.cells[column]!r} is not a number.") from None


def read_table(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> list[Row]:
    """The rows under the first line that names the `required` columns, whatever the separator."""
    rows = find_table(path.name, read_text(path), set(required).issubset, aliases)
    if rows is None:
        raise SourceError(f"{path.name} needs a header row with the columns {', '.join(required)}.")
    return rows


def find_table(
    file: str,
    text: str,
    is_header: Callable[[list[str]], bool],
    aliases: Mapping[str, str],
    separators: str = ",;\t|",
) -> list[Row] | None:
    """The rows under the first line whose column names `is_header` accepts, if there is one."""
    for separator in separators:
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True
        )
        try:
            for _, cells in zip(range(HEADER_WITHIN_ROWS), reader, strict=False):
                columns = [aliases.get(name, name) for name in map(column_name, cells)]
                if is_header(columns):
                    return _rows(file, columns, cells, ((reader.line_num, row) for row in reader))
        except csv.Error as error:
            raise SourceError(f"{file}, line {reader.line_num}: {error}.") from error
    return None


def _rows(
    file: str, columns: list[str], header: list[str], lines: Iterable[tuple[int, list[str]]]
) -> list[Row]:
    if twice := {name for name in columns if name and columns.count(name) > 1}:
        raise SourceError(f"{file} has two columns for {twice.pop()!r}. Remove or rename one.")
    rows = []
    for line, cells in lines:
        values = [cell.strip() for cell in cells]
        if any(values) and cells != header:
            row = Row(file, line, {c: v for c, v in zip(columns, values, strict=False) if c})
            if any(values[len(columns) :]):
                raise row.error(
                    "more cells than the header has. Quote any that hold the separator."
                )
            rows.append(row)
    if not rows:
        raise SourceError(f"{file} has no rows under its header.")
    return rows


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 that Excel recognises. Text that would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{c}" if isinstance(c, str) and re.match(r"\s*[-=+@]|[\t\r]", c) else c for c in row]
        for row in rows
    )
    return buffer.getvalue().encode("utf-8-sig")
