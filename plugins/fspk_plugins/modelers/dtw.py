"""Dynamic time warping (Sakoe and Chiba 1978). Meaningful only where the words are the same."""

from collections.abc import Sequence

import numpy as np

from forensic_spk.api import Array, Modeler, NoSettings
from fspk_plugins.modelers.vq import squared_distances


class Dtw(Modeler[NoSettings]):
    def enrol(self, recordings: Sequence[Array]) -> Array:
        """Each recording stays a template of its own; the first column numbers them."""
        numbers = np.repeat(np.arange(len(recordings)), [len(one) for one in recordings])
        return np.column_stack([numbers, np.concatenate(recordings)]).astype(np.float32)

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        """Minus the warping distance to the nearest template."""
        templates = [np.split(s[:, 1:], np.flatnonzero(np.diff(s[:, 0])) + 1) for s in speakers]
        return np.array(
            [[-min(distance(one, t) for one in own) for t in tests] for own in templates]
        )


def distance(first: Array, second: Array) -> float:
    """The cheapest path's cost per frame. Diagonal steps count twice, so paths weigh alike."""
    first, second = sorted((first, second), key=len)
    costs = np.sqrt(squared_distances(first, second))
    best = np.cumsum(costs[0], dtype=float) + costs[0, 0]
    for row in costs[1:]:
        entered = best + row
        np.minimum(entered[1:], best[:-1] + 2 * row[1:], out=entered[1:])
        # Steps along the row are a running minimum, once the row's own costs are taken out.
        along = np.cumsum(row, dtype=float)
        best = np.minimum.accumulate(entered - along) + along
    return float(best[-1]) / (len(first) + len(second))
