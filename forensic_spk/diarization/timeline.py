"""Cutting speech into windows, and turning its labels into stretches on the recording's clock."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.recording import Voice
from forensic_spk.diarization.segmentation import (
    CLASSES,
    FIRST_EDGE_S,
    FRAME_S,
    Segmentation,
    Shares,
    stretches,
)
from forensic_spk.diarization.windows import even_edges, windows_at

BRIDGED_S = 1.0
"""A pause this short stays inside a turn."""
INTERRUPTED_S = 0.4
"""The same, where somebody else speaks in the pause."""
MARGIN_S, SOFT_FRAMES = 0.15, 3
"""What a turn takes of the pause beside it, without the network and with it."""
SPEECH, OVERLAP = 0.4, 0.28
"""Under a half: to miss a second voice is worse than to propose one."""
LEAST_WINDOW_S, LEAST_TURN_S = 0.4, 0.1
NEAR_S = 0.5
"""How far from detected speech the network may find more."""


@dataclass(frozen=True)
class Detected:
    """With no network: all the detected speech, and one speaker at a time."""

    alone: Voice

    def edges_s(self) -> Array:
        return even_edges(0, self.alone.net_speech_s)

    def shares(self, edges_s: Array) -> None:
        return None

    def stretches(self, steps: Array, speakers: int | None) -> list[Array]:
        voice = self.alone
        changes = np.flatnonzero(np.diff(steps)) + 1
        edges_s = np.r_[0, changes, len(steps)] * voice.net_speech_s / len(steps)
        # A speaker nearly always changes in a pause, so a change moves to one that is close.
        pauses_s = np.cumsum(voice.spans[:, 1] - voice.spans[:, 0])
        for index, edge_s in enumerate(edges_s[1:-1], 1):
            nearest_s = pauses_s[np.abs(pauses_s - edge_s).argmin()]
            edges_s[index] = nearest_s if abs(nearest_s - edge_s) < 0.25 else edge_s
        runs = [
            spans.merged(spans.portion(voice.spans, *run), BRIDGED_S) for run in pairwise(edges_s)
        ]
        times, labels = np.vstack(runs), np.repeat(steps[np.r_[0, changes]], list(map(len, runs)))
        middles = (times[:-1, 1] + times[1:, 0]) / 2
        starts = np.maximum(times[:, 0] - MARGIN_S, np.r_[0, middles])
        ends = np.minimum(times[:, 1] + MARGIN_S, np.r_[middles, voice.signal.duration_s])
        return [
            np.column_stack([starts, ends])[labels == label] for label in range(steps.max() + 1)
        ]


@dataclass(frozen=True)
class Heard:
    """With the segmentation network: voices are learned from what each says alone."""

    voice: Voice
    segmentation: Segmentation

    @cached_property
    def frames(self) -> Array:
        """The frames of speech in which one person speaks alone."""
        alone = np.flatnonzero(self.segmentation.counts[:, 1] > 0.5)
        inside: Array = alone[spans.contains(self.voice.spans, _centres_s(alone))]
        return inside

    @property
    def alone(self) -> Voice:
        mask = np.zeros(len(self.segmentation.counts), bool)
        mask[self.frames] = True
        return Voice(self.voice.signal, stretches(mask))

    def edges_s(self) -> Array:
        """Windows of the speech of `alone`, which end where the network hears another voice."""
        changed = np.diff(self.frames) * FRAME_S > 2 * BRIDGED_S
        trust = np.zeros(len(changed))
        for chunk in self.segmentation.chunks:
            first, end = np.searchsorted(self.frames, [chunk.frames.start, chunk.frames.stop])
            own = self.frames[first:end] - chunk.frames.start
            weights = np.minimum(chunk.weights[own[:-1], 0], chunk.weights[own[1:], 0])
            better = np.flatnonzero(weights > trust[first:][: len(weights)])
            differs = np.diff(chunk.classes[own, 1:4].argmax(axis=1)) != 0
            changed[first + better], trust[first + better] = differs[better], weights[better]
        cuts_s, end_s = [0.0], len(self.frames) * FRAME_S
        for cut_s in (np.flatnonzero(changed) + 1) * FRAME_S:
            if cuts_s[-1] + LEAST_WINDOW_S <= cut_s <= end_s - LEAST_WINDOW_S:
                cuts_s.append(cut_s)
        return np.concatenate([[0], *(even_edges(*run)[1:] for run in pairwise([*cuts_s, end_s]))])

    def shares(self, edges_s: Array) -> Shares:
        return Shares.of(self.segmentation, self._spread(windows_at(edges_s, len(self.frames))))

    def stretches(self, steps: Array, speakers: int | None) -> list[Array]:
        """Unless `speakers` is given, the last is a voice that is heard only in overlap."""
        counts, label_of = self.segmentation.counts, self._spread(steps)
        scores = self._activity(label_of, speakers or steps.max() + 2)
        wanted = (counts[:, 1:].sum(axis=1) > SPEECH) * (1 + self.segmentation.overlap(OVERLAP))
        # The network misses many changes between like voices, so a frame's own label comes first.
        every, run = np.arange(len(counts)), np.cumsum(wanted != 1)
        nearest = self.frames[np.searchsorted((self.frames[:-1] + self.frames[1:]) / 2, every)]
        is_near = (run[nearest] == run) & (np.abs(nearest - every) * FRAME_S < NEAR_S)
        scores[every, label_of[nearest]] += np.where(is_near, 2, 0.01)
        speaks = np.argsort(np.argsort(-scores, axis=1), axis=1) < wanted[:, None]
        limits = spans.merged(self.voice.spans + np.array([-NEAR_S, NEAR_S]), BRIDGED_S)
        limits = np.clip(limits, 0, self.voice.signal.duration_s)
        found = [spans.intersection(_bridged(own, wanted > 0), limits) for own in speaks.T]
        return [own[own[:, 1] - own[:, 0] > LEAST_TURN_S] for own in found]

    def _spread(self, labels: Array) -> Array:
        """For every frame, the label that `labels` gives its place in `alone`, or -1."""
        found = np.full(len(self.segmentation.counts), -1)
        found[self.frames] = labels[windows_at(np.arange(len(labels) + 1), len(self.frames))]
        return found

    def _activity(self, label_of: Array, speakers: int) -> Array:
        """(frames, speakers): how surely each speaks, with each chunk's voices matched to them."""
        known = np.eye(speakers + 1, speakers, dtype=np.float32)[label_of]
        usual = known.sum(axis=0) / len(self.frames)
        total, weights = np.zeros_like(known), np.full((len(known), 1), 1e-9, np.float32)
        for chunk in self.segmentation.chunks:
            voices = chunk.classes @ CLASSES
            fit = voices.T @ known[chunk.frames] + 0.1 * voices.sum(axis=0)[:, None] * usual
            for own, speaker in _matched(fit):
                total[chunk.frames, speaker] += chunk.weights[:, 0] * voices[:, own]
            weights[chunk.frames] += chunk.weights
        activity: Array = total / weights
        return activity


def _bridged(own: Array, anyone: Array) -> Array:
    """The stretches of one speaker's frames, with their short pauses and their soft ends."""
    own = own | (np.convolve(own, np.ones(2 * SOFT_FRAMES + 1), "same") > 0) & ~anyone
    for start, end in spans.runs(own).ravel()[1:-1].reshape(-1, 2):
        limit_s = INTERRUPTED_S if anyone[start:end].any() else BRIDGED_S
        own[start:end] = (end - start) * FRAME_S < limit_s
    return stretches(own)


def _centres_s(frames: Array) -> Array:
    centres_s: Array = (frames + 0.5) * FRAME_S + FIRST_EDGE_S
    return centres_s


def _matched(fit: Array) -> list[tuple[int, int]]:
    """The pairs of row and column, none used twice, with the highest total.

    With three rows, trying each is far quicker than importing SciPy's solver.
    """
    padded = np.pad(fit, ((0, 0), (0, max(len(fit) - fit.shape[1], 0))))
    likely = np.unique(np.argsort(-padded, axis=1)[:, : len(fit)]).tolist()
    table = padded.tolist()
    best = max(
        permutations(likely, len(fit)), key=lambda own: sum(map(list.__getitem__, table, own))
    )
    return [(row, column) for row, column in enumerate(best) if column < fit.shape[1]]
