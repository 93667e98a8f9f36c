import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import forensic_spk as fspk
from forensic_spk.cli import main
from forensic_spk.testing import Speaker, write_population

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One home for all tests, so that they share the population's cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FSPK_")]:
            patch.delenv(name)
        patch.setenv("FSPK_HOME", str(folder := tmp_path_factory.mktemp("home")))
        yield folder


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FSPK_HOME", str(tmp_path / "empty-home"))
    return tmp_path / "empty-home"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "speech").is_dir():
        pytest.skip("needs the real speech in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def listing(tmp_path_factory):
    """The CSV of 22 synthetic men with two sessions each."""
    return write_population(tmp_path_factory.mktemp("men"), [Speaker(n) for n in range(22)], 2, 10)


@pytest.fixture(scope="session")
def population(listing):
    fspk.add_population("men", listing)
    return "men"


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """A questioned recording, one of the same speaker, and one of another."""
    folder = tmp_path_factory.mktemp("voices")
    wanted = {"questioned": (101, 1), "same": (101, 2), "other": (102, 2)}
    return {
        name: Speaker(seed).write(folder / f"{name}.wav", 10, session)
        for name, (seed, session) in wanted.items()
    }


@pytest.fixture(scope="session")
def compared_case(tmp_path_factory, population, voices):
    case = fspk.Case.create(tmp_path_factory.mktemp("compared") / "case", "Test case")
    fspk.add_evidence(case, [voices["questioned"]], sex="M")
    fspk.add_references(case, "Same", [voices["same"]])
    fspk.add_references(case, "Other", [voices["other"]])
    return case, fspk.compare(case, fspk.Plan("classic", population))


@pytest.fixture
def case(compared_case, tmp_path):
    """A case with one result, for the test to change."""
    return fspk.Case(shutil.copytree(compared_case[0].folder, tmp_path / "case"))


@pytest.fixture
def new_case(tmp_path):
    return fspk.Case.create(tmp_path / "new")


@dataclass
class Output:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return Output(status, *capsys.readouterr())

    return run


@pytest.fixture
def server(tmp_path):
    """A web server on loopback: its address, the folder it serves, and the paths asked for."""
    import threading
    from functools import partial
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            asked.append(self.path)
            # What the hub's client needs to hear.
            self.send_header("ETag", '"0123abcd"')
            self.send_header("X-Repo-Commit", "0743f301363dec56491a490f6d6cbc9d67f9a3bf")
            super().end_headers()

        def log_message(self, *_):
            pass

    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}", folder, asked
        httpd.shutdown()
