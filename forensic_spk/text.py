"""Showing users' text as text."""

import re

# Control codes but tab and newline, marks that reverse what follows, and bytes that are no text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with whatever would hide, move or reverse other text spelled out, as in ``\\x1b``."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def spelled(character: str) -> str:
    """What stands for a character that no font can draw."""
    return f"[U+{ord(character):04X}]"
