"""How time and memory grow when the input is ten times larger.

    python benchmarks/scaling.py SHARED [JOB...]

Each job runs from an empty home: once as commands, timed as whole processes, and once as Python
calls, timed with the imports that they cause. The audio is generated, except for training.
"""

import shlex
import shutil
import sys
from contextlib import chdir
from itertools import chain, product, takewhile
from unittest.mock import patch

import numpy as np
from common import BUILD, print_table
from speed import FSPK, SHARED, process

import forensic_spk as fspk
from forensic_spk.parallel import pmap
from forensic_spk.storage.tables import to_csv
from forensic_spk.testing.voices import Speaker

INPUT, WORK = BUILD / "scaling-input", BUILD / "scaling"
CALL = """
import time
from importlib import import_module
from pathlib import Path
import numpy as np
import forensic_spk as fspk
def inner(name): return import_module("forensic_spk." + name)
def case(): return fspk.Case("case")
{}
started = time.perf_counter()
{}
print(time.perf_counter() - started)
"""


def recordings(folder, speakers, sessions, seconds):
    def write(job):
        path = INPUT / folder / str(job[0]) / str(job[1]) / "a.wav"
        return path.exists() or Speaker(job[0]).write(path, seconds, job[1])

    list(pmap(write, list(product(speakers, range(sessions)))))
    return INPUT / folder


def exhibits(scale):
    calls, known = recordings("calls", range(100 * scale), 1, 5), recordings("known", [9999], 1, 9)
    fspk.add_references(fspk.Case.create("case"), "A", [known])
    yield (
        "100 exhibits",
        f"inspect {calls}",
        f"inner('casework.inspection').inspect_all(['{calls}'])",
    )
    yield "100 exhibits", f"evidence add {calls}", f"fspk.add_evidence(case(), ['{calls}'])"
    plan = "fspk.Plan(population='builtin')"
    yield "100 exhibits", "compare --population builtin", f"fspk.compare(case(), {plan})"
    yield "100 exhibits", "review", "inner('listening.page').review(case())"
    yield "100 exhibits", "report", "fspk.issue_report(case())"
    yield "100 exhibits", "case export --output b.zip", "fspk.export(case(), 'b.zip')"
    yield "100 exhibits, re-run", "verify b.zip --rerun", "fspk.verify('b.zip', rerun=True)"


def log(scale):
    case = fspk.Case.create("case")
    with patch("os.fsync"), case.writing():
        for _ in range(10_000 * scale):
            case.record("note", {"text": "A note of an ordinary length, on an ordinary day."})
    lines = "[inner('casework.summary').summarise(c, e) for c in [case()] for e in c.chain.entries]"
    yield "10,000 entries", "case show", "case()"
    yield "10,000 entries", "case log", lines
    yield "10,000 entries", "case note --exhibit= x", "case().note('x')"
    yield "10,000 entries", "verify", "fspk.verify('case')"


def length(scale):
    import soundfile

    minute, rate_hz = soundfile.read(next(recordings("minute", [9998], 1, 60).rglob("*.wav")))
    soundfile.write("long.wav", np.tile(minute, 6 * scale), rate_hz)
    other = next(recordings("known", [9999], 1, 9).rglob("*.wav"))
    fspk.Case.create("case")
    voice = "inner('audio.channels').load(Path('long.wav')).voice"
    system = "inner('systems.store').open_system()"
    add = "fspk.add_references(case(), 'A', ['long.wav'])"
    yield "6 minutes", "reference add ./long.wav --speaker A", add
    yield "6 minutes", f"compare ./long.wav {other}", f"fspk.quick_look('long.wav', ['{other}'])"
    yield (
        "6 minutes",
        "diarize ./long.wav",
        f"inner('diarization.turns').diarize({system}, {voice})",
    )
    features = "inner('research.features').features(Path('long.wav'), 'mfcc', [])"
    yield "6 minutes", "features ./long.wav --output f.npy", features


def population(scale):
    people = recordings("people", range(60 * scale), 2, 7)
    first, second = sorted(recordings("pair", [9997], 2, 7).rglob("*.wav"))
    rng, count = np.random.default_rng(0), 10_000 * scale
    pairs = rng.integers(60 * scale, size=(count, 2))
    pairs[::20, 1] = pairs[::20, 0]
    scores = rng.standard_normal(count) + 3 * (pairs[:, 0] == pairs[:, 1])
    rows = [("questioned_speaker", "known_speaker", "score"), *zip(*pairs.T, scores, strict=True)]
    (WORK / "scores.csv").write_bytes(to_csv(rows))
    (WORK / "trials").write_text("".join(f"{a}/0/a.wav {b}/1/a.wav\n" for a, b in pairs))
    fspk.Case.create("case")
    yield (
        "60 speakers",
        f"population add --case=case p {people}",
        f"fspk.add_population('p', '{people}')",
    )
    look = f"fspk.quick_look('{first}', ['{second}'], fspk.Plan(population='p'))"
    yield "60 speakers", f"compare {first} {second} --population p", look
    yield "60 speakers", "evaluate --system=classic p", "fspk.evaluate('p')"
    yield "60 speakers", f"identify {first} --gallery p", f"fspk.identify(['{first}'], 'p')"
    score = "inner('research.trial_lists').score_trials(Path('trials'), 'p')"
    yield "10,000 trials", "score ./trials --data p", score
    calibrate = "inner('research.foreign_scores').calibrate(Path('scores.csv'), [])"
    yield "10,000 trials", "calibrate ./scores.csv", calibrate


def gallery(scale):
    before = (
        f"vectors = np.random.default_rng(0).standard_normal((3, {10_000 * scale}, 600), 'f4')\n"
        "system = inner('systems.store').open_system('classic')"
    )
    known = (
        "inner('research.gallery').Gallery(system, list(map(str, range(len(vectors[0])))), vectors)"
    )
    yield "Ten searches of 10,000 vectors", "", f"{known}.scores(vectors[:, :10])", before


def training(scale):
    speeds = "training.speeds=" + ",".join(f"{one:.3f}" for one in np.linspace(1, 1.2, scale))
    data = SHARED / "speech/train/recordings.csv"
    yield "6 h", f"train --data {data} mfcc+ivector --name t --set {speeds}", ""


def run(job, scale, in_python):
    """The timing of each of the job's steps, by its name."""
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    timings, places = {}, {"FSPK_HOME": str(WORK / "home"), "FSPK_CASE": str(WORK / "case")}
    with chdir(WORK):
        for size, command, call, *before in job(scale):
            words = shlex.split(command)
            name = f"`{' '.join(takewhile(str.isalpha, words))}`, {size}" if words else size
            if in_python and call:
                code = CALL.format("".join(before), call)
                timings[name] = process(sys.executable, "-c", code, inner=True, **places)
            elif words and not in_python:
                timings[name] = process(FSPK, *words, **places)
    return timings


def growth(small, large):
    if not small:
        return "", "", ""
    return f"{small.seconds:.3g} s", large, f"{large.seconds / small.seconds:.1f}"


def main(names):
    rows = []
    for job in (exhibits, log, length, population, gallery, training):
        if job.__name__ in names or not names:
            shutil.rmtree(INPUT, ignore_errors=True)
            small, large = ([run(job, scale, way) for way in (False, True)] for scale in (1, 10))
            for name in small[0] | small[1]:
                both = (growth(a.get(name), b.get(name)) for a, b in zip(small, large, strict=True))
                rows.append((name, *chain(*both)))
                print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    for folder in (INPUT, WORK):
        shutil.rmtree(folder, ignore_errors=True)
    larger = ("Ten times larger", "Ratio")
    print_table(("Work", "Command", *larger, "Python", *larger), rows)


if __name__ == "__main__":
    main(sys.argv[2:])
