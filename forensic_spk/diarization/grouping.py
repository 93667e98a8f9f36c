"""Grouping windows of speech by voice.

A group is split in two for as long as its parts differ more than one voice does from itself.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from forensic_spk.api import Array
from forensic_spk.diarization.segmentation import Shares

LEAST_WINDOWS = 3
MOST_SPEAKERS = 20
MOST_SIZE, MOST_RETURNS = 5.0, 4
"""More speech or more turns prove no more: over an hour, one voice drifts and comes back too."""
RETURN_POWER = 0.4
HEARD = 0.14
"""What the segmentation network's word adds to a contrast, or takes from it."""
TRIAL_SHARE = 0.7
"""Parts that hold several voices each blur, so a weak split is tried, and undone if it stays so."""
SWITCH_COST = 1.5
LEAST_SIGNAL = 0.1


@dataclass(frozen=True)
class Windows:
    vectors: Array
    """(windows, d), of length 1 and in order of time."""
    shares: Shares | None = None
    originals: Array | None = None
    """For each window, the one whose label it takes. Only those are grouped."""

    def heard_apart(self, first: Array, second: Array) -> float:
        return self.shares.apart(first, second) if self.shares else 0.0


@dataclass(frozen=True)
class Split:
    contrast: float
    parts: tuple[Array, ...]


def size_of(first: Array, second: Array) -> float:
    """The number of windows whose mean is as noisy as the difference of these two means."""
    return len(first) * len(second) / (len(first) + len(second))


def return_weight(first: Array, second: Array) -> float:
    """1 for a single change, which may be a speaker who has moved; more as the voices return."""
    returns = sum(int((np.diff(group) > 1).sum()) for group in (first, second))
    return float(min(returns + 1, MOST_RETURNS) ** RETURN_POWER)


def distance(first: Array, second: Array) -> float:
    """Squared, between two groups' true means: the windows' own noise is taken out.

    The more of a unit vector is noise, the closer all voices lie, and half of that is made good.
    """
    if not (spare := len(first) + len(second) - 2):
        return 0.0
    groups = (first, second)
    means = [group.mean(axis=0) for group in groups]
    noise = sum(float(((g - m) ** 2).sum()) for g, m in zip(groups, means, strict=True)) / spare
    apart = float(((means[0] - means[1]) ** 2).sum()) - noise / size_of(first, second)
    return apart / math.sqrt(max(1 - noise, LEAST_SIGNAL))


def contrast(windows: Windows, first: Array, second: Array) -> float:
    """How surely two groups of windows are two voices: their distance, by what it rests on."""
    weight = math.sqrt(min(size_of(first, second), MOST_SIZE)) * return_weight(first, second)
    apart = distance(windows.vectors[first], windows.vectors[second])
    return float(apart * weight + HEARD * windows.heard_apart(first, second))


def best_split(windows: Windows, group: Array) -> Split:
    """A part under LEAST_WINDOWS needs the segmentation network's word."""
    best, most = Split(-math.inf, (group,)), -math.inf
    for side in _candidates(windows, group):
        first, second = group[side], group[~side]
        is_enough = min(len(first), len(second)) >= LEAST_WINDOWS
        if is_enough or windows.heard_apart(first, second) > 0.2:
            apart = distance(windows.vectors[first], windows.vectors[second])
            if (explained := apart * size_of(first, second)) > most:
                best, most = Split(contrast(windows, first, second), (first, second)), explained
    return best


def group_by_voice(windows: Windows, threshold: float, speakers: int | None = None) -> Array:
    """A number for each window. `speakers` is met as far as there are windows for it."""
    labels = np.zeros(len(windows.vectors), int)
    originals = np.arange(len(labels)) if windows.originals is None else windows.originals
    options = [best_split(windows, everything := np.unique(originals))]
    groups = [everything]
    while len(groups) < MOST_SPEAKERS:
        index = max(range(len(groups)), key=lambda i: options[i].contrast)
        if options[index].contrast < TRIAL_SHARE * threshold:
            break
        groups[index : index + 1] = parts = options[index].parts
        options[index : index + 1] = [best_split(windows, part) for part in parts]
    while len(groups) > (speakers or 1):
        pairs = combinations(range(len(groups)), 2)
        value, i, j = min((contrast(windows, groups[i], groups[j]), i, j) for i, j in pairs)
        if speakers is None and value >= threshold:
            break
        groups[i] = np.union1d(groups[i], groups.pop(j))
    while len(groups) < min(speakers or 1, len(everything)):
        options = [_forced_split(windows, group) for group in groups]
        index = max(range(len(groups)), key=lambda i: options[i].contrast)
        groups[index : index + 1] = options[index].parts
    for number, group in enumerate(groups):
        labels[np.isin(originals, group)] = number
    return labels


def _forced_split(windows: Windows, group: Array) -> Split:
    """A speaker who was not found probably says little, so small parts and lone turns may win."""
    best = Split(-math.inf, (group,))
    for side in _candidates(windows, group):
        first, second = group[side], group[~side]
        value = distance(windows.vectors[first], windows.vectors[second])
        value *= math.sqrt(min(size_of(first, second), MOST_SIZE))
        if (value := value + HEARD * windows.heard_apart(first, second)) > best.contrast:
            best = Split(value, (first, second))
    return best


def _candidates(windows: Windows, group: Array) -> Iterator[Array]:
    """Masks over `group`: first guesses at a second voice, and each as it is refined."""
    if len(group) < 2:
        return
    own = windows.vectors[group]
    centred = own - own.mean(axis=0)
    # What neighbouring windows share is the speaker rather than the words.
    smooth = (centred[:-1] + centred[1:])[:: len(group) // 300 + 1]
    along = centred @ (np.linalg.eigh(smooth @ smooth.T)[1][:, -3:].T @ smooth).T
    guesses = [*(along.T > 0), *(along[:, -1] + k * along[:, -2:][:, 0] > 0 for k in (1, -1))]
    # A voice that says little leaves no axis of its own, but is among the oddest windows.
    for odd in np.argsort(-np.einsum("ij,ij->i", centred, centred))[:4]:
        guesses.append(np.arange(len(group)) == odd)
        guesses.append(centred @ centred[odd] > 0.2 * centred[odd] @ centred[odd])
        if windows.shares:
            guesses.append(windows.shares.with_window(group[odd])[group])
    seen = set()
    for side in guesses:
        for _ in range(4):
            if side.all() or not side.any() or (key := (side ^ side[0]).tobytes()) in seen:
                break
            seen.add(key)
            yield side
            if 2 <= side.sum() <= len(side) - 2:
                side = viterbi(affinities_of(own, side.astype(int)), SWITCH_COST) == 1


def affinities_of(vectors: Array, labels: Array) -> Array:
    """(windows, speakers) rough log-likelihoods. No window is compared with itself."""
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    sums, counts = members.T @ vectors, members.sum(axis=0)
    dots = vectors @ sums.T - members
    sizes = (sums * sums).sum(axis=1) - 2 * members * dots - members
    others = np.maximum(counts - members, 1)
    # Half the squared length of a group's mean, less what noise alone would give it.
    closeness = dots / others - (sizes - others) / (2 * others * np.maximum(others - 1, 1))
    closeness -= closeness.mean(axis=1, keepdims=True)
    own = closeness[np.arange(len(labels)), labels]
    affinities: Array = closeness * np.clip(own.mean() / (own.var() + 1e-9), 1, 200)
    return affinities


def viterbi(scores: Array, switch_cost: float) -> Array:
    """The labels with the highest total of (steps, labels) scores, less a cost for each change."""
    totals = [0.0] * scores.shape[1]
    history = []
    for row in scores.tolist():
        floor = max(totals) - switch_cost
        history.append(totals)
        totals = [
            (total if total > floor else floor) + s for total, s in zip(totals, row, strict=True)
        ]
    label, labels = totals.index(max(totals)), []
    for totals in reversed(history):
        labels.append(label)
        if totals[label] <= max(totals) - switch_cost:
            label = totals.index(max(totals))
    return np.array(labels[::-1])
