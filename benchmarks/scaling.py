"""How time and memory grow when the input is ten times larger.

    python benchmarks/scaling.py SHARED [JOB...]

Each command runs as a whole process in an empty home. The audio is generated, except for training.
"""

import shutil
import sys
import time

import numpy as np
from common import BUILD, print_table
from speed import FSPK, SHARED, process

import forensic_spk as fspk
from forensic_spk.analysis.catalogue import open_system
from forensic_spk.analysis.identification import Gallery
from forensic_spk.analysis.parallel import pmap
from forensic_spk.testing import Speaker

WORK = BUILD / "scaling"


def run(*words):
    return process(FSPK, *words, FSPK_HOME=str(WORK / "home"), FSPK_CASE=str(WORK / "case"))


def recordings(folder, speakers, sessions, seconds):
    jobs = [(seed, session) for seed in speakers for session in range(sessions)]
    list(
        pmap(
            lambda j: Speaker(j[0]).write(
                WORK / folder / str(j[0]) / str(j[1]) / "a.wav", seconds, j[1]
            ),
            jobs,
        )
    )
    return WORK / folder


def exhibits(scale):
    run("case", "new", WORK / "case")
    yield (
        "`evidence add`, 100 files",
        run("evidence", "add", recordings("in", range(100 * scale), 1, 5)),
    )
    run("reference", "add", recordings("known", [9999], 1, 10), "--speaker", "A")
    yield "`compare`, 100 exhibits", run("compare", "--population", "builtin")
    yield "`report` as HTML, 100 exhibits", run("report", "--output", WORK / "report.html")
    yield "`case export`, 100 exhibits", run("case", "export", "--output", WORK / "case.zip")
    yield "`verify --rerun`, 100 exhibits", run("verify", WORK / "case.zip", "--rerun")


def log(scale):
    from unittest.mock import patch

    case = fspk.Case.create(WORK / "case")
    with patch("os.fsync"), case.writing():
        for _ in range(10_000 * scale):
            case.record("note", {"text": "A note of an ordinary length, on an ordinary day."})
    for words in (("case", "show"), ("case", "log"), ("case", "note", "x"), ("verify",)):
        yield f"`{' '.join(words[:2])}`, 10,000 entries", run(*words)


def population(scale):
    folder = recordings("people", range(60 * scale), 2, 5)
    run("case", "new", WORK / "case")
    yield "`population add`, 60 speakers", run("population", "add", "people", folder)
    yield "`evaluate`, 60 speakers", run("evaluate", "people")


def gallery(scale):
    rng, count = np.random.default_rng(0), 10_000 * scale
    vectors = [list(rng.standard_normal((count, 600), np.float32)) for _ in range(3)]
    started = time.perf_counter()
    known = Gallery(open_system("classic"), list(map(str, range(count))), vectors)
    known.scores([own[:10] for own in vectors])
    yield "Ten searches of 10,000 vectors, in Python", f"{time.perf_counter() - started:.3g} s"


def training(scale):
    speeds = ",".join(f"{speed:.3f}" for speed in np.linspace(1, 1.2, scale))
    data = SHARED / "speech/train/recordings.csv"
    yield (
        "`train mfcc+ivector`, 6 h with augmentation",
        run(
            "train",
            "mfcc+ivector",
            "--data",
            data,
            "--name",
            "t",
            "--set",
            f"training.speeds={speeds}",
        ),
    )


def main(names):
    rows = []
    for job in (exhibits, log, population, gallery, training):
        if job.__name__ in names or not names:
            timings = []
            for scale in (1, 10):
                shutil.rmtree(WORK, ignore_errors=True)
                WORK.mkdir(parents=True)
                timings.append(dict(job(scale)))
            for work, small in timings[0].items():
                seconds = [float(str(one[work]).split()[0]) for one in timings]
                rows.append((work, small, timings[1][work], f"{seconds[1] / seconds[0]:.1f}"))
                print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    shutil.rmtree(WORK)
    print_table(("Work", "That size", "Ten times larger", "Ratio"), rows)


if __name__ == "__main__":
    main(sys.argv[2:])
