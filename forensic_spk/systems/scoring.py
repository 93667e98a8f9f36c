"""Scores before any calibration: a matrix for one part, and one for a whole system."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from forensic_spk.api import Array, Modeler, VectorModeler
from forensic_spk.errors import PluginError
from forensic_spk.parallel import pmap
from forensic_spk.systems.system import System

VECTOR_BLOCK = (256, 4096)
"""Tests and models in one task. Fixed, so that rounding never depends on the number of workers."""
FRAME_BLOCK = (32, 64)


def raw_scores(
    modeler: Modeler[Any], models: Sequence[Array], tests: Sequence[Array], label: str = ""
) -> Array:
    """(tests, models) scores of representations against enrolled models."""
    height, width = VECTOR_BLOCK if isinstance(modeler, VectorModeler) else FRAME_BLOCK
    scores = np.empty((len(tests), len(models)))

    def fill(corner: tuple[int, int]) -> None:
        rows, columns = slice(corner[0], corner[0] + height), slice(corner[1], corner[1] + width)
        scores[rows, columns] = modeler.score(models[columns], tests[rows]).T

    corners = product(range(0, len(tests), height), range(0, len(models), width))
    list(pmap(fill, list(corners), label, local=True))
    if not np.isfinite(scores).all():
        raise PluginError(f"{type(modeler).__name__} gave scores that are not finite numbers.")
    return scores


def enrol(modeler: Modeler[Any], speakers: Sequence[Sequence[Array]]) -> list[Array]:
    """A model for each speaker, from the representations of all their recordings."""
    # Averaging vectors takes less time than handing them to a thread.
    if isinstance(modeler, VectorModeler):
        return list(map(modeler.enrol, speakers))
    return list(pmap(modeler.enrol, speakers, "Enrolling", local=True))


def fused_scores(
    system: System,
    models: Sequence[Sequence[Array]],
    tests: Sequence[Sequence[Array]],
    label: str = "",
) -> Array:
    """(tests, models): the mean over the parts, each with its own `models` and `tests`.

    It serves wherever there are no trials from which calibration could learn the parts' weights.
    """
    total: Array = np.zeros((len(tests[0]), len(models[0])))
    for part, own_models, own_tests in zip(system.parts, models, tests, strict=True):
        total += raw_scores(part.modeler, own_models, own_tests, label)
    return total / len(system.parts)
