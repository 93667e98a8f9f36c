"""Writing the CSV for a folder whose file names say who speaks, and when."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from forensic_spk.errors import SourceError
from forensic_spk.sources.folders import files_in
from forensic_spk.storage import files
from forensic_spk.storage.tables import to_csv

USUAL = "{speaker}_{session}"
FIELD = r"\{([a-z]\w*)\}"


@dataclass(frozen=True)
class Draft:
    path: str
    recordings: int
    speakers: int
    with_two_sessions: int
    first: dict[str, str]
    """The first row, to show how the names were read."""


def draft_list(folder: Path, output: Path, pattern: str = "") -> Draft:
    """A row for each recording. Each ``{column}`` of `pattern` takes a part of its name."""
    files.require_new(output)
    expression = _compiled(pattern or USUAL)
    if not (paths := files_in(folder)):
        raise SourceError(f"{folder} is no folder of recordings.")
    # Unasked, fspk does not guess whether a_b_c is the speaker a or the speaker a_b.
    found = {p: expression.fullmatch(p.stem) for p in paths if pattern or p.stem.count("_") == 1}
    if odd := [path for path in paths if not found.get(path)]:
        names = "".join(f"  {path.relative_to(folder)}\n" for path in odd)
        raise SourceError(
            f"These names do not plainly fit {pattern or USUAL}:\n{names}Move them away, or say "
            "how to read them: --pattern '{speaker}_{session}_*' ignores a third part, and "
            "--pattern '{speaker}_{session}' takes all but the last part for the speaker."
        )
    rows = [
        {"path": _relative(path, output), **match.groupdict()}
        for path, match in found.items()
        if match
    ]
    files.write(output, to_csv([list(rows[0]), *(list(row.values()) for row in rows)]))
    sessions: dict[str, set[str]] = {}
    for row in rows:
        sessions.setdefault(row["speaker"], set()).add(row.get("session", ""))
    repeats = sum(len(own) > 1 for own in sessions.values())
    return Draft(str(output), len(rows), len(sessions), repeats, rows[0])


def _compiled(pattern: str) -> re.Pattern[str]:
    """With a ``*``, columns take as little as they can. Without, the first takes what is spare."""
    texts, columns = re.split(FIELD, pattern)[::2], re.findall(FIELD, pattern)
    if "speaker" not in columns or "path" in columns or len(set(columns)) < len(columns):
        raise SourceError(f"A pattern needs {{speaker}}, and each column once, as in {USUAL}.")
    groups = [f"(?P<{column}>.+{'?' * ('*' in pattern)})" for column in columns]
    between = [".*?".join(map(re.escape, text.split("*"))) for text in texts]
    return re.compile("".join(a + b for a, b in zip(between, [*groups, ""], strict=True)))


def _relative(path: Path, output: Path) -> str:
    """Led by ./ where a spreadsheet would take it for a formula."""
    text = Path(os.path.relpath(path.resolve(), output.resolve().parent)).as_posix()
    return text if re.match(r"[\w.]", text) else f"./{text}"
