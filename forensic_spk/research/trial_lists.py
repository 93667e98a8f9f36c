"""Raw scores for a Kaldi or VoxCeleb trial list."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.parallel import pmap
from forensic_spk.populations.cuts import Cut, represent
from forensic_spk.populations.source_files import File
from forensic_spk.populations.store import hashed_files
from forensic_spk.storage.cache import Cache
from forensic_spk.storage.tables import read_text
from forensic_spk.training.train import open_or_train

LABELS = {"1": True, "0": False, "target": True, "nontarget": False, "tgt": True, "imp": False}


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
    listed, trained = hashed_files(source), open_or_train(system, data=train_data)
    named: dict[str, list[int]] = {}
    for index, file in enumerate(listed):
        for name in _names(file):
            named.setdefault(name, []).append(index)
    rows = _trial_rows(trials, named, listed)
    needed = sorted(
        {index for enrolled, test, _ in rows for index in named[enrolled] + named[test]}
    )
    kept, parts = represent(trained, [Cut(listed[index]) for index in needed], "Reading recordings")
    Cache.shared().trim()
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
