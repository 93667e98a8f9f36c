"""Known speakers to rank, and the score below which a recording is of none of them."""

from collections.abc import Sequence

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import SourceError
from forensic_spk.systems.scoring import enrol, fused_scores
from forensic_spk.systems.system import System

Parts = Sequence[Sequence[Array]]
"""For each part of the system, a representation of each recording."""
PROBES = 200
LEAST_TO_STANDARDISE = 20
"""With fewer speakers, raw scores rank recordings better: the runners-up vary too much."""
LEAST_AS_STRANGERS = 10
STRANGERS_PASSED = 0.05


class Gallery:
    """Speakers, each enrolled from all their recordings.

    With `own_strangers`, its speakers also stand for strangers. Their recordings may be unlike
    those that are searched, so only a standardised threshold carries over.
    """

    def __init__(
        self,
        system: System,
        speakers: Sequence[str],
        recordings: Parts,
        own_strangers: bool = False,
    ) -> None:
        groups: dict[str, list[int]] = {}
        for index, speaker in enumerate(speakers):
            groups.setdefault(speaker, []).append(index)
        self.system, self.speakers = system, list(groups)
        self.standardised = own_strangers or len(groups) >= LEAST_TO_STANDARDISE
        self._models = [
            enrol(part.modeler, [[own[index] for index in group] for group in groups.values()])
            for part, own in zip(system.parts, recordings, strict=True)
        ]
        chosen = range(0, len(speakers), len(speakers) // PROBES + 1)
        numbers = {speaker: number for number, speaker in enumerate(groups)}
        self._probes = [[own[index] for index in chosen] for own in recordings]
        self._own = np.array([numbers[speakers[index]] for index in chosen])

    def scores(self, tests: Parts) -> Array:
        """(tests, speakers)."""
        return self._scaled(fused_scores(self.system, self._models, tests, "Scoring"))

    def own_strangers(self) -> Array:
        """The best score of some of its recordings against everyone but their own speaker."""
        raw = fused_scores(self.system, self._models, self._probes, "Scoring")
        others = np.arange(len(self.speakers)) != self._own[:, None]
        best: Array = self._scaled(raw[others].reshape(len(raw), -1)).max(axis=1)
        return best

    def _scaled(self, raw: Array) -> Array:
        """Each row in deviations above its runners-up, who are mostly of the test's own sex."""
        if not self.standardised:
            return raw
        rivals = np.sort(raw, axis=1)[:, -max(raw.shape[1] // 2, 6) : -1]
        standard: Array = (raw - rivals.mean(axis=1, keepdims=True)) / (
            rivals.std(axis=1, keepdims=True) + 1e-9
        )
        return standard


def require_strangers(count: int) -> None:
    if count < LEAST_AS_STRANGERS:
        raise SourceError(
            f"To answer 'none of these', fspk must hear {LEAST_AS_STRANGERS} other speakers or "
            f"more, and has {count}. Give --strangers SOURCE, recorded like the searched files, "
            "or leave out --open-set and read the ranking."
        )


def threshold(best_of_strangers: Array) -> float:
    """The score that about one stranger in twenty reaches."""
    return float(np.quantile(best_of_strangers, 1 - STRANGERS_PASSED, method="higher"))
