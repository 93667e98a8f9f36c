"""Finding the recordings among the files and folders that a user names."""

from collections.abc import Sequence
from pathlib import Path

from forensic_spk.errors import AudioError

LABELS = {".txt", ".rttm", ".textgrid", ".lab", ".eaf", ".pfsx", ".srt", ".vtt"}
NOT_AUDIO = {".csv", ".tsv", ".md", ".json", ".ini", ".db", *LABELS}


def files_in(folder: Path) -> list[Path]:
    """The files at any depth that may be recordings: not hidden ones, labels or lists."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and path.suffix.lower() not in NOT_AUDIO
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    )


def expand(paths: Sequence[str | Path]) -> list[Path]:
    """The files, with each folder replaced by the recordings in it."""
    found = []
    for path in map(Path, paths):
        if not (inside := files_in(path) if path.is_dir() else [path]):
            raise AudioError(f"The folder {path} holds no recordings.")
        found += inside
    return found


def display_name(path: Path) -> str:
    """The file's name, with any bytes that are no text spelled out."""
    return path.name.encode("utf-8", "backslashreplace").decode()
