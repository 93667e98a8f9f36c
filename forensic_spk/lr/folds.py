"""The one fold loop: LRs for trials whose speakers no fitted stage has seen (rule 4).

Speakers fall into eight folds. A trial joins two folds, and its rule is fitted on the other six, on
held-out scores: they part into three pairs, each scored by a back end fitted without it and without
the trial's two folds. Pairing fold k with k ^ i ^ j makes all 28 pairs of folds share 14 such back
ends. The trial itself is scored by a back end that is fitted on all six.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.parallel import pmap

FOLDS = 8
TOO_FEW = "There are too few speakers with two sessions to validate on."
MOST_DIFFERENT = 200_000
"""Beyond this many different-speaker trials, a seeded sample of them is used."""

RuleT = TypeVar("RuleT", bound=Callable[[Array], Array])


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
    def joined(cls, several: Sequence["Trials"]) -> "Trials":
        columns = zip(*((t.rows, t.columns, t.first, t.second) for t in several), strict=True)
        return cls(*map(np.concatenate, columns))

    @classmethod
    def among(cls, speakers: tuple[Array, Array], allowed: Array) -> "Trials":
        rows, columns = np.nonzero(allowed)
        different = np.flatnonzero(speakers[0][rows] != speakers[1][columns])
        if len(different) > MOST_DIFFERENT:
            dropped = np.random.default_rng(0).permutation(different)[MOST_DIFFERENT:]
            rows, columns = np.delete(rows, dropped), np.delete(columns, dropped)
        return cls(rows, columns, speakers[0][rows], speakers[1][columns])


def assign_folds(trials: Trials, female: Array) -> Array:
    """Each speaker's fold, or -1 for one in no trial, who is never held out.

    Sexes, and speakers with same-speaker trials, are spread evenly.
    """
    tried = np.union1d(trials.first, trials.second)
    repeats = np.isin(tried, trials.first[trials.same])
    folds = np.full(len(female), -1)
    folds[tried[np.lexsort((female[tried], repeats))]] = np.arange(len(tried)) % FOLDS
    return folds


def cross_validate(
    trials: Trials,
    folds: Array,
    score: Callable[[Array, Array], Array],
    fit: Callable[[Array, Array, RuleT | None], RuleT],
    *,
    quick: bool = False,
) -> tuple[Array, Array, RuleT]:
    """Held-out (trials, features) and (trials,) log10 LRs, and the rule fitted on all of them.

    `score(held, wanted)` gives the features of the trials numbered in `wanted`, from stages that
    are fitted without the speakers marked in `held`. `fit(features, same, start)` gives a rule.
    If `quick`, the 14 shared back ends score the trials too: a third of the work, and a Cllr
    that is a little higher.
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
        wanted = np.flatnonzero(np.isin(first, group) & np.isin(second, group))
        return wanted, score(np.isin(folds, group), wanted)

    inner = dict(zip(groups, pmap(inner_scores, groups, local=True), strict=True))

    def outer_scores(pair: tuple[int, int]) -> tuple[Array, Array]:
        wanted = np.flatnonzero(pair_of == pair[0] * FOLDS + pair[1])
        if not quick:
            return wanted, score(np.isin(folds, pair), wanted)
        numbers, features = next(inner[group] for group in groups if set(pair) <= set(group))
        return wanted, features[np.searchsorted(numbers, wanted)]

    outer = list(pmap(outer_scores, pairs, local=True))
    wanted, features = map(np.concatenate, zip(*outer, strict=True))
    features = features[np.argsort(wanted)]
    rule, log10_lrs = fit(features, same, None), np.zeros(len(same))
    for pair, (wanted, own) in zip(pairs, outer, strict=True):
        others = [inner[group] for group in groups if set(pair) <= set(group)]
        numbers, training = map(np.concatenate, zip(*others, strict=True))
        apart = ~np.isin(first[numbers], pair) & ~np.isin(second[numbers], pair)
        labels = same[numbers[apart]]
        if labels.all() or not labels.any():
            raise SourceError(TOO_FEW)
        log10_lrs[wanted] = fit(training[apart], labels, rule)(own)
    return features, log10_lrs, rule
