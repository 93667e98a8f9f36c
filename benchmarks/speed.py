"""Races against the peers, on the same audio and cores, in one run.

    python benchmarks/speed.py SHARED [RACE...]

It installs the peers under build/. Kaldi comes from conda-forge, and needs micromamba on the PATH.
The cases need sox with AMR, and the segmentation network, which is downloaded from the hub.
"""

import compileall
import csv
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from common import BUILD, install_test_model, print_table

from forensic_spk import Case
from forensic_spk.audio.facts import Turn
from forensic_spk.casework.results import read_result
from forensic_spk.lr.metrics import eer
from forensic_spk.systems import networks
from forensic_spk.systems.store import open_system

JOBS = Path(__file__).with_name("speed_jobs")
DATA, PEERS, KALDI = BUILD / "speed", BUILD / "peers", BUILD / "kaldi"
CASES = BUILD / "speed-cases"
POPULATION = "speech/population/studio-only.csv"
HOME = Path(os.environ["FSPK_HOME"])
FSPK = Path(sys.executable).with_name("fspk")
SHARED = Path(sys.argv[1]).absolute()
MODEL = SHARED / "models/campplus-test-copy.onnx"
IVECTOR = (
    "extractor.deltas=2", "modeler.components=256", "modeler.ubm_passes=20", "modeler.rank=200",
    "modeler.passes=5", "training.copies=0", "training.cut_s=30",
)  # fmt: skip
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
ENVIRONMENT["ORT_DISABLE_TELEMETRY"] = "1"
# Runs a command as its only child, so that the children's peak memory is that command's.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True, text=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak, done.stdout[-200:])
"""


@dataclass
class Timing:
    seconds: float
    megabytes: float
    accuracy: str = ""

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB" + f", {self.accuracy}" * bool(
            self.accuracy
        )


def process(*command, repeats=1, inner=False, **environment):
    """The best of `repeats`: the whole process, or with `inner` the seconds that it prints."""
    timings = []
    for _ in range(repeats):
        words = [sys.executable, "-c", MEASURE, *map(str, command)]
        done = subprocess.run(words, env=ENVIRONMENT | environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr[-2000:])
        seconds, kilobytes, *printed = done.stdout.split()
        timings.append(Timing(float(printed[-1] if inner else seconds), int(kilobytes) / 1024))
    return min(timings, key=lambda timing: timing.seconds)


def ours(*words, inner=True, **options):
    return process(sys.executable, JOBS / "ours.py", *words, inner=inner, **options)


def peer(*words, inner=True, **options):
    return process(PEERS / "bin/python", JOBS / "peers.py", *words, inner=inner, **options)


def kaldi(step):
    (work := BUILD / "kaldi-work").mkdir(exist_ok=True)
    path = f"{KALDI / 'bin'}:{os.environ['PATH']}"
    return process(
        "bash",
        JOBS / "kaldi.sh",
        step,
        DATA,
        work,
        PATH=path,
        OPENBLAS_NUM_THREADS="1",
        MKL_NUM_THREADS="1",
    )


def new_home(*, with_networks=False):
    """The environment for an FSPK_HOME with a cold cache."""
    home = BUILD / f"home-{time.time_ns()}"
    if with_networks:
        kept = {"FSPK_HOME": str(BUILD / "with-networks")}
        process(FSPK, "model", "add", MODEL, **kept)
        process(FSPK, "model", "pull", networks.SEGMENTATION, **kept)
        shutil.copytree(BUILD / "with-networks/models", home / "models")
    return {"FSPK_HOME": str(home)}


def raw_eer(scores):
    """Of (known, questioned, score) rows, with no back end fitted on the population."""
    same = np.array([k.split("-")[0] == q.split("-")[0] for k, q, _ in scores])
    values = np.array([float(score) for _, _, score in scores])
    return f"EER {eer(values[same], values[~same]):.1%}"


def vector_eer(listing, vectors, score):
    index = {Path(path).stem: n for n, path in enumerate((DATA / listing).read_text().splitlines())}
    scores = score(*[np.load(DATA / vectors)] * 2)
    trials = map(str.split, (DATA / "trials").read_text().splitlines())
    return raw_eer(
        [(k, q, scores[index[k], index[q]]) for k, q in trials if k in index and q in index]
    )


def ivectors():
    if not (KALDI / "bin").exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", KALDI, "-c", "conda-forge", "kaldi=5.5*=cpu*"],
            check=True,
        )
    (HOME / "systems/race.npz").unlink(missing_ok=True)
    settings = [word for change in IVECTOR for word in ("--set", change)]
    training = (
        kaldi("train"),
        process(
            FSPK, "train", "mfcc+ivector", "--data", DATA / "train.csv", "--name", "race", *settings
        ),
    )
    extraction = (
        kaldi("extract"),
        ours("embed", DATA, "race", "test.txt", "ivectors.npy", inner=False, repeats=2),
    )
    kaldi("score")
    training[0].accuracy = raw_eer([line.split() for line in (BUILD / "kaldi-work/scores").open()])
    training[1].accuracy = vector_eer(
        "test.txt", "ivectors.npy", open_system("race").parts[0].modeler.score
    )
    yield "Train i-vector and PLDA from 6 h", "Kaldi", 5, *training
    yield "Audio to i-vectors, 3.3 h", "Kaldi", 3, *extraction


def gmm():
    timings = peer("gmm", DATA), ours("gmm", DATA, repeats=2)
    for timing, side in zip(timings, ("peer", "ours"), strict=True):
        timing.accuracy = (DATA / f"gmm-{side}.txt").read_text()
    yield "GMM training, 2.4 million frame-passes", "scikit-learn", 7, *timings


def neural():
    timings = (
        peer("neural", DATA, MODEL),
        ours("embed", DATA, "neural", "neural.txt", "neural-ours.npy"),
    )
    for timing, side in zip(timings, ("peer", "ours"), strict=True):
        timing.accuracy = vector_eer("neural.txt", f"neural-{side}.npy", lambda a, b: a @ b.T)
    yield "Audio to neural embeddings, 1.1 h", "sherpa-onnx", None, *timings


def features():
    own = {
        kind: ours("features", DATA, kind, repeats=3)
        for kind in ("mfcc", "lpcc", "pncc", "evector", "hdcc")
    }
    for kind, name, target in (
        ("mfcc", "librosa", 2),
        ("lpcc", "spafe", 10),
        ("pncc", "spafe", 10),
    ):
        yield (
            f"{kind.upper()}, per minute",
            name,
            target,
            peer("features", DATA, kind, repeats=2),
            own[kind],
        )
    for kind, name in (("evector", "E-vector"), ("hdcc", "HDCC")):
        yield f"{name}, per minute", "our MFCC", 0.5, own["mfcc"], own[kind]


def matrices():
    for kind, name in (("hmm", "hmmlearn"), ("gmm-ubm", "scikit-learn")):
        mine = ours("matrix", DATA, kind, repeats=2)
        theirs = peer("matrix", DATA, kind, repeats=2)
        for timing, side in ((mine, "ours"), (theirs, "peer")):
            best = np.load(DATA / f"{kind}-{side}.npy").argmax(axis=0)
            timing.accuracy = f"top-1 {np.mean(best == range(len(best))):.1%}"
        yield f"{kind.upper()} score matrix, 40 by 40", name, 5, theirs, mine


def quick_look():
    pair, home = (CASES / "a.wav", CASES / "b.wav"), new_home()
    theirs = peer("pair", MODEL, *pair, inner=False, repeats=5)
    mine = process(FSPK, "compare", *pair, repeats=6, **home)
    yield "`fspk compare A B`, 60 s files", "sherpa-onnx script", 2, theirs, mine


def first_look():
    pair = CASES / "a.wav", CASES / "b.wav"
    theirs = peer("pair", MODEL, *pair, inner=False, repeats=5)
    firsts = [process(FSPK, "compare", *pair, **new_home()) for _ in range(5)]
    mine = min(firsts, key=lambda timing: timing.seconds)
    yield "The first `compare A B` in its conditions", "sherpa-onnx script", 2, theirs, mine


def whole_case(name, home):
    """Every command from `case new` to `compare`."""
    folder, case = CASES / name, Path(home["FSPK_HOME"], f"case-{name}")
    suspects = sorted((folder / "suspects").iterdir())
    steps = [
        ("case", "new", case),
        ("evidence", "add", folder / "calls"),
        *(("reference", "add", path, "--speaker", f"Suspect {path.stem}") for path in suspects),
        ("compare", "--system", "neural", "--population", SHARED / POPULATION),
    ]
    timings = [process(FSPK, *step, FSPK_CASE=str(case), **home) for step in steps]
    result = read_result(opened := Case(case), opened.runs[-1][1])
    given = sum(one.log10_lr is not None for one in result.comparisons)
    return Timing(
        sum(timing.seconds for timing in timings),
        max(timing.megabytes for timing in timings),
        f"`compare` {timings[-1].seconds:.3g} s, {given} of {len(result.comparisons)} LRs",
    )


@cache
def after_first_case():
    home = new_home(with_networks=True)
    return home, whole_case("first", home)


def case():
    listing = SHARED / POPULATION
    population = [listing.parent / row["path"] for row in csv.DictReader(listing.open())]
    theirs = peer("files", MODEL, *CASES.glob("first/plain/*"), *population, inner=False)
    yield "A case of 30 calls, cold", "sherpa-onnx script", 1, theirs, after_first_case()[1]


def next_case():
    mine = whole_case("second", after_first_case()[0])
    theirs = peer("files", MODEL, *CASES.glob("second/plain/*"), inner=False)
    yield "Another case, same population", "the script on the case's files", 1, theirs, mine


def diarization():
    from diarization import error_rate, meetings

    paths, home = sorted(SHARED.glob("meetings/*.flac")), new_home(with_networks=True)
    segmentation = Path(home["FSPK_HOME"], "models/segmentation.onnx")
    outputs = CASES / "turns-peer.json", CASES / "turns-ours.json"
    timings = (
        peer("diarize", segmentation, MODEL, outputs[0], *paths, repeats=2),
        ours("diarize", outputs[1], *paths, repeats=2, **home),
    )
    for timing, output in zip(timings, outputs, strict=True):
        found = [[Turn(*turn) for turn in own] for own in json.loads(output.read_text())]
        timing.accuracy = f"DER {error_rate(meetings(SHARED), found)}"
    yield "Diarize eight 30 s meetings", "sherpa-onnx", 2, *timings


def commands():
    shutil.rmtree(case := BUILD / "race-case", ignore_errors=True)
    fresh = new_home() | {"FSPK_CASE": str(case)}
    process(FSPK, "case", "new", case, **fresh)
    process(FSPK, "evidence", "add", SHARED / "exhibits/nb.amr", **fresh)
    process(
        FSPK,
        "reference",
        "add",
        SHARED / "exhibits/intercept.wav",
        "--channel",
        2,
        "--speaker",
        "B",
        **fresh,
    )
    floor = process(sys.executable, "-c", "import typer, rich.console", repeats=7)
    for words in ("--help", "case show", "plugins list"):
        yield (
            f"`fspk {words}`",
            "importing typer and rich",
            1 / 3,
            floor,
            process(FSPK, *words.split(), repeats=7, **fresh),
        )
    compare = (FSPK, "compare", "--population", SHARED / POPULATION)
    yield (
        "A second `compare` on a population of audio",
        "the first",
        10,
        process(*compare, **fresh),
        process(*compare, **fresh),
    )


KERNELS = (ivectors, gmm, neural, features, matrices)
RACES = (*KERNELS, diarization, quick_look, first_look, case, next_case, commands)


def row(work, name, target, theirs, mine):
    ratio = theirs.seconds / mine.seconds
    verdict = (f"{target:.2g}", "met" if ratio >= target else "missed") if target else ("", "")
    return work, f"{name}: {theirs}", mine, f"{ratio:.2f}", *verdict


def main(names):
    known = {race.__name__: race for race in RACES}
    if not set(names) <= set(known):
        sys.exit(f"The races are: {', '.join(known)}")
    races = [known[name] for name in names or known]
    install_test_model(SHARED)
    # The peers get their bytecode from pip, which leaves an editable install without.
    for package in ("forensic_spk", "plugins"):
        compileall.compile_dir(JOBS.parents[1] / package, quiet=1)
    if not (PEERS / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run(
            [PEERS / "bin/pip", "install", "-q", "-r", JOBS.parents[1] / "requirements/peers.txt"],
            check=True,
        )
        (PEERS / "ready").touch()
    if set(races) & set(KERNELS) and not (DATA / "clips.npy").exists():
        process(sys.executable, JOBS / "prepare.py", SHARED, DATA)
    if not (CASES / "b.wav").exists():
        process(sys.executable, JOBS / "prepare_cases.py", SHARED, CASES)
    rows = []
    for race in races:
        for result in race():
            rows.append(row(*result))
            print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    for folder in BUILD.glob("home-*"):
        shutil.rmtree(folder)
    print_table(("Work", "Peer", "fspk", "Ratio", "Target", ""), rows)


if __name__ == "__main__":
    main(sys.argv[2:])
