"""Raw scores for a Kaldi or VoxCeleb trial list."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.parallel import pmap
from forensic_spk.populations.source_files import File
from forensic_spk.populations.store import hashed_files
from forensic_spk.populations.unusable import sifted
from forensic_spk.research.searched import read_labelled
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.storage.tables import read_text
from forensic_spk.systems.scoring import fused_scores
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
    listed, _ = sifted(hashed_files(source), skip=False)
    named: dict[str, list[int]] = {}
    for index, file in enumerate(listed):
        for name in _names(file):
            named.setdefault(name, []).append(index)
    rows = _trial_rows(trials, named, listed)
    trained = open_or_train(system, data=train_data)
    needed = sorted({index for row in rows for name in row[:2] for index in named[name]})
    read = read_labelled(trained, [listed[index] for index in needed], Cache.shared(), False)
    Cache.shared().trim()
    parts = [dict(zip(needed, own, strict=True)) for own in read.parts]
    tests: dict[str, list[str]] = {}
    for enrolled, test, _ in rows:
        tests.setdefault(enrolled, []).append(test)

    def against(enrolled: str) -> Array:
        models = [
            [part.modeler.enrol([own[index] for index in named[enrolled]])]
            for part, own in zip(trained.parts, parts, strict=True)
        ]
        tested = [[own[named[test][0]] for test in tests[enrolled]] for own in parts]
        return fused_scores(trained, models, tested)[:, 0]

    scores = dict(
        zip(tests, map(iter, pmap(against, list(tests), "Scoring", local=True)), strict=True)
    )
    return [
        Scored(enrolled, test, float(next(scores[enrolled])), same) for enrolled, test, same in rows
    ]


def write_scores(scored: Sequence[Scored], path: Path) -> None:
    files.write(path, f"{as_lines(scored)}\n".encode())


def as_lines(scored: Sequence[Scored]) -> str:
    """As Kaldi writes them."""
    return "\n".join(f"{one.enrolled} {one.test} {one.score:.6g}" for one in scored)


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
