"""Training, evaluation, identification, and the ways in and out."""

import csv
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
from sklearn.metrics import f1_score, precision_score, recall_score

import forensic_spk as fspk
from forensic_spk.parallel import cluster, pmap
from forensic_spk.research.evaluation import identification_rates
from forensic_spk.systems.store import open_system
from forensic_spk.testing import Speaker, write_population
from forensic_spk.training import corpus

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


def test_an_interruption_stops_a_long_task_between_its_steps():
    def task(number):
        if number == 0:
            started.wait(1)
            raise KeyboardInterrupt
        for step in pmap(time.sleep, [0.01] * 3000):
            done.append(step)
            started.set()

    started, done = threading.Event(), []
    with pytest.raises(KeyboardInterrupt):
        list(pmap(task, [0, 1]))
    assert len(done) < 3000


def test_a_cluster_gives_the_local_result_though_a_worker_dies(
    trained, background, listing, voices, home, monkeypatch
):
    from distributed import get_client

    identify = partial(fspk.identify, list(voices.values()), listing, "small")
    local = identify()
    shutil.rmtree(home / "cache")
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
            assert losing(processes[1], "cache/training-*/group-*", train).sha256 == trained.sha256
            processes.append(subprocess.Popen(worker))
            assert losing(processes[2], "cache/*.npz", identify) == local
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("extractor", ["evector", "hdcc", "lpcc", "mfcc"])
@pytest.mark.parametrize("modeler", ["gmm", "gmm-ubm", "hmm"])
def test_the_small_background_models_ship_trained(extractor, modeler):
    assert open_system(f"{extractor}+{modeler}").spec.training.hours > 3


@pytest.mark.parametrize("system", ["evector+gmm", "pncc+vq", "lpcc+gmm,mfcc+supervector"])
def test_any_frame_pair_compares_and_reruns(new_case, voices, population, background, system):
    fspk.add_evidence(new_case, [voices["questioned"]], fspk.Selection(ranges=((0, 6),)))
    for name in ("same", "other"):
        fspk.add_references(new_case, name, [voices[name]])
    data = None if system == "evector+gmm" else background
    same, other = fspk.compare(new_case, fspk.Plan(system, population), train_data=data).comparisons
    assert same.log10_lr_unbounded > other.log10_lr_unbounded
    assert fspk.verify(new_case, rerun=True).ok


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("mfcc+cosine", "cannot work"),
        ("plp+svm", r"fspk train plp\+svm"),
        ("neural", "model pull"),
        ("mfc+gmm", "There are: mfcc"),
    ],
)
def test_a_system_that_cannot_run_says_why(system, words):
    with pytest.raises(fspk.FspkError, match=words):
        open_system(system)


def test_a_sweep_writes_one_table_with_plots_and_a_report(run, population, background):
    options = [
        "--sweep",
        "modeler.components=2,8",
        "--train-data",
        background,
        "--output",
        "out",
        "--report",
        "v.pdf",
    ]
    rows = run("evaluate", population, "--system", "plp+gmm-ubm", *options, "--json").json[
        "systems"
    ]
    table = list(csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["eer"]) for row in table] == [row["eer"] for row in rows]
    assert len(rows) == 2 and rows[0]["sha256"] != rows[1]["sha256"]
    assert {"det.png", "2-validation.png", "2-scores.csv", "2-errors.csv"} <= {
        p.name for p in Path("out").iterdir()
    }
    assert Path("v.pdf").read_bytes().startswith(b"%PDF")


def test_identification_rates_agree_with_scikit_learn():
    truth, guesses = np.random.default_rng(0).integers(6, size=(2, 60))
    rates = identification_rates(truth, guesses)
    assert rates["precision"] == pytest.approx(precision_score(truth, guesses, average="macro"))
    assert rates["recall"] == pytest.approx(recall_score(truth, guesses, average="macro"))
    assert rates["micro_f1"] == pytest.approx(f1_score(truth, guesses, average="micro"))


def test_identify_ranks_each_file_and_names_a_bad_one(run, listing):
    """Accuracy across sessions and open-set search need real speech, and are tested there."""
    paths = [Speaker(n).write(Path(f"calls/{n}.wav"), 10, 1) for n in (1, 2, 3)]
    done = run("identify", *paths, "--gallery", listing, "--json").json
    assert [one["best"] for one in done["recordings"]] == [f"synthetic-M{n}" for n in (1, 2, 3)]
    assert "lead" in done["notice"]
    done = run("identify", "missing.wav", paths[0], "--gallery", listing)
    assert done.status == 1 and "missing.wav" in done.err and "synthetic-M1" in done.out


def test_kaldi_and_voxceleb_trial_lists_give_the_same_scores(run, listing):
    first, same, other = (f"synthetic-M{n}/{s}/speech.wav" for n, s in ((0, 1), (0, 2), (1, 2)))
    Path("vox").write_text(f"1 {first} {same}\n0 {first} {other}\n")
    Path("kaldi").write_text(f"{first} {same} target\n\n{first} {other} nontarget\n")
    vox, kaldi = (
        run("score", name, "--data", listing, "--json").json["trials"] for name in ("vox", "kaldi")
    )
    assert vox == kaldi
    assert vox[0]["score"] > vox[1]["score"]


def test_features_are_the_same_in_numpy_and_csv(run, voices):
    for name in ("a.npy", "a.csv"):
        assert (
            run(
                "features",
                voices["same"],
                "--extractor",
                "lpcc",
                "--set",
                "order=8",
                "--output",
                name,
            ).status
            == 0
        )
    np.testing.assert_allclose(np.load("a.npy"), np.loadtxt("a.csv", delimiter=","), rtol=1e-5)
    assert np.load("a.npy").shape[1] == 8


def test_calibrate_recovers_the_true_lr_of_gaussian_scores(run):
    rng = np.random.default_rng(0)
    rows = [
        f"s{a};s{b};{rng.normal(3 * (a == b)):.4f}"
        for a in range(60)
        for b in [*range(60), *[a] * 12]
    ]
    Path("scores.csv").write_text(
        "Questioned speaker;Known speaker;Score\n" + "\n".join(rows).replace(".", ",")
    )
    middle, extreme = run("calibrate", "scores.csv", "--score", 2.5, "--score", 40, "--json").json[
        "lrs"
    ]
    assert middle["log10_lr"] == pytest.approx((3 * 2.5 - 4.5) / np.log(10), abs=0.15)
    assert extreme["bound_hit"] and extreme["log10_lr"] <= np.log10(60 * 59 / 2)
