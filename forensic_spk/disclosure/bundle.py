"""A case as one ZIP file, laid out as a BagIt bag (RFC 8493). A bundle is untrusted input."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from forensic_spk.casework.case import LISTING, STORED_PATH, Case
from forensic_spk.casework.locations import LOG
from forensic_spk.errors import CaseError
from forensic_spk.storage import files
from forensic_spk.version import __version__

MAX_FILES = 200_000
MAX_GB = 500
MAX_TEXT_MB = 1000
MAX_EXPANSION = 200
MANIFEST = "manifest-sha256.txt"
TAG_FILES = ("bagit.txt", "bag-info.txt", MANIFEST)
HEAD = "Audit-Trail-Head"
PAYLOAD = re.compile(
    rf"data/({re.escape(LOG)}|{STORED_PATH.pattern}|{re.escape(LISTING)}|population/[0-9a-f]{{64}})"
)


@dataclass(frozen=True)
class Bundle:
    case: Case
    """Unpacked, in a temporary folder."""
    problems: list[str]
    """Where the bag departs from its manifest, or holds what its trail does not name."""


def write_bundle(case: Case, output: Path, population: Mapping[str, Path], listing: bytes) -> None:
    """Pack the trail as `case` has read it, every file it names, and `population`'s by hash.

    Stored files never change, so no lock is needed and the case may be read-only.
    """
    files.require_new(output)
    paths = {path: (case.checked(path), sha256) for path, sha256 in case.stored.items()}
    paths |= {f"population/{sha256}": (path, sha256) for sha256, path in population.items()}
    texts = {LOG: case.chain.content()} | ({LISTING: listing} if population else {})
    with (
        files.replacing(output) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as bag,
    ):
        manifest = ""
        for name, (path, sha256) in paths.items():
            bag.write(path, f"data/{name}")
            manifest += f"{sha256}  data/{name}\n"
        for name, content in texts.items():
            bag.writestr(f"data/{name}", content)
            manifest += f"{files.sha256(content)}  data/{name}\n"
        bag.writestr(MANIFEST, manifest)
        bag.writestr("bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
        bag.writestr(
            "bag-info.txt",
            f"Bagging-Date: {datetime.now(UTC).date()}\nBag-Software-Agent: fspk {__version__}\n"
            f"{HEAD}: {case.chain.head}\n",
        )


@contextmanager
def open_bundle(path: Path, inside: Path | None = None) -> Iterator[Bundle]:
    with files.temporary_folder(inside) as scratch:
        (folder := scratch / "case").mkdir(0o700)
        try:
            with zipfile.ZipFile(path) as bag:
                problems = _unpack(bag, folder, path.stat().st_size)
                info = bag.read("bag-info.txt").decode(errors="replace")
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise CaseError(f"{path.name} is damaged, or is not a bundle: {error}") from error
        case = Case(folder)
        if re.findall(rf"(?im)^{HEAD}\s*:\s*(\S*)", info) != [case.chain.head]:
            problems.append("bag-info.txt does not name the head of the bundle's audit trail.")
        strays = case.strays() + _unlisted(folder)
        problems += [f"{one} is in the bundle, but not on its audit trail." for one in strays]
        yield Bundle(case, problems)


def _unlisted(folder: Path) -> list[str]:
    """The population's files that its list does not name."""
    listing = folder / LISTING
    named = set(re.findall(rb"(?m)^\w+", listing.read_bytes())) if listing.exists() else set()
    found = sorted(folder.glob("population/*"))
    strays = [one for one in found if one != listing and one.name.encode() not in named]
    return [f"population/{one.name}" for one in (found if found == [listing] else strays)]


def _unpack(bag: zipfile.ZipFile, folder: Path, packed_bytes: int) -> list[str]:
    members = [member for member in bag.infolist() if not member.is_dir()]
    names = {member.filename for member in members}
    if strange := [n for n in names if n not in TAG_FILES and not PAYLOAD.fullmatch(n)]:
        raise CaseError(f"The bundle holds a file that no bundle may: {strange[0]!r}.")
    if len(names) < len(members) or not {*TAG_FILES, f"data/{LOG}"} <= names:
        raise CaseError(
            f"This is not a bundle: it needs {', '.join(TAG_FILES)} and data/{LOG}, each once."
        )
    # zipfile reads no more of a member than its declared size, so these limits hold.
    total = sum(member.file_size for member in members)
    room = min(MAX_GB * 1e9, MAX_EXPANSION * packed_bytes + 1e8, shutil.disk_usage(folder).free)
    text = max(
        m.file_size for m in members if m.filename.endswith((".txt", ".json", ".jsonl", ".csv"))
    )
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
        target.parent.mkdir(0o700, exist_ok=True)
        with bag.open(name) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if (sha256 := files.file_sha256(target)) != stated.get(name):
            problems.append(f"{name} differs from the bundle's manifest.")
        elif re.fullmatch("[0-9a-f]{64}", target.stem) and target.stem != sha256:
            problems.append(f"{name} is named for a hash that it does not have.")
    return problems
