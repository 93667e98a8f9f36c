"""Downloading LibriSpeech (Panayotov et al. 2015, CC BY 4.0), to try fspk on real speech."""

import os
import re
import shutil
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.populations.population import Population
from forensic_spk.populations.store import add_population, registered
from forensic_spk.storage import downloads, files, home
from forensic_spk.storage.tables import to_csv
from forensic_spk.systems import networks

PRACTICE = "librispeech"
MIRROR = "https://www.openslr.org/resources/12"
ARCHIVES = {
    PRACTICE: {
        "dev-clean": "42e2234ba48799c1f50f24a7926300a1",
        "dev-other": "c8d0bcc9cca99d4f8b62fcc847357931",
    },
    "librispeech-extra": {
        "test-clean": "32fa31d27d2e1cad72775fee3f4849a9",
        "test-other": "fb5a50374b501bb3bac4815ee91d3135",
    },
}
RATE_HZ = 16000
CHAPTER_S = 90
UTTERANCE = re.compile(r"/(\d+)-(\d+)-(\d+)\.flac$", re.ASCII)
SPEAKER_ROW = re.compile(r"^(\d+) *\| *([FM]) *\|", re.MULTILINE)


def is_set_up() -> bool:
    """Whether a quick look can use `neural` on the practice population."""
    is_fetched = (_folder(PRACTICE) / "recordings.csv").is_file() and bool(registered(PRACTICE))
    return is_fetched and networks.is_installed(networks.DEFAULT)


def fetch_population(name: str, mirror: str = "") -> Population:
    """Download, check and register. A chapter stands for a session; its first 90 s are kept."""
    if name not in ARCHIVES:
        raise SourceError(f"fspk cannot fetch {name!r}. It can fetch: {', '.join(ARCHIVES)}.")
    if registered(name):
        raise SourceError(f"{name} is already registered. See: fspk population show {name}")
    folder = _folder(name)
    archives = {part: _archive(part, md5, folder, mirror) for part, md5 in ARCHIVES[name].items()}
    rows = [(*row, part) for part, archive in archives.items() for row in _unpack(archive, folder)]
    files.write(
        listing := folder / "recordings.csv",
        to_csv([("path", "speaker", "session", "sex", "subset"), *rows]),
    )
    population = add_population(name, listing)
    for archive in archives.values():
        if archive.parent == folder:
            archive.unlink()
    return population


def save_archives(folder: Path) -> None:
    """Put the practice population's archives in a folder, which can then serve as a mirror."""
    for part, md5 in ARCHIVES[PRACTICE].items():
        if (archive := _archive(part, md5, folder, "")).parent != folder:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(archive, folder / archive.name)


def _folder(name: str) -> Path:
    return home.home() / "speech" / name


def _archive(part: str, md5: str, folder: Path, mirror: str) -> Path:
    """The checked archive: in `folder`, or where it lies if the mirror is a folder too."""
    name, mirror = f"{part}.tar.gz", mirror or os.environ.get("FSPK_OPENSLR") or MIRROR
    try:
        if (folder / name).is_file() and downloads.has_hash(folder / name, "MD5", md5):
            return folder / name
        if source := downloads.mirror_folder(mirror):
            downloads.require_hash(archive := downloads.found_in(source, name), "MD5", md5)
            return archive
        return downloads.download(f"{mirror.rstrip('/')}/{name}", folder / name, "MD5", md5)
    except downloads.DownloadError as error:
        raise SourceError(
            f"{name} could not be downloaded ({error}). Set FSPK_OPENSLR to a mirror or a folder "
            f"that holds it, or put {MIRROR}/{name} in {folder}, and run this again."
        ) from error


def _unpack(archive: Path, folder: Path) -> list[tuple[str, str, str, str]]:
    """Members come in any order. No name in the archive becomes a path: only its digits do."""
    sexes: dict[str, str] = {}
    chapters: dict[tuple[str, str], dict[int, Path]] = defaultdict(dict)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch, tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            if not (file := tar.extractfile(member) if member.isfile() else None):
                continue
            if member.name.endswith("/SPEAKERS.TXT"):
                sexes = dict(SPEAKER_ROW.findall(file.read().decode("latin-1")))
            elif found := UTTERANCE.search(member.name):
                (utterance := Path(scratch, "-".join(found.groups()))).write_bytes(file.read())
                chapters[found[1], found[2]][int(found[3])] = utterance
        rows = []
        for (speaker, chapter), own in sorted(chapters.items()):
            _join([own[n] for n in sorted(own)], folder / (path := f"ls{speaker}/{chapter}.flac"))
            rows.append((path, f"ls{speaker}", chapter, sexes.get(speaker, "")))
    return rows


def _join(utterances: list[Path], target: Path) -> None:
    import soundfile

    parts: list[Array] = []
    for utterance in utterances:
        if (room := CHAPTER_S * RATE_HZ - sum(map(len, parts))) > 0:
            parts.append(soundfile.read(utterance, room, dtype="int16")[0])
    with files.replacing(target, durable=False) as copy:
        soundfile.write(copy, np.concatenate(parts), RATE_HZ, format="FLAC")
