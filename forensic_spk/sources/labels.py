"""Time ranges in and out: typed ranges, Audacity labels, Praat TextGrids and RTTM."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from forensic_spk.audio.facts import Range
from forensic_spk.errors import SourceError
from forensic_spk.storage.tables import number, read_text


@dataclass(frozen=True)
class Turn:
    start_s: float
    end_s: float
    label: str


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


def read_ranges(path: Path, label: str = "", recording: str = "") -> tuple[Range, ...]:
    """The ranges with that label, which may be left out where the file has only one."""
    turns = read_turns(path, recording)
    labels = sorted({turn.label for turn in turns})
    if not label and len({one.casefold() for one in labels}) > 1:
        raise SourceError(f"{path.name} has several labels: {_listed(labels)}. Give --label.")
    wanted = normalize("NFKC", label).strip().casefold()
    ranges = [
        (turn.start_s, turn.end_s)
        for turn in turns
        if not label or wanted in (turn.label.casefold(), turn.label.casefold().rpartition("/")[2])
    ] or [(t.start_s, t.end_s) for t in turns if t.label.casefold().partition("/")[0] == wanted]
    if not ranges:
        raise SourceError(f"{path.name} has no label {label!r}. It has: {_listed(labels)}.")
    return tuple(ranges)


def read_turns(path: Path, recording: str = "") -> list[Turn]:
    """The labelled intervals of a file in any of the three formats, told apart by content."""
    text = normalize("NFKC", read_text(path))
    if "ooTextFile" in text[:200]:
        turns = _textgrid(path.name, text)
    elif re.search(r"^\s*SPEAKER\s+\S+\s+\S+\s+\d", text, re.MULTILINE | re.IGNORECASE):
        turns = _rttm(path.name, text, recording)
    else:
        turns = _audacity(path.name, text)
    if not (turns := [turn for turn in turns if turn.end_s > turn.start_s]):
        raise SourceError(
            f"{path.name} has no intervals. Give Audacity labels, a TextGrid or RTTM."
        )
    return turns


def format_turns(turns: Sequence[Turn], suffix: str, recording: str, duration_s: float) -> bytes:
    """The file's content, in the format that its `suffix` stands for."""
    match suffix.lower():
        case ".rttm":
            lines = [
                f"SPEAKER {_word(Path(recording).stem)} 1 {t.start_s:.3f} {t.end_s - t.start_s:.3f}"
                f" <NA> <NA> {_word(t.label)} <NA> <NA>\n"
                for t in turns
            ]
        case ".txt":
            lines = [
                f"{t.start_s:.3f}\t{t.end_s:.3f}\t{' '.join(t.label.split())}\n" for t in turns
            ]
        case ".textgrid":
            from praatio import textgrid

            grid = textgrid.Textgrid()
            entries = [(t.start_s, min(t.end_s, duration_s), t.label) for t in turns]
            grid.addTier(textgrid.IntervalTier("speaker", entries, 0, duration_s))
            with tempfile.TemporaryDirectory() as folder:
                grid.save(str(path := Path(folder, "turns")), "long_textgrid", True)
                return path.read_bytes()
        case _:
            raise SourceError("Name the output .rttm, .TextGrid, or .txt for Audacity labels.")
    return "".join(lines).encode()


def _word(text: str) -> str:
    return "_".join(text.split())


def _listed(labels: list[str]) -> str:
    return ", ".join(map(repr, labels[:12])) + (", ..." if len(labels) > 12 else "")


def _audacity(name: str, text: str) -> list[Turn]:
    turns: list[Turn] = []
    for line_number, line in enumerate(text.splitlines(), 1):
        separator = next(
            (one for one in "\t;" if one in line), "" if " " in line.split(",")[0] else ","
        )
        cells = line.strip().split(separator or None, 2)
        cells = [cell.strip(' "\t;') for cell in cells]
        # A backslash starts the frequency range of the label above; words on top are a title.
        is_title = not turns and not any(re.fullmatch(r"[-+\d.,:eE]*\d", c) for c in cells[:2])
        if not line.strip(' "\t;,') or line.startswith("\\") or is_title:
            continue
        try:
            start, end = map(parse_time, cells[:2])
            if end < start:
                raise ValueError(line)
        except ValueError:
            message = f"{name}, line {line_number}: expected a start, a later end and a label."
            raise SourceError(message) from None
        turns.append(Turn(start, end, "".join(cells[2:])))
    return turns


def _rttm(name: str, text: str, recording: str) -> list[Turn]:
    by_file: dict[str, list[Turn]] = {}
    for line_number, line in enumerate(text.splitlines(), 1):
        cells = line.split()
        if cells and cells[0].upper() == "SPEAKER":
            try:
                start, length = parse_time(cells[3]), parse_time(cells[4])
                turn = Turn(start, start + length, cells[7])
            except (ValueError, IndexError):
                raise SourceError(
                    f"{name}, line {line_number}: not an RTTM SPEAKER line."
                ) from None
            by_file.setdefault(cells[1].casefold(), []).append(turn)
    if len(by_file) == 1:
        return by_file.popitem()[1]
    if (own := _word(Path(recording).stem).casefold()) not in by_file:
        raise SourceError(f"{name} describes {len(by_file)} recordings, and none is {own!r}.")
    return by_file[own]


def _textgrid(name: str, text: str) -> list[Turn]:
    """With several tiers, a label is ``tier/text``, and either half selects it."""
    from praatio.utilities import errors, textgrid_io

    try:
        tiers = textgrid_io.parseTextgridStr(text.replace("\r\n", "\n"))["tiers"]
        tiers = [tier for tier in tiers if tier["class"] == "IntervalTier"]
        return [
            Turn(
                number(str(start)), number(str(end)), f"{tier['name']}/" * (len(tiers) > 1) + label
            )
            for tier in tiers
            for start, end, label in tier["entries"]
        ]
    except (errors.PraatioException, ValueError, IndexError, KeyError) as error:
        raise SourceError(f"{name} is not a TextGrid that Praat would write: {error}") from error
