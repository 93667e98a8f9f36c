"""Ways in and out for other tools: features, scores for a trial list, LRs for foreign scores."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from forensic_spk.analysis import catalogue
from forensic_spk.analysis.cuts import Cut, represent
from forensic_spk.analysis.evaluation import Detail, Evaluation, Figures
from forensic_spk.analysis.folds import Trials, assign_folds, cross_validate
from forensic_spk.analysis.parallel import pmap
from forensic_spk.analysis.populations import LEAST_SPEAKERS, File, hashed_files
from forensic_spk.analysis.recipes import read_recipe
from forensic_spk.analysis.systems import extract
from forensic_spk.analysis.validation import summarise
from forensic_spk.api import Array
from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Selection
from forensic_spk.casework.sources import label_key, parse_sex
from forensic_spk.errors import SourceError
from forensic_spk.registry import registry
from forensic_spk.storage.tables import Row, read_table, read_text

BLOCK_S = 60.0
LABELS = {"1": True, "0": False, "target": True, "nontarget": False, "tgt": True, "imp": False}
SCORE_ALIASES = {
    **dict.fromkeys(("speaker1", "speaker_1", "speaker_a", "test_speaker"), "questioned_speaker"),
    **dict.fromkeys(
        ("speaker2", "speaker_2", "speaker_b", "enrol_speaker", "enroll_speaker"), "known_speaker"
    ),
}


def features(path: Path, extractor: str, changes: list[str], selection: Selection = WHOLE) -> Array:
    """The extractor's rows for the speech in a file, normalised a minute or two at a time."""
    plugin = registry().get("extractor", extractor)
    pair = f"{extractor}+{'gmm' if plugin.descriptor.kind == 'frames' else 'cosine'}"
    changes = [
        change if "." in change.partition("=")[0] else f"extractor.{change}" for change in changes
    ]
    if plugin.load().needs_training:
        system = catalogue.open_system(pair, changes)
    else:
        system = catalogue.assemble(read_recipe(pair, changes))
    method, voice = system.parts[0].extractor, load(path, selection=selection).voice
    edges = np.linspace(0, voice.net_speech_s, max(int(voice.net_speech_s / BLOCK_S), 1) + 1)
    blocks = [voice.portion(start, end) for start, end in pairwise(edges)]
    return np.concatenate(
        list(pmap(lambda b: extract(method, b.speech(method.rate_hz)), blocks, local=True))
    )


@dataclass(frozen=True)
class Scored:
    enrolled: str
    test: str
    score: float
    same: bool | None


def score_trials(
    trials: Path, source: str | Path, system: str = "", train_data: str | Path | None = None
) -> list[Scored]:
    """Raw scores, the mean over the system's parts, for a Kaldi or VoxCeleb trial list."""
    listed, trained = hashed_files(source), catalogue.open_system(system, train_data=train_data)
    named: dict[str, list[int]] = {}
    for index, file in enumerate(listed):
        for name in _names(file):
            named.setdefault(name, []).append(index)
    rows = _trial_rows(trials, named, listed)
    needed = sorted(
        {index for enrolled, test, _ in rows for index in named[enrolled] + named[test]}
    )
    kept, parts = represent(trained, [Cut(listed[index]) for index in needed], "Reading recordings")
    place = {needed[index]: position for position, index in enumerate(kept)}
    tests: dict[str, list[str]] = {}
    for enrolled, test, _ in rows:
        tests.setdefault(enrolled, []).append(test)

    def against(enrolled: str) -> Array:
        scores = [
            part.modeler.score(
                [part.modeler.enrol([own[place[index]] for index in named[enrolled]])],
                [own[place[named[test][0]]] for test in tests[enrolled]],
            )[0]
            for part, own in zip(trained.parts, parts, strict=True)
        ]
        mean: Array = np.mean(scores, axis=0)
        return mean

    scores = dict(
        zip(tests, map(iter, pmap(against, list(tests), "Scoring", local=True)), strict=True)
    )
    return [
        Scored(enrolled, test, float(next(scores[enrolled])), same) for enrolled, test, same in rows
    ]


def _names(file: File) -> set[str]:
    """A recording answers to its speaker, its utterance id, and the last parts of its path."""
    path = Path(file.listed.path)
    tails = [
        "/".join(one.parts[-count:]) for one in (path, path.with_suffix("")) for count in (1, 2, 3)
    ]
    return {file.listed.speaker, file.listed.value("id"), str(path), *tails}


def _trial_rows(
    path: Path, named: dict[str, list[int]], listed: list[File]
) -> list[tuple[str, str, bool | None]]:
    rows = []
    for number, line in enumerate(read_text(path).replace("\\", "/").splitlines(), 1):
        if not (words := line.split()):
            continue
        same = None
        if len(words) == 3 and words[2].lower() in LABELS:
            same = LABELS[words.pop().lower()]
        elif len(words) == 3 and words[0] in LABELS:
            same = LABELS[words.pop(0)]
        where = f"{path.name}, line {number}"
        if len(words) != 2:
            raise SourceError(f"{where}: expected 'ENROLLED TEST target' or '1 ENROLLED TEST'.")
        for word, may_be_speaker in zip(words, (True, False), strict=True):
            if word not in named:
                raise SourceError(f"{where}: the source has no recording or speaker {word!r}.")
            is_speaker = may_be_speaker and all(
                listed[i].listed.speaker == word for i in named[word]
            )
            if len(named[word]) > 1 and not is_speaker:
                raise SourceError(
                    f"{where}: {word!r} could be any of {len(named[word])} recordings."
                )
        rows.append((words[0], words[1], same))
    if not rows:
        raise SourceError(f"{path.name} lists no trials.")
    return rows


@dataclass(frozen=True)
class Calibrated:
    score: float
    log10_lr: float | None
    withheld: str | None = None
    bound_hit: bool = False


def calibrate(path: Path, case_scores: list[float]) -> tuple[Evaluation, list[Calibrated]]:
    """Validate another system's trial scores, and give the bounded LR of each case score."""
    every = read_table(path, ("questioned_speaker", "known_speaker", "score"), SCORE_ALIASES)
    speakers: dict[str, int] = {}
    first, second = np.array(
        [
            [
                speakers.setdefault(label_key(row.text(f"{side}_speaker")), len(speakers))
                for side in ("questioned", "known")
            ]
            for row in every
        ]
    ).T
    kept = np.flatnonzero(
        [_is_allowed(row, same) for row, same in zip(every, first == second, strict=True)]
    )
    notes = [f"{len(every) - len(kept)} trials within a session or across sexes were left out."] * (
        len(kept) < len(every)
    )
    trials = Trials(kept, kept, first[kept], second[kept])
    scores = np.array([[every[index].number("score")] for index in kept])
    female = np.zeros(len(speakers), bool)
    held_out = cross_validate(
        trials, assign_folds(trials, female), lambda _, wanted: scores[wanted]
    )
    validation, lrs = summarise(trials, female, *held_out, by_sex=False)
    repeats = len(np.unique(trials.first[trials.same]))
    withheld = None
    if repeats < LEAST_SPEAKERS:
        withheld = (
            f"{repeats} speakers have a same-speaker trial, and an LR needs {LEAST_SPEAKERS}."
        )
    elif validation.cllr >= 1 or not validation.calibration.weights[0]:
        withheld = "The scores give no information. Higher must mean more alike."
    results = []
    for score in case_scores:
        unbounded = float(validation.calibration(np.array([score])))
        bounded = float(np.clip(unbounded, *validation.log10_bounds))
        results.append(
            Calibrated(score, None, withheld)
            if withheld
            else Calibrated(score, bounded, None, bounded != unbounded)
        )
    figures = Figures(path.stem, speakers=len(speakers)).with_validation(validation, lrs)
    return Evaluation(path.name, None, (figures,), (Detail(lrs),), tuple(notes)), results


def _is_allowed(row: Row, same: bool) -> bool:
    """Rules 2 and 3, as far as the table's columns show."""
    session, other_session, sex, other_sex = (
        row.cells.get(f"{side}_{column}", "")
        for column in ("session", "sex")
        for side in ("questioned", "known")
    )
    if same:
        return not session or label_key(session) != label_key(other_session)
    return {parse_sex(sex), parse_sex(other_sex)} != {"F", "M"}
