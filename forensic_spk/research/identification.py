"""Ranking a gallery of known speakers for a recording. A hit is a lead, and no LR."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from forensic_spk.api import Arrays
from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Selection
from forensic_spk.comparison.specimens import Pieces
from forensic_spk.errors import AudioError
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations.cuts import Cut, represent
from forensic_spk.populations.store import hashed_files
from forensic_spk.research.gallery import Gallery
from forensic_spk.sources.folders import display_name, expand
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System
from forensic_spk.training.train import open_or_train

NOTICE = "A search hit is a lead, and no likelihood ratio. Test it with fspk compare."
PIECE_S = 45.0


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
    found, trained = expand(paths), open_or_train(system, data=train_data)
    speakers, recordings = _read_gallery(trained, gallery)
    searches = []
    with one_blas_thread():
        known = Gallery(trained, speakers, recordings)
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


def _read_gallery(system: System, source: str | Path) -> tuple[list[str], Pieces]:
    """Each recording's speaker and representations. Vectors are also cached as one matrix."""
    cuts = [Cut(file) for file in hashed_files(source)]
    read = partial(represent, system, cuts, "Reading the gallery")

    def stacked() -> tuple[list[int], Arrays]:
        kept, parts = read()
        return kept, {str(number): np.array(own) for number, own in enumerate(parts)}

    if all(part.gives_vectors for part in system.parts):
        key = files.digest("gallery", [cut.key(system) for cut in cuts])
        kept, stored = Cache.shared().fetch(key, list[int], stacked)
        parts = [list(matrix) for matrix in stored.values()]
    else:
        kept, parts = read()
    return [cuts[index].file.listed.speaker for index in kept], parts


def _read(system: System, selection: Selection, path: Path) -> Pieces | str:
    try:
        return system.represent(load(path, display_name(path), selection).voice.pieces(PIECE_S))
    except AudioError as error:
        return str(error)
