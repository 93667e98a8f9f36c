"""Pretrained model files: from the hub by a pinned hash, or from a file."""

import os
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic_spk.api import Array, Speech
from forensic_spk.errors import FspkError
from forensic_spk.registry import registry
from forensic_spk.storage import files, home

MAX_MB = 1000


@dataclass(frozen=True)
class Pinned:
    repository: str
    revision: str
    file: str
    sha256: str


DEFAULT = "campplus"
PINNED = {
    DEFAULT: Pinned(
        "csukuangfj/speaker-embedding-models",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    )
}


@dataclass(frozen=True)
class Installed:
    name: str
    sha256: str
    size: int
    is_pinned_file: bool


def path(name: str) -> Path:
    return home.named_file("models", name).with_suffix(".onnx")


def read(name: str) -> tuple[Array, str]:
    """The file's bytes and hash."""
    if not path(name).is_file():
        pull = "Get it with: fspk model pull. Offline, use" if name in PINNED else "Use"
        raise FspkError(
            f"The model {name} is not installed. {pull}: fspk model add PATH --name {name}"
        )
    content = path(name).read_bytes()
    return np.frombuffer(content, np.uint8), files.sha256(content)


def installed() -> list[Installed]:
    return [_describe(file.stem) for file in sorted((home.home() / "models").glob("*.onnx"))]


def add(source: Path, name: str = DEFAULT) -> Installed:
    """Install a file once the `onnx` extractor is seen to run it. Cases keep the one they used."""
    if not source.is_file() or source.stat().st_size > MAX_MB * 1e6:
        raise FspkError(f"{source} is not a model file of at most {MAX_MB} MB.")
    content = source.read_bytes()
    plugin = registry().get("extractor", "onnx")
    extractor = plugin.load()(plugin.settings({}), {"model": np.frombuffer(content, np.uint8)})
    noise = np.random.default_rng(0).standard_normal(16000, dtype=np.float32)
    extractor.extract(Speech(noise, 16000, np.array([[0.0, 1.0]])))  # type: ignore[attr-defined]
    files.write(path(name), content)
    return _describe(name)


def pull(name: str = DEFAULT) -> Installed:
    if name not in PINNED:
        raise FspkError(f"fspk knows no model {name!r} to pull. It knows: {', '.join(PINNED)}.")
    if path(name).is_file() and (present := _describe(name)).is_pinned_file:
        return present
    pin = PINNED[name]
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    by_hand = (
        f"On a machine that can, download https://huggingface.co/{pin.repository}/resolve/"
        f"{pin.revision}/{pin.file} and install it with: fspk model add PATH"
    )
    with tempfile.TemporaryDirectory() as folder:
        try:
            fetched = hf_hub_download(
                pin.repository,
                pin.file,
                revision=pin.revision,
                cache_dir=folder,
                etag_timeout=30,
                endpoint=os.environ.get("HF_ENDPOINT"),
            )
        except Exception as error:  # the hub client passes on its HTTP library's errors too
            cause = textwrap.shorten(str(error) or repr(error), 200, placeholder="...")
            raise FspkError(f"The model could not be downloaded ({cause}). {by_hand}") from error
        if files.file_sha256(Path(fetched)) != pin.sha256:
            raise FspkError(f"The download has the wrong SHA-256 and was discarded. {by_hand}")
        return add(Path(fetched), name)


def _describe(name: str) -> Installed:
    sha256 = files.file_sha256(path(name))
    is_pinned = name in PINNED and PINNED[name].sha256 == sha256
    return Installed(name, sha256, path(name).stat().st_size, is_pinned)
