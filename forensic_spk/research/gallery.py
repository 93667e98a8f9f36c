"""Known speakers to rank, and the score below which a recording is of none of them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from forensic_spk.api import Array
from forensic_spk.comparison.specimens import Pieces
from forensic_spk.errors import SourceError
from forensic_spk.parallel import pmap
from forensic_spk.systems.system import Part, System

PROBES = 200
BLOCK = 4096
"""Speakers scored at once."""
LEAST_FOR_STATISTICS = 10
STRANGERS_PASSED = 0.05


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
            _enrol(part, [[own[index] for index in group] for group in groups.values()])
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
        modeler, models = self.system.parts[part].modeler, self._models[part]
        step = 256 if self.system.parts[part].gives_vectors else 32
        scores = np.empty((len(tests), len(models)))

        def fill(corner: tuple[int, int]) -> None:
            rows, columns = slice(corner[0], corner[0] + step), slice(corner[1], corner[1] + BLOCK)
            scores[rows, columns] = modeler.score(models[columns], tests[rows]).T

        corners = product(range(0, len(tests), step), range(0, len(models), BLOCK))
        list(pmap(fill, list(corners), "Scoring", local=True))
        return scores


def _enrol(part: Part, speakers: list[list[Array]]) -> list[Array]:
    # Averaging vectors takes less time than handing them to a thread.
    if part.gives_vectors:
        return list(map(part.modeler.enrol, speakers))
    return list(pmap(part.modeler.enrol, speakers, "Enrolling", local=True))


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
