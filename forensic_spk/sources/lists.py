"""Lists of labelled recordings: a CSV, a folder of speakers, or a Kaldi data folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from forensic_spk.audio.facts import Selection
from forensic_spk.errors import SourceError
from forensic_spk.sources.folders import files_in
from forensic_spk.sources.times import TO_THE_END_S, TimeColumns
from forensic_spk.storage.tables import Row, column_name, number, read_table, read_text, visible

ALIASES = {
    "file": "path",
    "file_name": "path",
    "filename": "path",
    "file_path": "path",
    "speaker_id": "speaker",
    "session_id": "session",
    "gender": "sex",
}
SEXES = {"f": "F", "female": "F", "w": "F", "woman": "F", "m": "M", "male": "M", "man": "M"}
SIDES = {"a": 1, "b": 2, "l": 1, "r": 2, "left": 1, "right": 2}
UNSTATED = ("", "?", "-", "u", "unknown", "na", "n/a")


@dataclass(frozen=True)
class Listed:
    """One recording of a source."""

    path: str
    speaker: str
    session: str = ""
    sex: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)
    origin: str = ""
    """Where it is listed, for messages."""

    def value(self, column: str) -> str:
        own = {"speaker": self.speaker, "session": self.session, "sex": self.sex}
        return own.get(column) or self.columns.get(column, "")


def parse_sex(text: str) -> str:
    """F, M, or empty where it is not stated."""
    word = text.strip().casefold()
    if word not in SEXES and word not in UNSTATED:
        raise SourceError(f"The sex {text!r} is not understood. Write F or M.")
    return SEXES.get(word, "")


def parse_channel(text: str) -> int | None:
    """From 1, or A and B as telephone corpora name the two sides."""
    if (word := label_key(text)) in SIDES:
        return SIDES[word]
    if word and not (word.isdecimal() and int(word)):
        raise SourceError(f"The channel {text!r} is not understood. Channels count from 1.")
    return int(word) if word else None


def read_source(source: Path, *, missing_ok: bool = False) -> list[Listed]:
    """With `missing_ok`, a file that does not exist is listed all the same."""
    if not source.exists():
        raise SourceError(f"{source} does not exist. Give a CSV, a folder or a registered name.")
    source = source.absolute()
    if source.is_file():
        rows = read_table(source, ("path", "speaker"), ALIASES)
        times = TimeColumns.among(source.name, dict.fromkeys(c for row in rows for c in row.cells))
        listed = [_from_row(row, times, source.parent, missing_ok) for row in rows]
    elif (source / "wav.scp").is_file():
        listed = _from_kaldi(source, missing_ok)
    else:
        listed = _from_folder(source)
    return _one_spelling(listed)


def matching(listed: Sequence[Listed], filters: Sequence[str]) -> list[int]:
    """The recordings that meet ``COLUMN=VALUE`` filters. Values for one column are alternatives."""
    columns = {"speaker", "session", "sex", *(name for one in listed for name in one.columns)}
    wanted: dict[str, set[str]] = {}
    for text in filters:
        heading, equals, value = text.partition("=")
        column = ALIASES.get(column_name(heading), column_name(heading))
        if not equals or column not in columns:
            known = ", ".join(sorted(columns))
            raise SourceError(
                f"Cannot choose by {text!r}. Write COLUMN=VALUE with one of: {known}."
            )
        value = parse_sex(value) if column == "sex" else value
        present = sorted({one.value(column) for one in listed})
        if _key(value) not in map(_key, present):
            shown = ", ".join(map(repr, present[:12]))
            raise SourceError(f"No recording has {column} {value!r}. There are: {shown}.")
        wanted.setdefault(column, set()).add(_key(value))
    return [
        index
        for index, one in enumerate(listed)
        if all(_key(one.value(column)) in values for column, values in wanted.items())
    ]


def _key(text: str) -> str:
    return " ".join(normalize("NFKC", visible(text)).casefold().split())


def _from_row(row: Row, times: TimeColumns, folder: Path, missing_ok: bool) -> Listed:
    cells = row.cells
    path = _existing(folder, row.text("path"))
    if path is None and not missing_ok:
        raise row.error(f"there is no file {cells['path']!r}. Paths are relative to the CSV.")
    try:
        sex = parse_sex(cells.get("sex", ""))
        channel = parse_channel(cells.get("channel", ""))
    except SourceError as error:
        raise row.error(str(error)) from None
    if (stretch := times.range(row)) and stretch[0] == stretch[1]:
        raise row.error("the end must come after the start.")
    selection = Selection(channel=channel, ranges=(stretch,) if stretch else ())
    own = ("path", "speaker", "session", "sex", "channel", *times.names)
    return Listed(
        path=str(path or folder / cells["path"]),
        speaker=row.text("speaker"),
        session=row.text("session") if "session" in cells else "",
        sex=sex,
        columns={name: value for name, value in cells.items() if name not in own},
        selection=selection,
        origin=f"{row.file}, line {row.line}",
    )


def _existing(folder: Path, text: str) -> Path | None:
    """The file that `text` names, also as Windows would find it: any case, either slash."""
    if (folder / text).is_file():
        return folder / text
    typed = PureWindowsPath(text)
    # Of a path from another machine's drive, the tail may lie beside the CSV.
    tails = range(1, len(typed.parts)) if typed.drive else [0]
    for parts in (typed.parts[start:] for start in tails):
        path = folder
        for part in parts:
            if not (path / part).exists() and path.is_dir():
                part = _spellings(path, path.stat().st_mtime_ns).get(_key(part), part)
            path /= part
        if path.is_file():
            return path
    return None


@lru_cache(64)
def _spellings(folder: Path, _changed: int) -> dict[str, str]:
    return {_key(path.name): path.name for path in folder.iterdir()}


def _from_folder(folder: Path) -> list[Listed]:
    listed = []
    for path in files_in(folder):
        parts = path.relative_to(folder).parts
        if len(parts) > 1:
            session = parts[1] if len(parts) > 2 else ""
            listed.append(Listed(str(path), parts[0], session, origin="/".join(parts)))
    if not listed:
        raise SourceError(
            f"{folder} holds no recordings in speaker/session/ or speaker/ folders. "
            "For a flat folder of files such as s01_march.wav, run: fspk population draft FOLDER"
        )
    return listed


def _kaldi_table(path: Path) -> dict[str, str]:
    lines = read_text(path).splitlines() if path.exists() else []
    pairs = [line.split(None, 1) for line in lines]
    return {pair[0]: pair[-1].strip() for pair in pairs if pair}


def _from_kaldi(folder: Path, missing_ok: bool) -> list[Listed]:
    """A recording of wav.scp is a session; the `id` column is the utterance."""
    scp, speakers, sexes, segments = (
        _kaldi_table(folder / name) for name in ("wav.scp", "utt2spk", "spk2gender", "segments")
    )
    if not speakers:
        raise SourceError(f"{folder} has a wav.scp but no utt2spk.")
    listed = []
    for utterance, speaker in speakers.items():
        origin = f"utt2spk, {utterance}"
        try:
            recording, *place = segments[utterance].split() if segments else [utterance]
            selection = _kaldi_segment(*place) if segments else Selection()
            name = scp[recording]
        except (KeyError, TypeError, ValueError):
            raise SourceError(f"{origin}: it has no proper line in segments or wav.scp.") from None
        if name.endswith("|"):
            raise SourceError(f"wav.scp, {recording}: fspk runs no commands. List the file itself.")
        if not (path := _existing(Path.cwd(), name) or _existing(folder, name)) and not missing_ok:
            raise SourceError(f"wav.scp, {recording}: there is no file {name!r}.")
        file, sex = str(path or folder / name), parse_sex(sexes.get(speaker, ""))
        listed.append(Listed(file, speaker, recording, sex, {"id": utterance}, selection, origin))
    return listed


def _kaldi_segment(start: str, end: str, channel: str = "") -> Selection:
    """An end of -1 is the recording's end, and Kaldi counts channels from 0."""
    start_s, end_s = number(start), TO_THE_END_S if number(end) == -1 else number(end)
    if not 0 <= start_s < end_s or int(channel or 0) < 0:
        raise ValueError(end)
    return Selection(channel=int(channel) + 1 if channel else None, ranges=((start_s, end_s),))


def _one_spelling(listed: list[Listed]) -> list[Listed]:
    """Give each speaker and session one spelling, and each speaker one sex.

    A speaker typed in two ways would otherwise be tried against themself as a different speaker.
    """
    names: dict[tuple[str, ...], str] = {}
    sexes: dict[str, str] = {}
    for one in listed:
        if one.sex and sexes.setdefault(label_key(one.speaker), one.sex) != one.sex:
            raise SourceError(f"{one.origin}: {one.speaker} is listed as both F and M.")
    return [
        replace(
            one,
            speaker=names.setdefault((speaker := label_key(one.speaker),), one.speaker),
            session=names.setdefault((speaker, label_key(one.session)), one.session),
            sex=sexes.get(speaker, ""),
        )
        for one in listed
    ]


def label_key(text: str) -> str:
    """What is left of a label after case, spacing, and spreadsheets that drop leading zeros."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", _key(text))
