"""Where populations, trained systems, models and their cache live."""

import os
import re
from pathlib import Path

import platformdirs

from forensic_spk.errors import FspkError


def home() -> Path:
    chosen = os.environ.get("FSPK_HOME")
    return (
        Path(chosen).expanduser().absolute()
        if chosen
        else platformdirs.user_data_path("fspk", False)
    )


def is_name(text: str) -> bool:
    """Whether `text` can name something in the home folder, on any file system."""
    return bool(re.fullmatch(r"\w[\w .-]{0,63}", text))


def named_file(folder: str, name: str) -> Path:
    if not is_name(name):
        raise FspkError(
            f"{name!r} cannot be a name. Use up to 64 letters, digits, spaces, dots and dashes."
        )
    return home() / folder / f"{name}.npz"


def names(folder: str) -> list[str]:
    return sorted(path.stem for path in (home() / folder).glob("*.npz"))
