"""Finding a passage whose very waveform stands twice in a recording.

Fingerprints propose the places, and the samples decide: words that are only said again never match.
"""

from collections.abc import Iterator

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.acoustics import HOP_S, Acoustics
from forensic_spk.audio.facts import Range, clock, located
from forensic_spk.audio.fingerprint import fingerprint
from forensic_spk.audio.signal import Signal
from forensic_spk.remarks import Remark, remark

SHORTEST_S = 1.0
"""Of speech. A pitch period or a syllable can repeat by itself."""
KEY_FRAMES = (0, 1, 3)
LEAST_VOTES = 2
MOST_PROPOSALS = 200
MOST_FINDINGS = 3
STEP_S = 0.25
SAME_WAVEFORM = 0.7


def repeat_findings(signal: Signal, acoustics: Acoustics, speech: Array) -> list[Remark]:
    return [
        located(
            remark(
                "repeat",
                "The passage from about {start} to {end} stands again at {again}. "
                "That does not show how it came there.",
                start=clock(first[0]),
                end=clock(first[1]),
                again=clock(second[0]),
            ),
            [first, second],
        )
        for first, second in find_repeats(signal, acoustics, speech)
    ]


def find_repeats(signal: Signal, acoustics: Acoustics, speech: Array) -> list[tuple[Range, Range]]:
    """The clearest few within `speech`, in order of time."""
    found: list[tuple[Range, Range]] = []
    for time_s, rough_s in _proposals(fingerprint(acoustics, speech, step=1)):
        if any(start <= time_s + rough_s <= end for _, (start, end) in found):
            continue
        if not (lag_s := _exact_lag_s(signal, time_s, rough_s)):
            continue
        start, end = (_edge_s(signal, speech, time_s, lag_s, way) for way in (-1, 1))
        if spans.total(spans.intersection(speech, np.array([[start, end]]))) >= SHORTEST_S:
            end = min(end, start + lag_s)
            found.append(((start, end), (start + lag_s, end + lag_s)))
        if len(found) == MOST_FINDINGS:
            break
    return sorted(found)


def _proposals(bytes_: Array) -> Iterator[tuple[float, float]]:
    """A time and a lag at which several keys of 24 bits recur, best first."""
    parts = np.array([np.roll(bytes_, -frames) for frames in KEY_FRAMES], np.int64)
    frames = np.flatnonzero(parts.all(axis=0))
    keys = (256 ** np.arange(len(parts))) @ parts[:, frames]
    order = np.argsort(keys, kind="stable")
    recurs = np.diff(keys[order]) == 0
    times, lags = frames[order][:-1][recurs], np.diff(frames[order])[recurs]
    times, lags = times[lags * HOP_S >= SHORTEST_S], lags[lags * HOP_S >= SHORTEST_S]
    # A vote goes to a cell of two lags by two seconds.
    cells = lags // 2 * len(bytes_) + times // round(2 / HOP_S)
    _, first, votes = np.unique(cells, return_index=True, return_counts=True)
    best = np.argsort(-votes, kind="stable")[:MOST_PROPOSALS]
    for index in first[best[votes[best] >= LEAST_VOTES]]:
        yield float(times[index] + KEY_FRAMES[1]) * HOP_S, float(lags[index]) * HOP_S


def _exact_lag_s(signal: Signal, time_s: float, rough_s: float) -> float | None:
    start_s, margin = max(time_s - STEP_S, 0), round(2 * HOP_S * signal.rate_hz)
    ours = signal.read(start_s, start_s + 2 * STEP_S)
    theirs = signal.read(start_s + rough_s - 2 * HOP_S, start_s + rough_s + 2 * (STEP_S + HOP_S))
    size = 2 * len(ours)
    products = np.fft.irfft(np.fft.rfft(theirs, size) * np.fft.rfft(ours, size).conj())
    lag_s = rough_s + (int(products[: 2 * margin].argmax()) - margin) / signal.rate_hz
    return lag_s if _matches(signal, start_s, start_s + 2 * STEP_S, lag_s) else None


def _edge_s(signal: Signal, speech: Array, time_s: float, lag_s: float, way: int) -> float:
    """How far the match goes in one direction. A pause, or a single step, need not match."""
    edge_s, misses = time_s, 0
    while (
        misses < 2
        and abs(time_s - edge_s) < 5
        and 0 <= (time_s := time_s + way * STEP_S) <= signal.duration_s
    ):
        start_s, end_s = sorted((time_s, time_s - way * STEP_S))
        if _matches(signal, start_s, end_s, lag_s):
            edge_s, misses = time_s, 0
        elif spans.contains(speech, np.array([0, lag_s]) + (start_s + end_s) / 2).any():
            misses += 1
    return edge_s


def _matches(signal: Signal, start_s: float, end_s: float, lag_s: float) -> bool:
    ours, theirs = (signal.read(start_s + lag, end_s + lag) for lag in (0, lag_s))
    if (count := min(len(ours), len(theirs))) < 2:
        return False
    ours, theirs = (part[:count] - part[:count].mean() for part in (ours, theirs))
    return bool(ours @ theirs > SAME_WAVEFORM * np.linalg.norm(ours) * np.linalg.norm(theirs) > 0)
