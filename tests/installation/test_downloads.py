"""Downloads and `fspk setup`, against a server on loopback."""

import hashlib
import io
import random
import shutil
import socket
import tarfile
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
import soundfile

from forensic_spk.populations import fetch
from forensic_spk.storage.files import sha256
from forensic_spk.systems import networks
from forensic_spk.testing import Speaker

ARCHIVE = "/dev-clean.tar.gz"


@dataclass
class Site:
    files: dict = field(default_factory=dict)
    """By path: the content, or a status."""
    asked: list = field(default_factory=list)
    """The headers of each request."""
    breaks_after: int | None = None
    resumes: bool = True


@pytest.fixture
def site(empty_home, monkeypatch):
    """Stands for both the hub and OpenSLR."""
    served = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            served.asked.append(self.headers)
            if isinstance(content := served.files.get(self.path, 404), int):
                self.send_error(content)
                return b""
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * served.resumes
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", len(content) - start)
            self.send_header("ETag", '"0123abcd"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return content[start : served.breaks_after]

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.02,), daemon=True).start()
        for name in ("HF_ENDPOINT", "FSPK_OPENSLR"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{httpd.server_port}")
        yield served
        httpd.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture(scope="session")
def utterances():
    shape = [(s, c, u) for s in range(8) for c, count in ((1, 3), (2, 1)) for u in range(count)]
    return {
        (s, c, u): (2**14 * Speaker(s).speak(3, 4 * c + u)).astype(np.int16) for s, c, u in shape
    }


@pytest.fixture(scope="session")
def archive(utterances):
    """As LibriSpeech's are: utterances in no order, with the transcripts among them."""
    members = {}
    for (speaker, chapter, number), samples in utterances.items():
        soundfile.write(buffer := io.BytesIO(), samples, 16000, format="FLAC")
        stem = f"LibriSpeech/dev-clean/{speaker}/{chapter}/{speaker}-{chapter}"
        members |= {f"{stem}-{number:04}.flac": buffer.getvalue(), f"{stem}.trans.txt": b"TEXT"}
    rows = "".join(f"{n}   | F | dev-clean | 8.02 | |a|b\n" for n in range(8))
    members["LibriSpeech/SPEAKERS.TXT"] = f";ID  |SEX| SUBSET\n{rows}".encode()
    with tarfile.open(None, "w:gz", packed := io.BytesIO()) as tar:
        for name in random.Random(0).sample(list(members), len(members)):
            (info := tarfile.TarInfo(name)).size = len(members[name])
            tar.addfile(info, io.BytesIO(members[name]))
    return packed.getvalue()


@pytest.fixture
def librispeech(site, archive, monkeypatch):
    site.files[ARCHIVE] = archive
    monkeypatch.setitem(
        fetch.ARCHIVES, "librispeech", {"dev-clean": hashlib.md5(archive).hexdigest()}
    )


@pytest.fixture
def campplus(site, shared, monkeypatch):
    pin, content = (
        networks.PINNED["campplus"],
        (shared / "models/campplus-test-copy.onnx").read_bytes(),
    )
    site.files[f"/{pin.address}"] = content
    monkeypatch.setitem(networks.PINNED, "campplus", replace(pin, sha256=sha256(content)))


def test_pull_installs_what_it_can_and_sends_no_token(site, campplus, run, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    done = run("model", "pull")
    assert done.status == 1 and "segmentation could not" in done.err
    assert "Installed campplus" in done.out and "the pinned file" in done.out
    assert run("model", "list", "--json").json["default"] == "neural"
    assert site.asked and not any("Authorization" in headers for headers in site.asked)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (404, "has no such file"),
        (403, "refused it"),
        (401, "refused it"),
        (b"other", "has the wrong"),
    ],
)
def test_a_failed_download_installs_nothing_and_names_its_cause(site, run, answer, words):
    site.files = dict.fromkeys([f"/{networks.PINNED['campplus'].address}", ARCHIVE], answer)
    pulled, fetched = run("model", "pull", "campplus"), run("population", "fetch")
    assert pulled.status == fetched.status == 1
    assert words in pulled.err and words in fetched.err and "fspk model add" in pulled.err
    assert not networks.installed() and not fetch.is_set_up()


def test_offline_mode_is_named(site, run, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert "offline mode" in run("model", "pull", "campplus").err and not site.asked


def test_a_server_or_proxy_that_is_down_is_named(site, run, closed_port, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("FSPK_OPENSLR", closed_port)
        assert "127.0.0.1 cannot be reached" in run("population", "fetch").err
    monkeypatch.setenv("http_proxy", closed_port)
    monkeypatch.setenv("no_proxy", "")
    assert "the proxy refused or cannot be reached" in run("population", "fetch").err


def test_a_mirror_may_be_a_folder(site, librispeech, run, archive, tmp_path, monkeypatch):
    monkeypatch.setenv("FSPK_OPENSLR", str(tmp_path / "missing"))
    assert "neither a folder nor" in run("population", "fetch").err
    for name in ("FSPK_OPENSLR", "HF_ENDPOINT"):
        monkeypatch.setenv(name, tmp_path.as_uri())
    assert "has no model.onnx" in run("model", "pull", "segmentation").err
    (kept := tmp_path / "dev-clean.tar.gz").write_bytes(archive)
    assert run("population", "fetch").status == 0
    assert kept.exists() and not site.asked


def test_a_chapter_is_its_utterances_in_order(
    librispeech, run, empty_home, utterances, monkeypatch
):
    monkeypatch.setattr(fetch, "CHAPTER_S", 7)
    shown = run("population", "fetch", "librispeech", "--json").json
    assert (shown["sessions"], shown["with_two_sessions"]) == (16, {"F": 8, "M": 0})
    for speaker in range(8):
        path = empty_home / f"speech/librispeech/ls{speaker}/1.flac"
        expected = np.concatenate([utterances[speaker, 1, n] for n in range(3)])[: 7 * 16000]
        np.testing.assert_array_equal(soundfile.read(path, dtype="int16")[0], expected)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_download_goes_on_where_it_stopped(
    site, librispeech, tmp_path, run, archive, resumes
):
    site.breaks_after, site.resumes = 600_000, resumes
    assert "broke off" in run("setup", "--save", tmp_path).err
    site.breaks_after = None
    assert "librispeech: saved" in run("setup", "--save", tmp_path).out
    assert 0 < int(site.asked[-1]["Range"][6:-1]) <= 600_000
    assert (tmp_path / "dev-clean.tar.gz").read_bytes() == archive


def test_one_part_that_fails_does_not_stop_the_others(site, librispeech, run):
    done = run("setup")
    assert done.status == 1 and "Still missing: campplus, segmentation." in done.err
    assert "librispeech: installed" in done.out and not fetch.is_set_up()
    assert "librispeech: present" in run("setup").out


def test_a_saved_folder_sets_up_a_machine_that_is_offline(
    site, librispeech, campplus, run, empty_home, monkeypatch
):
    monkeypatch.delitem(networks.PINNED, "segmentation")
    assert run("setup", "--save", "stick").status == 0 and not fetch.is_set_up()
    site.files.clear()
    parts = run("setup", "--from", shutil.move("stick", "carried"), "--json").json["parts"]
    assert [part["state"] for part in parts] == ["installed", "installed", "prepared"]
    assert fetch.is_set_up()
