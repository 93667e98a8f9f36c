"""Turning a bundle into a working case."""

import stat
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.casework.locations import remember, require_unused
from forensic_spk.disclosure.bundle import open_bundle
from forensic_spk.disclosure.verify import problems_of
from forensic_spk.errors import CaseError
from forensic_spk.storage import files


def import_case(bundle: str | Path, folder: str | Path) -> Case:
    """Unpack a bundle that verifies, and carry its audit trail on. Otherwise nothing is left."""
    bundle, folder = Path(bundle), Path(folder).absolute()
    require_unused(folder)
    details = {"name": bundle.name, "sha256": files.file_sha256(bundle)}
    # Unpacked inside the folder, which may be the only place that is private or large enough.
    made = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with open_bundle(bundle, folder) as opened:
            if problems := opened.problems + problems_of(opened.case):
                raise CaseError("\n".join([f"{bundle.name} does not verify.", *problems]))
            folder.chmod(0o700)
            _move(opened.case, folder, details)
    finally:
        if made and not any(folder.iterdir()):
            folder.rmdir()
    remember(folder)
    return Case(folder)


def _move(case: Case, folder: Path, details: dict[str, str]) -> None:
    with case.writing():
        case.record("case.import", details)
    for path in case.folder.glob("*/*"):
        files.sync(path)
        path.chmod(stat.S_IREAD)
    case.chain.path.chmod(stat.S_IREAD | stat.S_IWRITE)
    # The trail goes last: a folder without one is no case.
    for path in (*filter(Path.is_dir, case.folder.iterdir()), case.chain.path):
        path.rename(folder / path.name)
    files.sync_folder(folder)
