"""Where cases lie: the one that a command means, a place for a new one, and the known ones."""

import os
from contextlib import suppress
from pathlib import Path

from forensic_spk.errors import CaseError
from forensic_spk.storage import files
from forensic_spk.storage.home import home

LOG = "audit.jsonl"


def locate() -> Path | None:
    """The case that a command means when it names none."""
    if chosen := os.environ.get("FSPK_CASE"):
        return Path(chosen)
    return next((f for f in (Path.cwd(), *Path.cwd().parents) if (f / LOG).is_file()), None)


def require_case(folder: Path | None) -> Path:
    if chosen := folder or locate():
        return chosen
    raise CaseError(
        "No case here. Give --case DIR, set FSPK_CASE, go into a case's folder, "
        "or start one with: fspk case new DIR"
    )


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        what = "a case" if (folder / LOG).exists() else "in use"
        raise CaseError(f"{folder} is already {what}. Choose a new or empty folder.")


def remember(folder: Path) -> None:
    """Only `case list` needs this, so a read-only home does not stop the case."""
    with suppress(OSError):
        files.write(home() / "cases" / files.digest(os.fsencode(folder)), os.fsencode(folder))


def known_cases(folder: Path | None = None) -> list[Path]:
    """The cases directly in `folder`; without one, those here and those made on this machine."""
    found = {log.parent for log in (folder or Path()).absolute().glob(f"*/{LOG}")}
    if folder is None:
        found |= {Path(os.fsdecode(link.read_bytes())) for link in home().glob("cases/[0-9a-f]*")}
    return sorted(case for case in found if (case / LOG).is_file())
