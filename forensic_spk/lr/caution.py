"""How far a system's LR is believed, as a pair of recordings departs from the population.

Centring on a population rewards two recordings for lying far from it in the same direction. That
is right for a rare voice, and wrong for anything else that both share and the population lacks.
The distance between the two recordings owes nothing to the centre. So the LR is held under a
ceiling: a weighted sum of log LRs from such distances, which comes down as the departure grows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from forensic_spk.api import Array

SHIPPED = Path(__file__).with_name("caution.json")
"""Written by benchmarks/fit_caution.py."""
LOWEST_UNLIKE = -1.0
"""Anger or shouting parts a voice from itself, and no trial shows by how much."""


@dataclass(frozen=True)
class Caution:
    scales: tuple[float, ...]
    """What each of `Norms.excesses` adds to the departure. Recordings fit up to 1."""
    knots: tuple[float, ...]
    """Rising departures, between which the ceiling's weights are interpolated."""
    weights: tuple[tuple[float, ...], ...]
    """At each knot: of each log10 LR from a distance, and then a constant."""
    outside: float
    """Beyond this general excess, the LR is withheld."""
    last_word: bool = False
    """Whether the ceiling may speak against one speaker only as far as the last distance does.

    That is a network's own, which knows a raised voice better than the gauge does.
    """

    def departure(self, excesses: Array) -> Array:
        """(trials,), from (trials, excesses)."""
        departure: Array = np.sqrt(np.maximum(excesses, 0) ** 2 @ np.square(self.scales))
        return departure

    def withholds(self, excesses: Array) -> Array:
        return excesses[:, 0] > self.outside

    def __call__(self, log10_lrs: Sequence[Array], excesses: Array) -> Array:
        """The first of `log10_lrs`, each (..., trials), under its ceiling. Withheld is 0."""
        departure = self.departure(excesses)
        *weights, ceiling = (
            np.interp(departure, self.knots, own) for own in zip(*self.weights, strict=True)
        )
        for weight, own in zip(weights, log10_lrs[1:], strict=True):
            ceiling = ceiling + weight * own
        if self.last_word:
            ceiling = np.maximum(ceiling, np.minimum(log10_lrs[-1], 0))
        given = np.minimum(log10_lrs[0], ceiling)
        given = np.where(departure > 1, np.maximum(given, LOWEST_UNLIKE), given)
        return np.where(self.withholds(excesses), 0.0, given)


@cache
def shipped() -> dict[str, Caution]:
    """For a `network`, which passes over much that misleads any `other` system."""
    return msgspec.json.decode(SHIPPED.read_bytes(), type=dict[str, Caution])
