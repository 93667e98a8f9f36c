"""Downloads, against a server on loopback."""

import hashlib
import io
import tarfile
from dataclasses import replace

import pytest
import soundfile

from forensic_spk.populations import fetch
from forensic_spk.storage.files import sha256
from forensic_spk.systems import networks
from forensic_spk.testing import Speaker


@pytest.fixture
def hub(server, empty_home, monkeypatch):
    """Where the pinned file goes on the local server."""
    address, folder, _ = server
    monkeypatch.setenv("HF_ENDPOINT", address)
    pin = networks.PINNED["campplus"]
    path = folder / pin.repository / "resolve" / pin.revision / pin.file
    path.parent.mkdir(parents=True)
    return path


def test_pull_installs_the_file_that_has_the_pinned_hash(hub, shared, run, monkeypatch):
    hub.write_bytes(content := (shared / "models/campplus-test-copy.onnx").read_bytes())
    monkeypatch.setitem(
        networks.PINNED, "campplus", replace(networks.PINNED["campplus"], sha256=sha256(content))
    )
    assert run("model", "pull", "campplus", "--json").json["is_pinned_file"]
    assert run("model", "list", "--json").json["default"] == "neural"


@pytest.mark.parametrize(
    ("content", "words"), [(None, "could not be downloaded"), (b"other", "wrong SHA-256")]
)
def test_a_failed_pull_installs_nothing_and_says_what_to_do(hub, run, content, words):
    if content:
        hub.write_bytes(content)
    done = run("model", "pull")
    assert done.status == 1
    assert words in done.err and "fspk model add" in done.err
    assert not networks.installed()


def test_a_file_that_is_no_model_is_not_installed(run, empty_home, voices):
    assert "not an ONNX model" in run("model", "add", voices["same"]).err
    assert not networks.installed()


def test_fetch_registers_chapters_as_sessions(server, empty_home, run, monkeypatch):
    address, folder, _ = server
    members = {}
    for speaker in range(8):
        for chapter, utterance in ((1, 0), (1, 1), (2, 0)):
            buffer = io.BytesIO()
            soundfile.write(
                buffer, Speaker(speaker).speak(3, 2 * chapter + utterance), 16000, format="FLAC"
            )
            name = (
                f"LibriSpeech/dev-clean/{speaker}/{chapter}/{speaker}-{chapter}-000{utterance}.flac"
            )
            members[name] = buffer.getvalue()
    members["LibriSpeech/SPEAKERS.TXT"] = "".join(
        f"{n}   | F | dev-clean | 8.02 | x\n" for n in range(8)
    ).encode()
    with tarfile.open(archive := folder / "dev-clean.tar.gz", "w:gz") as tar:
        for name, content in members.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            tar.addfile(info, io.BytesIO(content))
    monkeypatch.setenv("FSPK_OPENSLR", address)
    assert "wrong MD5" in run("population", "fetch", "librispeech").err
    monkeypatch.setitem(
        fetch.ARCHIVES, "librispeech", {"dev-clean": hashlib.md5(archive.read_bytes()).hexdigest()}
    )
    shown = run("population", "fetch", "librispeech", "--json").json
    assert (shown["sessions"], shown["with_two_sessions"]) == (16, {"F": 8, "M": 0})
    assert soundfile.info(empty_home / "speech/librispeech/ls3/1.flac").duration == 6
