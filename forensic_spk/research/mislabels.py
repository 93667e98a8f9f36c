"""Labels that the voices contradict: one person under two names, or two people under one.

The population is its own cohort and its own yardstick, so that no threshold belongs to a system,
a language or a channel.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from forensic_spk.api import Array
from forensic_spk.systems.scoring import enrol, fused_scores
from forensic_spk.systems.system import System

LEAST_SPEAKERS = 8
"""With fewer, there is no telling how alike different people are."""
LEAST_STANDING_OUT = 2.5
OF_CHANCE = 0.77
"""A speaker's mean varies less than one recording does. This gives 2.5 for 60 speakers."""
ONE_PERSON = 0.5
TWO_PEOPLE = 0.3
"""Shares of how alike the two least alike groups of a typical speaker's recordings are."""


@dataclass(frozen=True)
class Mislabels:
    one_person: list[tuple[int, int]]
    """Pairs of speaker numbers, the most alike first."""
    two_people: list[tuple[Array, Array]]
    """The recordings of one name, in two groups."""


def find_mislabels(
    system: System, parts: list[list[Array]], speakers: Array, bands: Array
) -> Mislabels:
    """`speakers` numbers each recording's speaker from 0, and `bands` its kind of channel."""
    if (count := speakers.max() + 1) < LEAST_SPEAKERS:
        return Mislabels([], [])
    if min(len(np.unique(speakers[bands == band])) for band in set(bands)) < LEAST_SPEAKERS:
        bands = np.zeros_like(bands)
    likeness = _likeness(system, parts, speakers, bands)
    own = [np.flatnonzero(speakers == speaker) for speaker in range(count)]
    splits = [_split(likeness, rows) for rows in own if len(rows) > 1]
    typical = float(np.median([value for value, _ in splits])) if splits else 0.0

    shares = np.eye(count)[speakers] / np.bincount(speakers)
    return Mislabels(
        _twins(shares.T @ likeness @ shares, ONE_PERSON * typical),
        [groups for value, groups in splits if value < TWO_PEOPLE * typical],
    )


def _twins(likeness: Array, least: float) -> list[tuple[int, int]]:
    """Speakers who are each other's nearest. Those who only share a channel come in crowds."""
    # The more pairs there are, the further the likest stands out by chance.
    by_chance = NormalDist().inv_cdf(1 - 1 / math.comb(len(likeness), 2))
    least = max(least, LEAST_STANDING_OUT, OF_CHANCE * by_chance)
    nearest = np.where(np.eye(len(likeness)), -np.inf, likeness).argmax(axis=1).tolist()
    pairs = [(a, b) for a, b in enumerate(nearest) if a < b and nearest[b] == a]
    return sorted((p for p in pairs if likeness[p] > least), key=lambda pair: -likeness[pair])


def _likeness(system: System, parts: list[list[Array]], speakers: Array, bands: Array) -> Array:
    """(recordings, recordings) deviations above each one's nearer half of the other speakers."""
    parts = [
        _centred(own, bands) if part.gives_vectors else own
        for part, own in zip(system.parts, parts, strict=True)
    ]
    models = [
        enrol(part.modeler, [[one] for one in own])
        for part, own in zip(system.parts, parts, strict=True)
    ]
    scores = fused_scores(system, models, parts, "Comparing speakers")
    for band in set(bands):
        columns = bands == band
        # Quantiles, which a second name of this very person cannot move.
        low, middle, high = np.transpose(
            [
                np.quantile(row[columns & (speakers != speaker)], [0.575, 0.75, 0.925])
                for row, speaker in zip(scores, speakers, strict=True)
            ]
        )
        # In a small population one recording's spread is mostly chance.
        spread = (high - low + np.median(high - low)) / 4 + 1e-9
        scores[:, columns] = (scores[:, columns] - middle[:, None]) / spread[:, None]
    both: Array = (scores + scores.T) / 2
    return both


def _centred(vectors: list[Array], bands: Array) -> list[Array]:
    matrix = np.array(vectors)
    for band in set(bands):
        matrix[bands == band] -= matrix[bands == band].mean(axis=0)
    return list(matrix)


def _split(likeness: Array, rows: Array) -> tuple[float, tuple[Array, Array]]:
    """The two groups of `rows` that average linkage joins last, and their mean likeness."""
    from scipy.cluster.hierarchy import linkage, to_tree

    own = likeness[np.ix_(rows, rows)][np.triu_indices(len(rows), 1)]
    root = to_tree(linkage(own.max() - own, "average"))
    return own.max() - root.dist, (rows[root.left.pre_order()], rows[root.right.pre_order()])
