"""Pretrained networks: from the hub by a pinned hash, or from a file."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from forensic_spk.api import Array, Speech
from forensic_spk.errors import FspkError
from forensic_spk.inference import open_network
from forensic_spk.registry import registry
from forensic_spk.storage import downloads, files, home

MAX_MB = 1000
HUB = "https://huggingface.co"


@dataclass(frozen=True)
class Pinned:
    repository: str
    revision: str
    file: str
    sha256: str

    @property
    def address(self) -> str:
        """On the hub, or on a mirror of it."""
        return f"{self.repository}/resolve/{self.revision}/{self.file}"


DEFAULT = "campplus"
SEGMENTATION = "segmentation"
PINNED = {
    DEFAULT: Pinned(
        "csukuangfj/speaker-embedding-models",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    ),
    SEGMENTATION: Pinned(
        "onnx-community/pyannote-segmentation-3.0",
        "733a93b6473d019a773298e08cefa686894b1854",
        "onnx/model.onnx",
        "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    ),
}


@dataclass(frozen=True)
class Installed:
    name: str
    sha256: str
    size: int
    is_pinned_file: bool


def path(name: str) -> Path:
    return home.named_file("models", name).with_suffix(".onnx")


def is_installed(name: str) -> bool:
    return path(name).is_file()


def sha256(name: str) -> str:
    """Of the installed file, or empty."""
    return _content(name)[1] if is_installed(name) else ""


def read(name: str) -> tuple[Array, str]:
    """The file's bytes and hash."""
    return np.frombuffer(_content(name)[0], np.uint8), sha256(name)


def session(name: str) -> Any:
    return open_network(_content(name)[0])


def describe(name: str) -> Installed:
    content, own = _content(name)
    return Installed(name, own, len(content), name in PINNED and PINNED[name].sha256 == own)


def installed() -> list[Installed]:
    return [describe(file.stem) for file in sorted((home.home() / "models").glob("*.onnx"))]


def add(source: Path, name: str = "") -> Installed:
    """Install a file once it is seen to run. With no name, it takes that of its kind."""
    if not source.is_file() or source.stat().st_size > MAX_MB * 1e6:
        raise FspkError(f"{source} is not a model file of at most {MAX_MB} MB.")
    content = source.read_bytes()
    segments = _segments(open_network(content))
    name = name or (SEGMENTATION if segments else DEFAULT)
    if segments and name != SEGMENTATION:
        raise FspkError(f"{source} is a segmentation network. Add it with no --name.")
    if name == SEGMENTATION and not segments:
        raise FspkError(f"{source} is not pyannote's segmentation 3.0 network, in ONNX.")
    if not segments:
        plugin = registry().get("extractor", "onnx")
        extractor = plugin.load()(plugin.settings({}), {"model": np.frombuffer(content, np.uint8)})
        noise = np.random.default_rng(0).standard_normal(16000, dtype=np.float32)
        extractor.extract(Speech(noise, 16000, np.array([[0.0, 1.0]])))  # type: ignore[attr-defined]
    files.write(path(name), content)
    return describe(name)


def pull(name: str = DEFAULT, mirror: str = "") -> Installed:
    if name not in PINNED:
        raise FspkError(f"fspk knows no model {name!r} to pull. It knows: {', '.join(PINNED)}.")
    with pinned_file(name, mirror) as file:
        return describe(name) if file == path(name) else add(file, name)


@contextmanager
def pinned_file(name: str, mirror: str = "") -> Iterator[Path]:
    """As installed, or else from `mirror`, HF_ENDPOINT or the hub. A mirror may be a folder."""
    if is_installed(name) and describe(name).is_pinned_file:
        yield path(name)
        return
    pin, mirror = PINNED[name], mirror or os.environ.get("HF_ENDPOINT") or HUB
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if folder := downloads.mirror_folder(mirror):
                places = (Path(pin.file).name, pin.address, f"{pin.repository}/{pin.file}")
                fetched = downloads.found_in(folder, *places)
            else:
                fetched = _from_hub(pin, mirror.rstrip("/"), scratch)
            downloads.require_hash(fetched, "SHA-256", pin.sha256)
        except downloads.DownloadError as error:
            raise FspkError(
                f"The model {name} could not be downloaded ({error}). On a machine that can, get "
                f"{HUB}/{pin.address} and install it with: fspk model add PATH"
            ) from error
        yield fetched


def _from_hub(pin: Pinned, mirror: str, scratch: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # Its log would urge a login, which a public file does not need.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download

    try:
        # This fails at once on a machine that is offline, where the download retries for 25 s.
        get_hf_file_metadata(f"{mirror}/{pin.address}", token=False, timeout=downloads.TIMEOUT_S)
        return Path(
            hf_hub_download(
                pin.repository,
                pin.file,
                revision=pin.revision,
                local_dir=scratch,
                cache_dir=scratch,
                endpoint=mirror,
                token=False,
            )
        )
    except Exception as error:  # the hub's client passes on its HTTP library's errors too
        raise downloads.DownloadError(downloads.cause(error, mirror)) from error


def _segments(network: Any) -> bool:
    """Whether it turns ten seconds of samples into the segmentation network's seven classes."""
    samples, *others = network.get_inputs()
    if others or len(samples.shape) != 3 or network.get_outputs()[0].shape[2:] != [7]:
        return False
    logs, *_ = network.run(None, {samples.name: np.zeros((1, 1, 160000), np.float32)})
    return bool(logs.shape == (1, 589, 7) and np.allclose(np.exp(logs).sum(axis=2), 1, atol=1e-3))


def _content(name: str) -> tuple[bytes, str]:
    if not is_installed(name):
        pull = f"Get it with: fspk model pull {name}. Offline, use" if name in PINNED else "Use"
        raise FspkError(
            f"The model {name} is not installed. {pull}: fspk model add PATH --name {name}"
        )
    stat = path(name).stat()
    return _file(path(name), (stat.st_ino, stat.st_ctime_ns, stat.st_size))


@lru_cache(maxsize=2)
def _file(file: Path, _state: tuple[int, ...]) -> tuple[bytes, str]:
    """Each recording of a case asks for the networks, which are read and hashed once."""
    return (content := file.read_bytes()), files.sha256(content)
