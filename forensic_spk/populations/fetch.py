"""Downloading LibriSpeech (Panayotov et al. 2015, CC BY 4.0), to try fspk on real speech."""

import io
import os
import re
import tarfile
from itertools import groupby
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.populations.population import Population
from forensic_spk.populations.store import add_population, registered
from forensic_spk.storage import files, home
from forensic_spk.storage.tables import to_csv

MIRROR = "https://www.openslr.org/resources/12"
ARCHIVES = {
    "librispeech": {
        "dev-clean": "42e2234ba48799c1f50f24a7926300a1",
        "dev-other": "c8d0bcc9cca99d4f8b62fcc847357931",
    },
    "librispeech-extra": {
        "test-clean": "32fa31d27d2e1cad72775fee3f4849a9",
        "test-other": "fb5a50374b501bb3bac4815ee91d3135",
    },
}
CHAPTER_S = 90
UTTERANCE = re.compile(r"/(\d+)-(\d+)-\d+\.flac$")
SPEAKER_ROW = re.compile(r"^(\d+) *\| *([FM]) *\|", re.MULTILINE)


def fetch_population(name: str) -> Population:
    """Download, check and register. A chapter stands for a session; its first 90 s are kept."""
    if name not in ARCHIVES:
        raise SourceError(f"fspk cannot fetch {name!r}. It can fetch: {', '.join(ARCHIVES)}.")
    if registered(name):
        raise SourceError(f"{name} is already registered. See: fspk population show {name}")
    folder = home.home() / "speech" / name
    archives = {part: _download(part, md5, folder) for part, md5 in ARCHIVES[name].items()}
    rows = [(*row, part) for part, archive in archives.items() for row in _unpack(archive, folder)]
    files.write(
        listing := folder / "recordings.csv",
        to_csv([("path", "speaker", "session", "sex", "subset"), *rows]),
    )
    population = add_population(name, listing)
    for archive in archives.values():
        archive.unlink()
    return population


def _download(part: str, md5: str, folder: Path) -> Path:
    import pooch

    url = f"{os.environ.get('FSPK_OPENSLR', MIRROR).rstrip('/')}/{part}.tar.gz"
    try:
        return Path(
            pooch.retrieve(url, f"md5:{md5}", f"{part}.tar.gz", folder, progressbar=os.isatty(2))
        )
    except ValueError as error:
        raise SourceError(f"{url} has the wrong MD5 and was discarded. Try again later.") from error
    except OSError as error:
        raise SourceError(
            f"{url} could not be downloaded ({type(error).__name__}). Set FSPK_OPENSLR to a "
            f"mirror, or put {part}.tar.gz in {folder} and run this again."
        ) from error


def _unpack(archive: Path, folder: Path) -> list[tuple[str, str, str, str]]:
    """No name in the archive becomes a path: only the digits of speaker and chapter do."""
    import soundfile

    sexes: dict[str, str] = {}
    chapters: dict[tuple[str, str], str] = {}
    with tarfile.open(archive, "r|gz") as tar:
        for key, members in groupby(
            tar, lambda m: (found := UTTERANCE.search(m.name)) and (found[1], found[2])
        ):
            parts: list[Array] = []
            for member in members:
                if not (file := tar.extractfile(member) if member.isfile() else None):
                    continue
                if member.name.endswith("/SPEAKERS.TXT"):
                    sexes = dict(SPEAKER_ROW.findall(file.read().decode("latin-1")))
                elif key and key not in chapters and sum(map(len, parts)) < CHAPTER_S * 16000:
                    parts.append(soundfile.read(io.BytesIO(file.read()), dtype="int16")[0])
            if key and parts:
                chapters[key] = f"ls{key[0]}/{key[1]}.flac"
                with files.replacing(folder / chapters[key], durable=False) as copy:
                    soundfile.write(copy, np.concatenate(parts), 16000, format="FLAC")
    return [
        (path, f"ls{speaker}", chapter, sexes.get(speaker, ""))
        for (speaker, chapter), path in chapters.items()
    ]
