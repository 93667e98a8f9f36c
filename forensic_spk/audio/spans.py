"""Stretches of time, as sorted, disjoint (k, 2) arrays of start and end."""

from collections.abc import Iterable

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.facts import Range


def total(spans: Array) -> float:
    return float((spans[:, 1] - spans[:, 0]).sum())


def merged(spans: Array | Iterable[Range], gap: float = 0.0) -> Array:
    """Sort, and join what overlaps or lies within `gap`."""
    rows = np.array(spans if isinstance(spans, np.ndarray) else list(spans), float).reshape(-1, 2)
    if not len(rows):
        return rows
    rows = rows[np.argsort(rows[:, 0])]
    ends = np.maximum.accumulate(rows[:, 1])
    breaks = rows[1:, 0] > ends[:-1] + gap
    return np.column_stack([rows[np.r_[True, breaks], 0], ends[np.r_[breaks, True]]])


def runs(mask: Array) -> Array:
    """Start and end indices of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def contains(spans: Array, times: Array) -> Array:
    inside: Array = np.searchsorted(spans.ravel(), times, side="right") % 2 == 1
    return inside


def intersection(first: Array, second: Array) -> Array:
    edges = np.sort(np.concatenate([first.ravel(), second.ravel()]))
    middles = (edges[:-1] + edges[1:]) / 2
    shared = contains(first, middles) & contains(second, middles) & (np.diff(edges) > 1e-6)
    return merged(np.column_stack([edges[:-1], edges[1:]])[shared])


def difference(spans: Array, removed: Array) -> Array:
    if not (len(spans) and len(removed)):
        return spans
    ends = np.r_[spans.ravel(), removed.ravel()]
    return intersection(spans, np.r_[ends.min(), removed.ravel(), ends.max()].reshape(-1, 2))


def portion(spans: Array, start_s: float, end_s: float) -> Array:
    """The part between two times on a clock that runs only inside `spans`."""
    lengths = spans[:, 1] - spans[:, 0]
    before = np.cumsum(lengths) - lengths
    offsets = np.clip(np.array([start_s, end_s]) - before[:, None], 0, lengths[:, None])
    part: Array = (spans[:, :1] + offsets)[offsets[:, 1] - offsets[:, 0] > 1e-6]
    return part
