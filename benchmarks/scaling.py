"""How time and memory grow when the input is ten times larger.

    python benchmarks/scaling.py SHARED [JOB...] [commands | python]

Each job runs from an empty home: once as commands, timed as whole processes, and once as Python
calls, timed with the imports that they cause. The audio is generated, except for training.
"""

import resource
import shlex
import shutil
import sys
from contextlib import chdir
from dataclasses import dataclass
from itertools import chain, product, takewhile
from unittest.mock import patch

import numpy as np
from common import BUILD, print_table
from speed import FSPK, SHARED, process

import forensic_spk as fspk
from forensic_spk.audio.facts import Turn
from forensic_spk.listening.edits import Edit, Edits, Origin
from forensic_spk.parallel import pmap
from forensic_spk.sources.lists import read_source
from forensic_spk.storage.files import to_json
from forensic_spk.storage.tables import to_csv
from forensic_spk.testing.voices import Speaker

INPUT, WORK = BUILD / "scaling-input", BUILD / "scaling"
WAYS = ("commands", "python")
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
BUILTIN = "fspk.Plan(population='builtin')"


@dataclass(frozen=True)
class Step:
    size: str
    """Of the smaller input."""
    command: str
    call: str
    before: str = ""
    """Run before the call, and not timed."""


def recordings(folder, speakers, sessions, seconds):
    def write(job):
        path = INPUT / folder / str(job[0]) / str(job[1]) / "a.wav"
        return path.exists() or Speaker(job[0]).write(path, seconds, job[1])

    list(pmap(write, list(product(speakers, range(sessions)))))
    return INPUT / folder


def exhibits(scale):
    calls, known = recordings("calls", range(20 * scale), 1, 5), recordings("known", [9999], 1, 9)
    case, size = fspk.Case.create("case"), "20 exhibits"
    fspk.add_references(case, "A", [known])
    yield Step(size, f"inspect {calls}", f"inner('casework.inspection').inspect_all(['{calls}'])")
    search = f"fspk.identify(['{calls}'], '{known}')"
    yield Step(size, f"identify {calls} --gallery {known}", search)
    yield Step(size, f"evidence add {calls}", f"fspk.add_evidence(case(), ['{calls}'])")
    yield Step(size, "compare --population builtin", f"fspk.compare(case(), {BUILTIN})")
    yield Step(size, "review", "inner('listening.page').review(case())")
    yield Step(size, "report", "fspk.issue_report(case())")
    yield Step(size, "case export --output b.zip", "fspk.export(case(), 'b.zip')")
    yield Step(size, "case import ./b.zip copy", "fspk.import_case('b.zip', 'copy')")
    yield Step(f"{size}, re-run", "verify b.zip --rerun", "fspk.verify('b.zip', rerun=True)")
    case.refresh()
    turns = (Turn(0, 4.5, "S1"),)
    edits = [
        Edit(Origin.of(case, e), turns, "speaker", "S1", False) for e in case.active("evidence")
    ]
    (WORK / "edits.json").write_bytes(to_json(Edits(1, "Heard.", tuple(edits))))
    apply = "inner('listening.edits').apply_edits(case(), 'edits.json')"
    yield Step("edits to 20 exhibits", "review --apply edits.json", apply)


def calls(scale):
    """Ten times the calls are a hundred times the pairs."""
    case, size = fspk.Case.create("case"), "10 calls"
    fspk.add_references(case, "A", [recordings("known", [9999], 1, 9)])
    fspk.add_evidence(case, [recordings("repeated", range(5 * scale), 2, 5)], sex="M")
    yield Step(size, "link --population builtin", f"fspk.link(case(), {BUILTIN})")
    ids = [one.id for one in case.active("evidence")]
    group = f"fspk.add_group(case(), 'Caller', {ids}, 'Alike.')"
    yield Step(size, f"evidence group --reason=Alike. Caller {' '.join(ids)}", group)
    yield Step(
        size,
        "question add G1 A --same-speaker=Same. --different-speaker=Not.",
        "fspk.add_question(case(), 'G1', 'A', same_speaker='Same.', different_speaker='Not.')",
    )
    compare = f"fspk.compare(case(), {BUILTIN})"
    yield Step("a group of 10 calls", "compare --population builtin", compare)


def log(scale):
    case, size = fspk.Case.create("case"), "5,000 entries"
    fspk.add_references(case, "A", [recordings("known", [9999], 1, 9)])
    with patch("os.fsync"), case.writing():
        for _ in range(5_000 * scale):
            case.record("note", {"text": "A note of an ordinary length, on an ordinary day."})
    lines = "[inner('casework.summary').summarise(c, e) for c in [case()] for e in c.chain.entries]"
    yield Step(size, "case show", "case()")
    yield Step(size, "case log", lines)
    yield Step(size, "case note --bench x", "case().note('x', bench=True)")
    mark = "fspk.mark_exhibit(case(), 'R1', 'Told.', mark='AB/1')"
    yield Step(size, "reference set R1 --mark AB/1 --reason Told.", mark)
    rename = "fspk.rename_speaker(case(), 'A', 'B', 'Told.')"
    yield Step(size, "reference rename --reason=Told. A B", rename)
    yield Step(size, "case approve --by Second", "case().approve('Second')")
    yield Step(size, "verify", "fspk.verify('case')")


def length(scale):
    import soundfile

    minute, rate_hz = soundfile.read(next(recordings("minute", [9998], 1, 60).rglob("*.wav")))
    soundfile.write("long.wav", np.tile(minute, 3 * scale), rate_hz)
    other, size = next(recordings("known", [9999], 1, 9).rglob("*.wav")), "3 minutes"
    fspk.Case.create("case")
    add = "fspk.add_references(case(), 'A', ['long.wav'])"
    yield Step(size, "reference add ./long.wav --speaker A", add)
    yield Step(size, "review", "inner('listening.page').review(case())")
    yield Step(size, f"compare ./long.wav {other}", f"fspk.quick_look('long.wav', ['{other}'])")
    voice = "inner('audio.channels').load(Path('long.wav')).voice"
    diarize = f"inner('diarization.turns').diarize(inner('systems.store').open_system(), {voice})"
    yield Step(size, "diarize ./long.wav", diarize)
    features = "inner('research.features').features(Path('long.wav'), 'mfcc', [])"
    yield Step(size, "features ./long.wav --output f.npy", features)
    rows = [("long.wav", n % 9, n, 10 * n, 10 * n + 9) for n in range(18 * scale)]
    (WORK / "long.csv").write_bytes(to_csv([("path", "speaker", "session", "start", "end"), *rows]))
    search = f"fspk.identify(['{other}'], 'long.csv')"
    yield Step(
        "a gallery of 18 stretches of one file", f"identify {other} --gallery long.csv", search
    )


def population(scale):
    people, size = recordings("people", range(24 * scale), 2, 7), "24 speakers"
    first, second = sorted(recordings("pair", [9997], 2, 7).rglob("*.wav"))
    fspk.Case.create("case")
    yield Step(
        size, f"population add --case=case p {people}", f"fspk.add_population('p', '{people}')"
    )
    yield Step(size, "population check --system=classic p", "fspk.check_population('p')")
    look = f"fspk.quick_look('{first}', ['{second}'], fspk.Plan(population='p'))"
    yield Step(size, f"compare {first} {second} --population p", look)
    yield Step(size, "evaluate --system=classic p", "fspk.evaluate('p')")
    yield Step(size, f"identify {first} --gallery p", f"fspk.identify(['{first}'], 'p')")

    rng, count = np.random.default_rng(0), 10_000 * scale
    pairs = rng.integers(24 * scale, size=(count, 2))
    pairs[::20, 1] = pairs[::20, 0]
    scores = rng.standard_normal(count) + 3 * (pairs[:, 0] == pairs[:, 1])
    rows = [("questioned_speaker", "known_speaker", "score"), *zip(*pairs.T, scores, strict=True)]
    (WORK / "scores.csv").write_bytes(to_csv(rows))
    (WORK / "trials").write_text("".join(f"{a}/0/a.wav {b}/1/a.wav\n" for a, b in pairs))
    score = "inner('research.trial_lists').score_trials(Path('trials'), 'p')"
    yield Step("10,000 trials", "score ./trials --data p", score)
    calibrate = "inner('research.foreign_scores').calibrate(Path('scores.csv'), [])"
    yield Step("10,000 trials", "calibrate ./scores.csv", calibrate)

    (WORK / "flat").mkdir()
    for number in range(1000 * scale):
        (WORK / "flat" / f"{number // 2}_{number % 2}.wav").touch()
    draft = "inner('populations.draft').draft_list(Path('flat'), Path('flat.csv'))"
    yield Step("1,000 files", "population draft ./flat", draft)


def preparation(scale):
    fspk.add_population("p", recordings("people", range(8 * scale), 2, 7))
    yield Step(
        "8 speakers", "population prepare --system=classic p", "fspk.prepare_population('p')"
    )


def gallery(scale):
    before = (
        f"vectors = np.random.default_rng(0).standard_normal((3, {10_000 * scale}, 600), 'f4')\n"
        "system = inner('systems.store').open_system('classic')"
    )
    names = "list(map(str, range(len(vectors[0]))))"
    search = f"inner('research.gallery').Gallery(system, {names}, vectors).scores(vectors[:, :10])"
    yield Step("Ten searches of 10,000 vectors", "", search, before)


def training(scale):
    listed = read_source(SHARED / "speech/train/recordings.csv")[:: 10 // scale]
    rows = [("path", "speaker"), *((one.path, one.speaker) for one in listed)]
    (WORK / "data.csv").write_bytes(to_csv(rows))
    yield Step("20 minutes", "train --data data.csv mfcc+ivector --name t", "")


JOBS = (exhibits, calls, log, length, population, preparation, gallery, training)


def run(job, scale, way):
    """The timing of each of the job's steps, by its name."""
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    timings, places = {}, {"FSPK_HOME": str(WORK / "home"), "FSPK_CASE": str(WORK / "case")}
    with chdir(WORK), patch.dict("os.environ", FSPK_HOME=places["FSPK_HOME"]):
        for step in job(scale):
            words, before_s = shlex.split(step.command), processor_seconds()
            command = " ".join(takewhile(str.isalpha, words))
            name = f"`{command}`, {step.size}" if words else step.size
            if way == "python" and step.call:
                code = CALL.format(step.before, step.call)
                timings[name] = process(sys.executable, "-c", code, inner=True, **places)
            elif way == "commands" and words:
                timings[name] = process(FSPK, *words, **places)
            if name in timings:
                spent = f"{processor_seconds() - before_s:.1f} processor seconds"
                print(name, f"x{scale}", way, timings[name], spent, sep=" | ", file=sys.stderr)
    return timings


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def growth(small, large):
    if not small:
        return "", "", ""
    return f"{small.seconds:.3g} s", large, f"{large.seconds / small.seconds:.1f}"


def main(names):
    rows, ways = [], [way for way in WAYS if way in names] or WAYS
    for job in [job for job in JOBS if job.__name__ in names] or JOBS:
        shutil.rmtree(INPUT, ignore_errors=True)
        small, large = (
            [run(job, scale, way) if way in ways else {} for way in WAYS] for scale in (1, 10)
        )
        for name in small[0] | small[1]:
            both = (growth(a.get(name), b.get(name)) for a, b in zip(small, large, strict=True))
            rows.append((name, *chain(*both)))
    for folder in (INPUT, WORK):
        shutil.rmtree(folder, ignore_errors=True)
    larger = ("Ten times larger", "Ratio")
    print_table(("Work", "Command", *larger, "Python", *larger), rows)


if __name__ == "__main__":
    main(sys.argv[2:])
