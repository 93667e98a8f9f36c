"""Grouping a recording's speech by voice, and whether it holds more than one.

Speech is cut into short windows, each with a speaker vector. A group of windows is split in two for
as long as the halves differ more than one voice does from itself.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.recording import Voice
from forensic_spk.errors import FspkError
from forensic_spk.parallel import pmap
from forensic_spk.systems.system import System, extract

REVISION = 1
WINDOW_S = 1.5
CHUNK_WINDOWS = 80
LEAST_WINDOWS = 3
MOST_SPEAKERS = 20
ONE_VOICE = {"embeddings": 0.86, "frames": 0.38}
"""Two groups at least this alike are one speaker, for a neural and for a classic system."""


@dataclass(frozen=True)
class Windows:
    vectors: Array
    """(windows, d), of length 1. The windows divide the net speech evenly."""
    threshold: float


def embed(system: System, voice: Voice) -> Windows:
    """A vector for each window, from the system's first part."""
    part = system.parts[0]
    if not part.gives_vectors:
        raise FspkError(f"{system.spec.name} gives no speaker vectors. Use classic or neural.")
    kind = system.spec.parts[0].extractor.plugin("extractor").descriptor.kind
    count = max(round(voice.net_speech_s / WINDOW_S), 1)
    length_s, rate_hz = voice.net_speech_s / count, part.extractor.rate_hz

    def chunk(numbers: Array) -> list[Array]:
        if kind == "frames":
            # Normalised over many windows, frames keep the long-term spectrum of each voice.
            piece = voice.portion(numbers[0] * length_s, (numbers[-1] + 1) * length_s)
            features = np.array_split(extract(part.extractor, piece.speech(rate_hz)), len(numbers))
        else:
            pieces = (voice.portion(n * length_s, (n + 1) * length_s) for n in numbers)
            features = [extract(part.extractor, piece.speech(rate_hz)) for piece in pieces]
        return part.modeler.represent(features)

    chunks = np.array_split(
        np.arange(count), math.ceil(count / (CHUNK_WINDOWS if kind == "frames" else 10))
    )
    vectors = np.array(
        [v for own in pmap(chunk, chunks, "Following voices", local=True) for v in own]
    )
    return Windows(
        vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12), ONE_VOICE[kind]
    )


def holds_several_voices(system: System, voice: Voice) -> bool:
    if voice.net_speech_s < 2 * LEAST_WINDOWS * WINDOW_S:
        return False
    windows = embed(system, voice)
    return _split(windows.vectors, np.arange(len(windows.vectors)))[0] < windows.threshold


def likeness(first: Array, second: Array) -> float:
    """The cosine between two groups' true means, with the windows' own noise taken out.

    It is near 1 for one speaker however short or noisy the windows are.
    """
    sums = [group.sum(axis=0) for group in (first, second)]
    within = [
        (s @ s - len(g)) / (len(g) * (len(g) - 1))
        for s, g in zip(sums, (first, second), strict=True)
    ]
    if min(within) <= 0:
        return 1.0
    return float(sums[0] @ sums[1] / (len(first) * len(second)) / math.sqrt(within[0] * within[1]))


def _split(vectors: Array, group: Array) -> tuple[float, list[Array]]:
    """The two halves of `group` that are least alike, and their likeness."""
    own = vectors[group]
    best: tuple[float, list[Array]] = (math.inf, [group])
    if len(group) < 2 * LEAST_WINDOWS:
        return best
    centred = own - own.mean(axis=0)
    # What neighbouring windows share is the speaker rather than the words.
    smooth = (centred[:-1] + centred[1:])[:: len(group) // 500 + 1]
    axes = np.linalg.eigh(smooth @ smooth.T)[1][:, -3:].T @ smooth
    for axis in axes:
        labels = (centred @ axis > 0).astype(int)
        for _ in range(4):
            if np.bincount(labels, minlength=2).min() >= 2:
                labels = viterbi(affinities_of(own, labels), 2.0)
        halves = [labels == 0, labels == 1]
        if min(map(np.count_nonzero, halves)) >= LEAST_WINDOWS:
            value = likeness(own[halves[0]], own[halves[1]])
            if value < best[0]:
                best = (value, [group[half] for half in halves])
    return best


def group_by_voice(windows: Windows, speakers: int | None) -> list[Array]:
    vectors = windows.vectors
    options = [_split(vectors, everything := np.arange(len(vectors)))]
    groups = [everything]
    while len(groups) < MOST_SPEAKERS:
        index = min(range(len(groups)), key=lambda i: options[i][0])
        value, halves = options[index]
        if value == math.inf or (value >= windows.threshold and len(groups) >= (speakers or 1)):
            break
        groups[index : index + 1] = halves
        options[index : index + 1] = [_split(vectors, half) for half in halves]
    # An early split may have cut through one speaker.
    while len(groups) > (speakers or 1):
        pairs = combinations(range(len(groups)), 2)
        value, i, j = max(
            (likeness(vectors[groups[i]], vectors[groups[j]]), i, j) for i, j in pairs
        )
        if speakers is None and value < windows.threshold:
            break
        groups[i] = np.union1d(groups[i], groups.pop(j))
    return groups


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
