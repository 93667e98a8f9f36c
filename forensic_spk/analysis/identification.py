"""Ranking a gallery of known speakers for a recording. A hit is a lead, and no LR."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from forensic_spk.analysis.catalogue import open_system
from forensic_spk.analysis.cuts import Cut, represent
from forensic_spk.analysis.parallel import one_blas_thread, pmap
from forensic_spk.analysis.register import hashed_files
from forensic_spk.analysis.specimens import Pieces
from forensic_spk.analysis.systems import System
from forensic_spk.api import Array
from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Selection
from forensic_spk.casework.folders import display_name, expand
from forensic_spk.errors import AudioError, SourceError
from forensic_spk.storage.cache import Cache

NOTICE = "A search hit is a lead, and no likelihood ratio. Test it with fspk compare."
PIECE_S = 45.0
PROBES = 200
LEAST_FOR_STATISTICS = 10
STRANGERS_PASSED = 0.05


@dataclass(frozen=True)
class Candidate:
    speaker: str
    score: float
    """Standard deviations above the runners-up for this recording."""


@dataclass(frozen=True)
class Search:
    name: str
    candidates: tuple[Candidate, ...] = ()
    best: str | None = None
    """None for "none of these", or where the file was refused."""
    error: str = ""


@dataclass(frozen=True)
class Identification:
    system: str
    speakers: int
    threshold: float | None
    recordings: tuple[Search, ...]
    notice: str = NOTICE


class Gallery:
    """Speakers, each enrolled from all their recordings."""

    def __init__(self, system: System, speakers: Sequence[str], recordings: Pieces) -> None:
        groups: dict[str, list[int]] = {}
        for index, speaker in enumerate(speakers):
            groups.setdefault(speaker, []).append(index)
        self.system, self.speakers = system, list(groups)
        if len(groups) < 2:
            raise SourceError("A gallery needs at least two speakers.")
        self._models = [
            list(
                pmap(
                    part.modeler.enrol,
                    [[own[i] for i in g] for g in groups.values()],
                    "Enrolling",
                    local=True,
                )
            )
            if not part.gives_vectors
            else [part.modeler.enrol([own[i] for i in group]) for group in groups.values()]
            for part, own in zip(system.parts, recordings, strict=True)
        ]
        # Some gallery recordings stand for strangers: against everyone but their own speaker.
        chosen = range(0, len(speakers), len(speakers) // PROBES + 1)
        numbers = {speaker: number for number, speaker in enumerate(groups)}
        self._probes = [[own[index] for index in chosen] for own in recordings]
        self._own = np.array([numbers[speakers[index]] for index in chosen])

    def scores(self, tests: Pieces) -> Array:
        """(tests, speakers)."""
        return _fused([self._raw(part, own) for part, own in enumerate(tests)])

    def threshold(self) -> float:
        """The best score that about one stranger in twenty reaches."""
        if len(self.speakers) < LEAST_FOR_STATISTICS:
            raise SourceError(
                f"An open-set search needs a gallery of {LEAST_FOR_STATISTICS} speakers or more."
            )
        others = np.arange(len(self.speakers)) != self._own[:, None]
        raw = [
            self._raw(part, own)[others].reshape(len(others), -1)
            for part, own in enumerate(self._probes)
        ]
        return float(np.quantile(_fused(raw).max(axis=1), 1 - STRANGERS_PASSED, method="higher"))

    def _raw(self, part: int, tests: Sequence[Array]) -> Array:
        score = partial(self.system.parts[part].modeler.score, self._models[part])
        step = 256 if self.system.parts[part].gives_vectors else 32
        blocks = [tests[start : start + step] for start in range(0, len(tests), step)]
        return np.hstack(list(pmap(score, blocks, "Scoring", local=True))).T


def _fused(parts: Sequence[Array]) -> Array:
    """Each row in deviations above its runners-up, who are mostly of the test's own sex."""
    total = np.sum([_standardised(scores, scores) for scores in parts], axis=0)
    if (count := total.shape[1]) < LEAST_FOR_STATISTICS - 1:
        return _standardised(total, total)
    return _standardised(total, np.sort(total, axis=1)[:, -max(count // 2, 6) : -1])


def _standardised(scores: Array, by: Array) -> Array:
    mean, spread = by.mean(axis=1, keepdims=True), by.std(axis=1, keepdims=True)
    standard: Array = (scores - mean) / (spread + 1e-9)
    return standard


def identify(
    paths: Sequence[str | Path],
    gallery: str | Path,
    system: str = "",
    *,
    top: int = 5,
    open_set: bool = False,
    selection: Selection = WHOLE,
    train_data: str | Path | None = None,
) -> Identification:
    """Rank the speakers of the SOURCE `gallery` for each recording. A bad file stops no other."""
    found, trained = expand(paths), open_system(system, train_data=train_data)
    listed = hashed_files(gallery)
    kept, recordings = represent(trained, [Cut(file) for file in listed], "Reading the gallery")
    searches = []
    with one_blas_thread():
        known = Gallery(trained, [listed[index].listed.speaker for index in kept], recordings)
        threshold = known.threshold() if open_set else None
        for start in range(0, len(found), 256):
            batch = found[start : start + 256]
            read = list(
                pmap(partial(_read, trained, selection), [p.absolute() for p in batch], "Searching")
            )
            good = [one for one in read if not isinstance(one, str)]
            tests = [[piece for one in good for piece in one[n]] for n in range(len(trained.parts))]
            rows = iter(known.scores(tests) if good else ())
            for path, one in zip(batch, read, strict=True):
                if isinstance(one, str):
                    searches.append(Search(display_name(path), error=one))
                    continue
                scores = np.mean([next(rows) for _ in one[0]], axis=0)
                ranked = tuple(
                    Candidate(known.speakers[i], round(float(scores[i]), 3))
                    for i in np.argsort(-scores)[:top]
                )
                passes = threshold is None or ranked[0].score > threshold
                searches.append(
                    Search(display_name(path), ranked, ranked[0].speaker if passes else None)
                )
    Cache.shared().trim()
    return Identification(trained.spec.name, len(known.speakers), threshold, tuple(searches))


def _read(system: System, selection: Selection, path: Path) -> Pieces | str:
    try:
        return system.represent(load(path, display_name(path), selection).voice.pieces(PIECE_S))
    except AudioError as error:
        return str(error)
