"""A case as one ZIP file, laid out as a BagIt bag (RFC 8493). A bundle is untrusted input."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from forensic_spk.casework.case import LOG, STORED_PATH, Case
from forensic_spk.errors import CaseError
from forensic_spk.storage import files
from forensic_spk.version import __version__

MAX_FILES = 200_000
MAX_GB = 500
MAX_TEXT_MB = 1000
MAX_EXPANSION = 200
MANIFEST = "manifest-sha256.txt"
TAG_FILES = ("bagit.txt", "bag-info.txt", MANIFEST)
PAYLOAD = re.compile(
    rf"data/({re.escape(LOG)}|{STORED_PATH.pattern}|population/[a-z0-9][a-z0-9.]{{0,80}})"
)


def write_bundle(case: Case, output: Path, population: Mapping[str, Path]) -> None:
    """Pack the log and every file it names, and `population`'s files under their given names."""
    files.require_new(output)
    with (
        case.writing(),
        files.replacing(output) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as bag,
    ):
        payload = {path: case.checked(path) for path in case.stored} | {LOG: case.folder / LOG}
        payload |= {f"population/{name}": path for name, path in population.items()}
        manifest = ""
        for name, path in payload.items():
            bag.write(path, f"data/{name}")
            manifest += f"{case.stored.get(name) or files.file_sha256(path)}  data/{name}\n"
        bag.writestr(MANIFEST, manifest)
        bag.writestr("bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
        bag.writestr(
            "bag-info.txt",
            f"Bagging-Date: {datetime.now(UTC).date()}\nBag-Software-Agent: fspk {__version__}\n"
            f"Audit-Trail-Head: {case.chain.head}\n",
        )


@contextmanager
def open_bundle(path: Path) -> Iterator[tuple[Case, list[str]]]:
    """The bundle as a case in a temporary folder, and where it departs from its manifest."""
    with tempfile.TemporaryDirectory(prefix="fspk-") as folder:
        try:
            with zipfile.ZipFile(path) as bag:
                problems = _unpack(bag, Path(folder), path.stat().st_size)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            NotImplementedError,
            RuntimeError,
        ) as error:
            raise CaseError(f"{path.name} is damaged, or is not a bundle: {error}") from error
        yield Case(folder), problems


def _unpack(bag: zipfile.ZipFile, folder: Path, packed_bytes: int) -> list[str]:
    members = [member for member in bag.infolist() if not member.is_dir()]
    names = {member.filename for member in members}
    if strange := [n for n in names if n not in TAG_FILES and not PAYLOAD.fullmatch(n)]:
        raise CaseError(f"The bundle holds a file that no bundle may: {strange[0]!r}.")
    if len(names) < len(members) or not {MANIFEST, f"data/{LOG}"} <= names:
        raise CaseError("This is not a bundle: it needs one manifest, one log, and no name twice.")
    # zipfile reads no more of a member than its declared size, so these limits hold.
    total = sum(member.file_size for member in members)
    room = min(MAX_GB * 1e9, MAX_EXPANSION * packed_bytes + 1e8, shutil.disk_usage(folder).free)
    text = max(m.file_size for m in members if m.filename.endswith((".txt", ".json", ".jsonl")))
    methods = {member.compress_type for member in members}
    if len(members) > MAX_FILES or total > room or text > MAX_TEXT_MB * 1e6:
        raise CaseError(
            f"The bundle unpacks to {total / 1e9:.1f} GB in {len(members)} files: past "
            "the limits, or the free space."
        )
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise CaseError("The bundle uses a compression method that bundles do not.")
    lines = (
        line.split(None, 1) for line in bag.read(MANIFEST).decode(errors="replace").splitlines()
    )
    stated = {cells[-1]: cells[0] for cells in lines if cells}
    problems = [
        f"{name} is in the manifest but not in the bundle." for name in stated.keys() - names
    ]
    for name in sorted(names - set(TAG_FILES)):
        target = folder / name.removeprefix("data/")
        target.parent.mkdir(exist_ok=True)
        with bag.open(name) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if files.file_sha256(target) != stated.get(name):
            problems.append(f"{name} differs from the bundle's manifest.")
    return problems
