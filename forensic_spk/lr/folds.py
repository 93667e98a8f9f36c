"""The one fold loop: LRs for trials whose speakers no fitted stage has seen (rule 4).

Speakers fall into eight folds. A trial joins two folds, so it is scored by a back end fitted on the
other six. Its calibration is trained on those six alone, again on held-out scores: they part into
three pairs, each scored by a back end fitted on the remaining four. Pairing fold k with k ^ i ^ j
makes all 28 outer pairs share 14 such inner fits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.lr import calibration
from forensic_spk.parallel import pmap

FOLDS = 8
TOO_FEW = "There are too few speakers with two sessions to validate on."
MOST_DIFFERENT = 200_000
"""Beyond this many different-speaker trials, a seeded sample of them is used."""


@dataclass(frozen=True)
class Trials:
    """Which questioned item meets which known item, and the speaker numbers of both."""

    rows: Array
    columns: Array
    first: Array
    second: Array

    @property
    def same(self) -> Array:
        same: Array = self.first == self.second
        return same

    @classmethod
    def among(cls, speakers: tuple[Array, Array], allowed: Array) -> "Trials":
        rows, columns = np.nonzero(allowed)
        different = np.flatnonzero(speakers[0][rows] != speakers[1][columns])
        if len(different) > MOST_DIFFERENT:
            dropped = np.random.default_rng(0).permutation(different)[MOST_DIFFERENT:]
            rows, columns = np.delete(rows, dropped), np.delete(columns, dropped)
        return cls(rows, columns, speakers[0][rows], speakers[1][columns])


def assign_folds(trials: Trials, female: Array) -> Array:
    """Each speaker's fold. Sexes, and speakers with same-speaker trials, are spread evenly."""
    repeats = np.isin(np.arange(len(female)), trials.first[trials.same])
    folds = np.empty(len(female), int)
    folds[np.lexsort((female, repeats))] = np.arange(len(female)) % FOLDS
    return folds


def cross_validate(
    trials: Trials, folds: Array, score: Callable[[Array, Array], Array]
) -> tuple[Array, Array]:
    """Held-out (trials, parts) scores and (trials,) log10 LRs.

    `score(held, wanted)` gives the scores of the trials numbered in `wanted`, from stages that are
    fitted without the speakers marked in `held`.
    """
    if len(np.unique(folds[trials.first[trials.same]])) < FOLDS or trials.same.all():
        raise SourceError(TOO_FEW)
    first, second, same = folds[trials.first], folds[trials.second], trials.same
    pairs = list(combinations(range(FOLDS), 2))
    groups = sorted(
        {
            tuple(sorted((i, j, k, i ^ j ^ k)))
            for i, j in pairs
            for k in range(FOLDS)
            if k not in (i, j)
        }
    )
    # A trial within one fold goes with that fold's neighbour.
    partner = np.where(first == second, first ^ 1, second)
    pair_of = np.minimum(first, partner) * FOLDS + np.maximum(first, partner)

    def inner_scores(group: tuple[int, ...]) -> tuple[Array, Array]:
        inside = np.isin(np.arange(FOLDS), group)
        wanted = np.flatnonzero(inside[first] & inside[second])
        return wanted, score(inside[folds], wanted)

    inner = dict(zip(groups, pmap(inner_scores, groups, local=True), strict=True))

    def outer(pair: tuple[int, int]) -> tuple[Array, Array, Array]:
        inside = np.isin(np.arange(FOLDS), pair)
        wanted = np.flatnonzero(pair_of == pair[0] * FOLDS + pair[1])
        scores = score(inside[folds], wanted)
        others = [inner[group] for group in groups if set(pair) <= set(group)]
        numbers, training = (np.concatenate(column) for column in zip(*others, strict=True))
        apart = ~inside[first[numbers]] & ~inside[second[numbers]]
        labels = same[numbers[apart]]
        if labels.all() or not labels.any():
            raise SourceError(TOO_FEW)
        return wanted, scores, calibration.fit(training[apart], labels)(scores)

    results = list(pmap(outer, pairs, "Validating", local=True))
    wanted, scores, log10_lrs = (np.concatenate(column) for column in zip(*results, strict=True))
    order = np.argsort(wanted)
    return scores[order], log10_lrs[order]
