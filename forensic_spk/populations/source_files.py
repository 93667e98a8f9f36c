"""A listed recording, known by its hash, and the excerpt of it that trials use."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic_spk.api import Arrays, Speech
from forensic_spk.audio.channels import load
from forensic_spk.audio.recording import REVISION, Recording, Voice
from forensic_spk.errors import AudioError, SourceError
from forensic_spk.parallel import pmap
from forensic_spk.sources.lists import Listed
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache

EXCERPT_S = 60.0


@dataclass(frozen=True)
class File:
    listed: Listed
    sha256: str
    size: int

    @property
    def key(self) -> str:
        """What anything derived from it depends on."""
        return files.digest(self.sha256, self.listed.selection, REVISION)

    def load(self) -> Recording:
        path = Path(self.listed.path)
        try:
            return load(path, selection=self.listed.selection)
        except AudioError as error:
            message = str(error).replace("Choose one with", "Add a channel column, in place of")
            raise SourceError(f"{self.listed.origin}: {message}") from error

    def unchanged(self) -> Path:
        """Its path, once the file is found to be as it was when it was hashed."""
        path = Path(self.listed.path)
        if not path.is_file() or files.file_sha256(path) != self.sha256:
            raise SourceError(
                f"{path} has been changed or moved since its population was added. "
                "Put it back, or remove the population and add it again."
            )
        return path

    def excerpt(self, recording: Recording | None = None) -> Speech:
        """Its first minute of speech, with enough of each pause to show the noise."""

        def make() -> tuple[int, Arrays]:
            if recording is None:
                self.unchanged()
            voice = (recording or self.load()).voice.portion(0, EXCERPT_S)
            speech = voice.speech(voice.signal.rate_hz, pause_s=0.3)
            return speech.rate_hz, {
                "samples": speech.samples.astype(np.float16),
                "spans": speech.spans,
            }

        rate_hz, stored = Cache.shared().fetch(files.digest("excerpt", self.key), int, make)
        return Speech(stored["samples"].astype(np.float32), rate_hz, stored["spans"])

    def voice(self) -> Voice:
        return Voice.of(self.excerpt())


def hashed(listed: Sequence[Listed]) -> list[File]:
    paths = list(dict.fromkeys(one.path for one in listed))
    hashes = dict(zip(paths, pmap(_hash, paths, "Hashing files", local=True), strict=True))
    return [File(one, *hashes[one.path]) for one in listed]


def _hash(path: str) -> tuple[str, int]:
    return files.file_sha256(Path(path)), Path(path).stat().st_size
