"""Searching recordings for known speakers. A hit is a lead, and no LR."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.channels import WHOLE
from forensic_spk.audio.facts import Selection
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations.source_files import File
from forensic_spk.populations.store import hashed_files
from forensic_spk.populations.unusable import Unusable
from forensic_spk.research.gallery import Gallery, require_strangers, threshold
from forensic_spk.research.searched import Heard, hear, read_labelled
from forensic_spk.sources.folders import display_name, expand
from forensic_spk.storage.cache import Cache
from forensic_spk.training.train import open_or_train

NOTICE = "A search hit is a lead, and no likelihood ratio. Test it with fspk compare."
FILES_AT_ONCE = 256


@dataclass(frozen=True)
class Candidate:
    speaker: str
    score: float
    channel: int
    start_s: float
    """Where the voice that is most like this speaker's is first heard."""


@dataclass(frozen=True)
class Search:
    name: str
    path: str
    candidates: tuple[Candidate, ...] = ()
    best: str | None = None
    """None for "none of these", or where the file was refused."""
    error: str = ""


@dataclass(frozen=True)
class Hit:
    name: str
    path: str
    score: float
    channel: int
    start_s: float


@dataclass(frozen=True)
class Ranking:
    """The recordings that have this speaker among their candidates, the likeliest first."""

    speaker: str
    recordings: tuple[Hit, ...]


@dataclass(frozen=True)
class Identification:
    system: str
    speakers: int
    standardised: bool
    """Whether scores count deviations above a recording's runners-up. If not, they are raw."""
    threshold: float | None
    recordings: tuple[Search, ...]
    """In the order given."""
    rankings: tuple[Ranking, ...]
    unusable: tuple[Unusable, ...]
    """Of the gallery and the strangers."""
    notice: str = NOTICE


def identify(
    paths: Sequence[str | Path],
    gallery: str | Path,
    system: str = "",
    *,
    top: int = 5,
    open_set: bool = False,
    strangers: str | Path | None = None,
    selection: Selection = WHOLE,
    train_data: str | Path | None = None,
    cache: str | Path | None = None,
    skip_unusable: bool = False,
) -> Identification:
    """Rank the speakers of the SOURCE `gallery` for each recording, and the recordings for each.

    The SOURCE `strangers` sets the threshold of an open-set search. The gallery's vectors are kept
    in the folder `cache`, or else nowhere. A bad recording stops no other.
    """
    found, listed = expand(paths), hashed_files(gallery)
    others = hashed_files(strangers) if strangers else []
    if open_set or others:
        require_strangers(len({f.listed.speaker for f in others or listed if isinstance(f, File)}))
    trained = open_or_train(system, data=train_data, skip_unusable=skip_unusable)
    store = Cache(Path(cache).absolute()) if cache else None
    with one_blas_thread():
        read = read_labelled(trained, listed, store, skip_unusable)
        known = Gallery(trained, read.speakers, read.parts, open_set and not others)
        least, unusable = None, read.unusable
        if others:
            outside = read_labelled(trained, others, store, skip_unusable)
            least = threshold(known.scores(outside.parts).max(axis=1))
            unusable += outside.unusable
        elif open_set:
            least = threshold(known.own_strangers())
        searches = tuple(_search(known, found, selection, top, least))
    return Identification(
        trained.spec.name,
        len(known.speakers),
        known.standardised,
        least,
        searches,
        _rankings(searches),
        unusable,
    )


def _search(
    known: Gallery, paths: list[Path], selection: Selection, top: int, least: float | None
) -> Iterator[Search]:
    listen = partial(hear, known.system, selection)
    for start in range(0, len(paths), FILES_AT_ONCE):
        own = paths[start : start + FILES_AT_ONCE]
        results = pmap(listen, [path.absolute() for path in own], "Searching")
        batch = list(zip(own, results, strict=True))
        voices = [voice for _, heard in batch if isinstance(heard, list) for voice in heard]
        parts = range(len(known.system.parts))
        rows = iter(known.scores([[p for v in voices for p in v.pieces[n]] for n in parts]))
        for path, heard in batch:
            names = display_name(path), str(path.with_name(display_name(path)))
            if isinstance(heard, Unusable):
                yield Search(*names, error=heard.reason)
                continue
            scores = np.array([np.mean([next(rows) for _ in v.pieces[0]], axis=0) for v in heard])
            ranked = _candidates(known.speakers, heard, scores, top)
            passes = least is None or ranked[0].score > least
            yield Search(*names, ranked, ranked[0].speaker if passes else None)


def _candidates(
    speakers: list[str], heard: list[Heard], scores: Array, top: int
) -> tuple[Candidate, ...]:
    """From (voices, speakers) scores. A speaker's score is that of the voice most like theirs."""
    best, voices = scores.max(axis=0), scores.argmax(axis=0)
    return tuple(
        Candidate(speakers[i], round(float(best[i]), 3), voice.channel, voice.start_s)
        for i in np.argsort(-best)[:top]
        for voice in [heard[voices[i]]]
    )


def _rankings(searches: Sequence[Search]) -> tuple[Ranking, ...]:
    pairs = [(search, candidate) for search in searches for candidate in search.candidates]
    hits: dict[str, list[Hit]] = {}
    for search, one in sorted(pairs, key=lambda pair: -pair[1].score):
        hit = Hit(search.name, search.path, one.score, one.channel, one.start_s)
        hits.setdefault(one.speaker, []).append(hit)
    return tuple(Ranking(speaker, tuple(own)) for speaker, own in hits.items())
