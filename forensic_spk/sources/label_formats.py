"""Reading label files of each format, told apart by content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote
from xml.etree import ElementTree

from forensic_spk.errors import SourceError
from forensic_spk.sources import textgrid
from forensic_spk.sources.lists import parse_channel
from forensic_spk.sources.times import TimeColumns, parse_time, time_heading
from forensic_spk.storage.tables import Row, find_table, number, read_bytes, read_text, visible

ALIASES = {
    "from": "start",
    "to": "end",
    "speaker_id": "speaker",
    "speaker_name": "speaker",
    "participant": "speaker",
    **dict.fromkeys(("file", "filename", "file_name", "file_id", "path", "uri"), "recording"),
}
LABEL_COLUMNS = ("speaker", "label", "tier", "name", "text", "annotation")
_NUMBER = r"[-+]?[\d.,]*\d(?:e[-+]?\d+)?"
# The two fields after the times are never numbers, which shows where a name with spaces ends.
_RTTM = re.compile(
    rf"\s*SPEAKER\s+(?P<recording>\S.*?)\s+(?P<channel>\S+)\s+(?P<start>{_NUMBER})"
    rf"\s+(?P<length>{_NUMBER})(?:\s+[^\s\d]\S*){{2}}\s+(?P<label>\S.*?)"
    r"(?:\s+(?:<NA>|NA|\d*[.,]\d+)){0,2}\s*",
    re.IGNORECASE,
)
_CUE = re.compile(r"^\s*([\d:.,]+) *--> *([\d:.,]+).*\n((?:.*\S.*\n?)*)", re.MULTILINE)


@dataclass(frozen=True)
class Interval:
    """A labelled stretch, with whatever its file says of where it belongs."""

    start_s: float
    end_s: float
    text: str
    tier: str = ""
    speaker: str = ""
    """Set where the format itself says that this names a person."""
    recordings: tuple[str, ...] = ()
    """The names of the recording: ELAN may link a video and its sound."""
    channel: int | None = None


def read_intervals(path: Path) -> list[Interval]:
    intervals = [
        replace(
            one,
            start_s=max(one.start_s, 0.0),
            text=_tidy(one.text),
            tier=_tidy(one.tier),
            speaker=_tidy(one.speaker),
        )
        for one in _read(path)
        if one.end_s > max(one.start_s, 0)
    ]
    if not intervals:
        raise SourceError(
            f"{path.name} has no intervals. Give Audacity labels, a TextGrid, an ELAN file, RTTM, "
            "or a table with the columns start, end and label."
        )
    return intervals


def _tidy(text: str) -> str:
    return " ".join(normalize("NFKC", text).split())


def _read(path: Path) -> Iterator[Interval]:
    name, content = path.name, read_bytes(path)
    if content.startswith(textgrid.BINARY):
        return _textgrid(name, content)
    text = visible("\n".join(read_text(path).splitlines()))
    if textgrid.is_textgrid(text):
        return _textgrid(name, text)
    if "<ANNOTATION_DOCUMENT" in text[:2000]:
        return _elan(name, text)
    text = normalize("NFKC", text)
    if re.search(r"^[ \t]*SPEAKER\s.*(<NA>|\d[ \t]+NA\s)", text, re.MULTILINE | re.IGNORECASE):
        return _rttm(name, text)
    if _CUE.search(text):
        return _subtitles(name, text)
    if rows := find_table(name, text, _is_header, ALIASES, ",;\t| "):
        return _table(name, rows)
    return _audacity(name, text)


def _textgrid(name: str, content: str | bytes) -> Iterator[Interval]:
    try:
        tiers = textgrid.read_textgrid(content)
    except ValueError as error:
        raise SourceError(f"{name} is not a TextGrid that Praat would write: {error}.") from error
    for tier, intervals in tiers:
        yield from (Interval(*one, tier=tier) for one in intervals if one[2].strip())


def _elan(name: str, text: str) -> Iterator[Interval]:
    """The tiers that depend on no other. Times are milliseconds after the media's origin."""
    try:
        document = ElementTree.fromstring(text.strip())
        slots = {s.get("TIME_SLOT_ID"): s.get("TIME_VALUE", "") for s in document.iter("TIME_SLOT")}
        origins: dict[int, list[str]] = {}
        for media in document.iter("MEDIA_DESCRIPTOR"):
            url = unquote(media.get("MEDIA_URL", ""))
            origins.setdefault(int(media.get("TIME_ORIGIN", 0)), []).append(url)
        for tier in document.iter("TIER"):
            who = tier.get("TIER_ID", ""), tier.get("PARTICIPANT", "")
            for one in [] if tier.get("PARENT_REF") else tier.iter("ALIGNABLE_ANNOTATION"):
                start, end = (int(slots[one.get(f"TIME_SLOT_REF{n}")]) for n in (1, 2))
                words = one.findtext("ANNOTATION_VALUE", "")
                for origin, urls in (origins or {0: []}).items():
                    times = (start + origin) / 1000, (end + origin) / 1000
                    yield Interval(*times, words, *who, tuple(urls))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise SourceError(f"{name} is not a file that ELAN would write: {error}.") from error


def _rttm(name: str, text: str) -> Iterator[Interval]:
    lines = [
        (line_number, _RTTM.fullmatch(line))
        for line_number, line in enumerate(text.splitlines(), 1)
        if line.upper().split()[:1] == ["SPEAKER"]
    ]
    # Some tools count channels from 0, and some write 0 where they mean none.
    channels = {found["channel"] for _, found in lines if found}
    for line_number, found in lines:
        try:
            if not found or "<NA> " in found["label"]:
                raise ValueError(line_number)
            start, length = number(found["start"]), parse_time(found["length"])
            channel = found["channel"]
            if "0" in channels:
                channel = str(int(channel) + 1) if len(channels) > 1 else ""
            side = None if channel.upper() in ("<NA>", "NA") else parse_channel(channel)
        except (ValueError, SourceError):
            raise SourceError(f"{name}, line {line_number}: not an RTTM SPEAKER line.") from None
        label = found["label"]
        yield Interval(start, start + length, label, "", label, (found["recording"],), side)


def _subtitles(name: str, text: str) -> Iterator[Interval]:
    """SubRip and WebVTT. A cue's label is its voice tag, or else its text."""
    for start, end, words in _CUE.findall(text):
        voice = re.match(r"\s*<v\S* ([^>]+)>", words)
        try:
            yield Interval(parse_time(start), parse_time(end), voice[1] if voice else words)
        except ValueError:
            raise SourceError(f"{name}: '{start} --> {end}' is not a pair of times.") from None


def _is_header(columns: list[str]) -> bool:
    return sum(time_heading(column) is not None for column in columns) > 1


def _table(name: str, rows: list[Row]) -> Iterator[Interval]:
    columns = dict.fromkeys(column for row in rows for column in row.cells)
    times = TimeColumns.among(name, columns)
    others = [c for c in columns if c not in (*times.names, "recording", "channel", "id")]
    labels = [column for column in LABEL_COLUMNS if column in others][:1] or others
    if len(labels) > 1:
        raise SourceError(f"{name}: which of {', '.join(labels)} is the label? Head it 'label'.")
    for row in rows:
        if not (stretch := times.range(row)):
            raise row.error("it has no times.")
        text = row.cells.get(labels[0], "") if labels else ""
        recordings = (row.cells["recording"],) if row.cells.get("recording") else ()
        channel = parse_channel(row.cells.get("channel", ""))
        yield Interval(*stretch, text, "", text * ("speaker" in labels), recordings, channel)


def _audacity(name: str, text: str) -> Iterator[Interval]:
    """Start, end and label, with no header."""
    titles: list[str] | None = []
    for line_number, line in enumerate(text.splitlines(), 1):
        separator = next(
            (one for one in "\t;" if one in line), "" if " " in line.split(",")[0] else ","
        )
        cells = [cell.strip(' "\t;') for cell in line.strip().split(separator or None, 2)]
        # A backslash starts the frequency range of the label above.
        if not line.strip(' "\t;,') or line.startswith("\\"):
            continue
        if titles is not None and not any(re.fullmatch(r"[-+\d.,:eE]*\d", c) for c in cells[:2]):
            titles.append(line.strip(' "\t;,'))
            continue
        if titles and separator and titles[-1].count(separator) >= max(len(cells) - 1, 1):
            raise SourceError(
                f"{name}: the header {titles[-1]!r} is not understood. "
                "Head the columns start, end and label."
            )
        titles = None
        try:
            start, end = (parse_time(c) if ":" in c else number(c) for c in cells[:2])
            if end < start:
                raise ValueError(line)
        except ValueError:
            message = f"{name}, line {line_number}: expected a start, a later end and a label."
            raise SourceError(message) from None
        yield Interval(start, end, "".join(cells[2:]))
