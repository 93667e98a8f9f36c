"""Who speaks when.

Windows are grouped by voice. The changes of speaker are then placed by the spectrum alone, which
resolves a tenth of a second.
"""

import math
from collections.abc import Sequence

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.recording import Voice
from forensic_spk.diarization.guard import guard_key
from forensic_spk.diarization.voices import (
    MOST_SPEAKERS,
    Windows,
    affinities_of,
    embed,
    group_by_voice,
    viterbi,
)
from forensic_spk.errors import FspkError
from forensic_spk.sources.labels import Turn
from forensic_spk.storage import files
from forensic_spk.systems.system import System

STEPS = 15
"""Steps per window, at which changes of speaker are placed."""
SWITCH_COST = 12.0
BRIDGED_S = 1.5
MARGIN_S = 0.2


def diarize(system: System, voice: Voice, speakers: int | None = None) -> list[Turn]:
    """Turns labelled S1, S2... in order of first speech. `speakers` is estimated if not given."""
    return proposals(system, voice, [speakers])[0]


def proposals(system: System, voice: Voice, counts: Sequence[int | None]) -> list[list[Turn]]:
    """The turns for each number of speakers, from one pass over the audio."""
    if any(count is not None and not 1 <= count <= MOST_SPEAKERS for count in counts):
        raise FspkError(f"The number of speakers must lie between 1 and {MOST_SPEAKERS}.")
    windows = embed(system, voice)
    return [_propose(voice, windows, count) for count in counts]


def proposal_key(system: System) -> str:
    """A hash of all that turns depend on, beside the voice."""
    return files.digest(system.sha256, guard_key())


def _propose(voice: Voice, windows: Windows, speakers: int | None) -> list[Turn]:
    groups = group_by_voice(windows, speakers)
    labels = np.zeros(len(windows.vectors), int)
    for number, group in enumerate(groups):
        labels[group] = number
    steps = np.repeat(labels, STEPS)
    if len(groups) > 1:
        steps = _place_changes(voice, affinities_of(windows.vectors, labels), steps)
    return _turns(voice, steps)


def _place_changes(voice: Voice, affinities: Array, steps: Array) -> Array:
    """Relabel each step by a Gaussian of each speaker's cepstra, guided by the windows."""
    cepstra = _cepstra(voice)
    step_of = np.arange(len(cepstra)) * len(steps) // len(cepstra)
    guide = np.repeat(np.clip(affinities, -4, 4), STEPS, axis=0) / STEPS
    overall = np.cov(cepstra.T) + 1e-3 * np.eye(cepstra.shape[1])
    for _ in range(3):
        scores = np.full(guide.shape, -1e3)
        for speaker in np.unique(steps):
            own = cepstra[steps[step_of] == speaker]
            mean = own.mean(axis=0)
            root = np.linalg.cholesky(
                ((own - mean).T @ (own - mean) + 100 * overall) / (len(own) + 100)
            )
            white = (cepstra - mean) @ np.linalg.inv(root).T.astype(np.float32)
            density = -0.5 * np.einsum("ij,ij->i", white, white) - np.log(np.diag(root)).sum()
            scores[:, speaker] = np.bincount(step_of, density, len(steps))
        # Neighbouring frames repeat each other, so each counts for a fraction.
        steps = viterbi(0.25 * scores + 2 * guide, SWITCH_COST)
    return steps


def _cepstra(voice: Voice) -> Array:
    """Mel cepstra 1 to 20 of all the speech, at the signal's full bandwidth and not normalised."""
    settings = dsp.FrameSettings(rate_hz=voice.signal.rate_hz)
    size = dsp.fft_size(settings.length)
    bins = dsp.mel(np.fft.rfftfreq(size, 1 / settings.rate_hz))
    filters, dct = (
        dsp.triangular_filters(bins, bins[2], bins[-4], 32),
        dsp.dct_matrix(32, 21)[:, 1:],
    )
    blocks = []
    for start_s in np.arange(0, voice.net_speech_s - 0.01, 60):
        piece = voice.portion(start_s, start_s + 60)
        speech = piece.speech(settings.rate_hz)
        block = settings.transform(
            speech.samples,
            speech.spans,
            lambda f: dsp.safe_log(dsp.power_spectrum(f, size) @ filters) @ dct,
        )
        blocks.append(
            block[np.linspace(0, len(block) - 1, math.ceil(100 * piece.net_speech_s)).astype(int)]
        )
    return np.concatenate(blocks)


def _turns(voice: Voice, steps: Array) -> list[Turn]:
    """Runs of steps on the recording's timeline. Short pauses stay inside a turn."""
    changes = np.flatnonzero(np.diff(steps)) + 1
    edges_s = np.r_[0, changes, len(steps)] * voice.net_speech_s / len(steps)
    # A speaker nearly always changes in a pause, so a change moves to one that is close.
    pauses_s = np.cumsum(voice.spans[:, 1] - voice.spans[:, 0])
    for index, edge_s in enumerate(edges_s[1:-1], 1):
        nearest_s = pauses_s[np.abs(pauses_s - edge_s).argmin()]
        edges_s[index] = nearest_s if abs(nearest_s - edge_s) < 0.25 else edge_s
    names: dict[int, str] = {}
    stretches, labels = [], []
    for label, start_s, end_s in zip(steps[np.r_[0, changes]], edges_s, edges_s[1:], strict=False):
        for stretch in spans.merged(spans.portion(voice.spans, start_s, end_s), BRIDGED_S):
            stretches.append(stretch)
            labels.append(names.setdefault(label, f"S{len(names) + 1}"))
    times = np.array(stretches)
    middles = (times[:-1, 1] + times[1:, 0]) / 2
    starts = np.maximum(times[:, 0] - MARGIN_S, np.r_[0, middles]).round(3)
    ends = np.minimum(times[:, 1] + MARGIN_S, np.r_[middles, voice.signal.duration_s]).round(3)
    return [Turn(*turn) for turn in zip(starts.tolist(), ends.tolist(), labels, strict=True)]
