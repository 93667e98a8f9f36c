"""From speech to what is scored: short windows, represented once and averaged into pieces.

The same windows serve every duration, the halves of a recording, and the gauge.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.recording import Voice
from forensic_spk.parallel import pmap
from forensic_spk.storage import arrays
from forensic_spk.systems import gauge
from forensic_spk.systems.store import classic
from forensic_spk.systems.system import System

WINDOW_S = 2.0
WINDOWS_AT_ONCE = 16


@dataclass(frozen=True)
class Pieces:
    """Stretches of speech of one length: those of a recording, or one from each of many."""

    parts: Sequence[Sequence[Array]]
    """For each part of the system, a representation of each piece."""
    gauged: Arrays
    """A row for each piece: what `gauge.listen` has heard, its `gauge.places`, and ``spreads``."""

    def __len__(self) -> int:
        return len(self.gauged["sex"])

    def take(self, rows: Array) -> "Pieces":
        return Pieces(
            [[own[row] for row in rows] if len(own) else own for own in self.parts],
            {name: own[rows] for name, own in self.gauged.items()},
        )

    @classmethod
    def joined(cls, several: Sequence["Pieces"]) -> "Pieces":
        return cls(
            [list(chain(*own)) for own in zip(*(one.parts for one in several), strict=True)],
            concatenated([one.gauged for one in several]),
        )

    def stored(self) -> Arrays:
        stored = dict(arrays.prefixed("gauged", self.gauged))
        for number, own in enumerate(self.parts):
            stored[f"{number}/shapes"] = np.array([one.shape for one in own], int)
            stored[f"{number}/values"] = np.concatenate(
                [one.ravel() for one in own] or [np.zeros(0)]
            )
        return stored

    @classmethod
    def restored(cls, stored: Arrays) -> "Pieces":
        parts: list[list[Array]] = []
        while own := arrays.under(str(len(parts)), stored):
            shapes = own["shapes"].tolist()
            values = np.split(
                own["values"], np.cumsum([math.prod(one) for one in shapes], dtype=int)
            )
            parts.append([one.reshape(shape) for one, shape in zip(values, shapes, strict=False)])
        return cls(parts, arrays.under("gauged", stored))


def window_s(speech_s: float) -> float:
    """A piece has two windows at least, so that they can be set against each other."""
    return min(WINDOW_S, speech_s / 2)


def windows_in(speech_s: float) -> int:
    return int(speech_s / window_s(speech_s))


def represent_windows(system: System, voice: Voice, length_s: float) -> Arrays:
    """A row for each window of about all the speech, for the gauge and for a system that pools."""
    length_s = min(length_s, voice.net_speech_s / 2)
    starts = np.linspace(0, voice.net_speech_s - length_s, round(voice.net_speech_s / length_s))
    groups = np.array_split(starts, math.ceil(len(starts) / WINDOWS_AT_ONCE))
    return concatenated(
        list(pmap(partial(_represent, system, voice, length_s), groups, local=True))
    )


def concatenated(windows: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([one[name] for one in windows]) for name in windows[0]}


def count(windows: Arrays) -> int:
    return len(windows["heard/pitch"])


def between(windows: Arrays, start: int, end: int) -> Arrays:
    return {name: rows[start:end] for name, rows in windows.items()}


def pool(system: System, windows: Arrays, speech_s: float, voice: Voice | None = None) -> Pieces:
    """Evenly spaced pieces of that length which cover the windows.

    A system whose representations cannot be averaged needs the `voice` that the windows are of.
    """
    size = min(windows_in(speech_s), count(windows))
    starts = np.linspace(0, count(windows) - size, math.ceil(count(windows) / size)).round()
    each = [between(windows, start, start + size) for start in starts.astype(int)]

    def means(name: str) -> Array:
        return np.array([one[name].mean(axis=0) for one in each])

    names = [f"vectors/{number}" for number in range(len(classic().parts))]
    gauged = [means(name) for name in names]
    parts: Sequence[Sequence[Array]]
    if _is_gauge(system):
        parts = [list(own) for own in gauged]
    elif system.pools:
        parts = [list(means(f"system/{number}")) for number in range(len(system.parts))]
    else:
        assert voice
        starts_s = np.linspace(0, max(voice.net_speech_s - speech_s, 0), len(each))
        parts = system.represent([voice.portion(one, one + speech_s) for one in starts_s])
    heard = {name: means(f"heard/{name}") for name in arrays.under("heard", windows)}
    spreads = np.array([gauge.spreads([one[name] for name in names]) for one in each])
    return Pieces(parts, {**heard, **gauge.places(gauged), "spreads": spreads})


def _is_gauge(system: System) -> bool:
    return system.sha256 == classic().sha256


def _represent(system: System, voice: Voice, length_s: float, starts: Array) -> Arrays:
    windows = [voice.portion(start, start + length_s) for start in starts]
    found = dict(gauge.listen(windows))
    if system.pools and not _is_gauge(system):
        found |= {f"system/{n}": np.array(own) for n, own in enumerate(system.represent(windows))}
    return found
