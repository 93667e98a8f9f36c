"""The examiner's words from a text file: a ``# field`` line, then its text."""

import re
from pathlib import Path

from forensic_spk.casework.records import PARTICULARS
from forensic_spk.errors import CaseError
from forensic_spk.storage.tables import column_name, read_text


def read_statement(path: Path) -> dict[str, str]:
    text = "\n".join(read_text(path).splitlines())
    above, *parts = re.split(r"^[ \t]*#+[ \t]*([^\W\d][^\n]*?):?[ \t]*$", text, flags=re.MULTILINE)
    words: dict[str, str] = {}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        name = column_name(heading)
        if name not in PARTICULARS or name in words:
            raise CaseError(
                f"{path.name}: the heading {heading!r} is unknown or stands twice. "
                f"The headings are: {', '.join(PARTICULARS)}."
            )
        words[name] = body.strip()
    if not words:
        raise CaseError(
            f"{path.name} has no headings. Put a line such as '# declaration' above each text."
        )
    if lines := above.strip().splitlines():
        raise CaseError(
            f"{path.name}: the text that starts {lines[0][:40]!r} stands above the first heading, "
            "and so belongs to none. Put a line such as '# title' above it, or remove it."
        )
    return words
