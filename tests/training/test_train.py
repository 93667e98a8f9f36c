"""Training: locally, resumed, on a cluster, and on a list with bad files."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import forensic_spk as fspk
from forensic_spk.parallel import cluster
from forensic_spk.systems.store import open_system
from forensic_spk.testing import Speaker, write_population
from forensic_spk.testing.voices import write_wav
from forensic_spk.training import augment, corpus
from forensic_spk.training.extraction import Extraction
from forensic_spk.training.train import open_or_train

SMALL = ["modeler.components=16", "modeler.rank=20", "training.cut_s=2"]


@pytest.fixture(scope="module")
def background(tmp_path_factory):
    return write_population(
        tmp_path_factory.mktemp("background"), [Speaker(n) for n in range(200, 224)], 1, 7
    )


@pytest.fixture(scope="module")
def trained(background):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("forensic_spk.training.extraction.GROUP_RECORDINGS", 4)
        yield fspk.train("mfcc+ivector", background, "small", SMALL)


def test_a_trained_system_tells_new_speakers_apart(trained, population):
    assert fspk.evaluate(population, ["small"]).systems[0].eer < 0.25


def test_training_resumes_and_does_not_depend_on_the_workers(trained, background, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setenv("FSPK_WORKERS", "3")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(corpus.StoredCorpus, "map", interrupt)
        fspk.train("mfcc+ivector", background, "resumed", SMALL)
    monkeypatch.setattr("forensic_spk.populations.source_files.File.load", interrupt)
    assert fspk.train("mfcc+ivector", background, "resumed", SMALL).sha256 == trained.sha256


def test_training_in_many_small_batches_uses_every_cut(trained, background, monkeypatch):
    monkeypatch.setattr("forensic_spk.training.extraction.BATCH_S", 30)
    stacked, stack = [], corpus.StoredCorpus.stack

    def counting(self):
        stacked.append((len(self.batches), len(rows := stack(self)), len(self.speakers)))
        return rows

    monkeypatch.setattr(corpus.StoredCorpus, "stack", counting)
    assert (
        fspk.train("mfcc+ivector", background, "small batches", SMALL).spec.training
        == trained.spec.training
    )
    batches, vectors, labels = stacked[-1]
    assert batches > 5 and vectors == labels


def test_a_cluster_gives_the_local_result_though_a_worker_dies(
    trained, background, listing, voices, home, monkeypatch
):
    from distributed import get_client

    identify = partial(fspk.identify, list(voices.values()), listing, "small")
    local = identify()
    identify = partial(identify, cache=home / "gallery")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    dask, address = [sys.executable, "-m", "dask"], f"tcp://127.0.0.1:{port}"
    own = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *own]
    processes = [
        subprocess.Popen(c)
        for c in ([*dask, "scheduler", "--port", str(port), *own], worker, worker)
    ]

    def kill_once_written(pattern, victim):
        while not list(home.glob(pattern)) and processes[0].poll() is None:
            time.sleep(0.005)
        victim.kill()

    def losing(victim, pattern, work):
        get_client().wait_for_workers(2, timeout=60)
        threading.Thread(target=kill_once_written, args=(pattern, victim), daemon=True).start()
        result = work()
        assert victim.poll() is not None
        return result

    try:
        with cluster(address):
            train = partial(fspk.train, "mfcc+ivector", background, "remote", SMALL)
            assert losing(processes[1], "cache/*/group-*", train).sha256 == trained.sha256
            processes.append(subprocess.Popen(worker))
            assert losing(processes[2], "gallery/*.npz", identify) == local
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("system", ["evector+gmm", "pncc+vq", "lpcc+gmm,mfcc+supervector"])
def test_any_frame_pair_compares_and_reruns(new_case, voices, population, background, system):
    fspk.add_evidence(new_case, [voices["questioned"]], fspk.Selection(ranges=((0, 6),)))
    for name in ("same", "other"):
        fspk.add_references(new_case, name, [voices[name]])
    data = None if system == "evector+gmm" else background
    same, other = fspk.compare(new_case, fspk.Plan(system, population), train_data=data).comparisons
    assert same.log10_lr_unbounded > other.log10_lr_unbounded
    assert fspk.verify(new_case, rerun=True).ok


def test_every_unusable_recording_is_named_before_any_training(run, background, monkeypatch):
    shutil.copytree(background.parent, "data")
    write_wav(Path("data/synthetic-M201/1/speech.wav"), np.zeros(32000))
    Path("data/synthetic-M220/1/speech.wav").write_text("no audio")
    words = ("train", "mfcc+gmm-ubm", "--data", "data", "--name", "mended", "--json")
    words += ("--set", "modeler.components=2", "--set", "training.copies=0")
    with monkeypatch.context() as patch:
        patch.delattr(Extraction, "run")
        done = run(*words)
    assert done.status == 1
    assert all(part in done.err for part in ("M201", "M220", "silent", "--skip-unusable"))
    assert len(run(*words, "--skip-unusable").json["unusable"]) == 2
    training = open_system("mended").spec.training
    assert len(training.speakers) == 22 and "M201" in training.unusable[0]


def test_a_cached_training_is_made_again_when_the_augmentation_changes(background, monkeypatch):
    runs, extract = [], Extraction.run
    monkeypatch.setattr(Extraction, "run", lambda *given: runs.append(1) or extract(*given))
    changes = ["modeler.components=3", "training.copies=0"]
    first, second = (open_or_train("mfcc+gmm-ubm", changes, background) for _ in range(2))
    assert len(runs) == 1 and (first.sha256, first.spec) == (second.sha256, second.spec)
    monkeypatch.setattr(augment, "REVISION", augment.REVISION + 1)
    open_or_train("mfcc+gmm-ubm", changes, background)
    assert len(runs) == 2
