"""Cuts of listed recordings and their representations, each computed once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.conditions import UNTOUCHED
from forensic_spk.audio.recording import LEAST_SPEECH_S, Voice
from forensic_spk.audio.simulate import Degradation, degraded
from forensic_spk.parallel import pmap
from forensic_spk.populations.source_files import EXCERPT_S, File
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems import gauge, pieces
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.store import classic
from forensic_spk.systems.system import System

LEAST_DEGRADED_S = 2.0
PASSAGE_S = 12.0
"""Speech that is degraded, cut into windows and cached as one. Any shorter cut is part of it."""
SPARE = 7 / 6
"""Noise hides some speech, so this much more than is needed goes in."""
CUTS_AT_ONCE = 4


@dataclass(frozen=True)
class Cut:
    """Times count net speech."""

    file: File
    length_s: float = EXCERPT_S
    start_s: float = 0.0
    steps: Degradation = UNTOUCHED

    def key(self, system: System) -> str:
        return files.digest(self.file.key, self.length_s, self.start_s, self.steps, system.sha256)

    @property
    def source_s(self) -> float:
        return self.length_s * (1 if self.steps == UNTOUCHED else SPARE)

    def voice(self, whole: Voice | None = None) -> Voice | None:
        """None where too little speech outlasts the steps. `whole` is the file's, if at hand."""
        voice = (whole or self.file.voice()).portion(self.start_s, self.start_s + self.source_s)
        if voice.net_speech_s < LEAST_SPEECH_S / 2:
            return None
        if self.steps == UNTOUCHED:
            return voice
        seed = files.digest(self.file.sha256, self.start_s)
        voice = degraded(voice, self.steps, seed).portion(0, self.length_s)
        return voice if voice.net_speech_s >= LEAST_DEGRADED_S else None

    def passages(self) -> list["Cut"]:
        usual = pieces.window_s(self.length_s) == pieces.WINDOW_S
        first = Cut(self.file, PASSAGE_S if usual else self.length_s, self.start_s, self.steps)
        return [
            Cut(self.file, first.length_s, self.start_s + number * first.source_s, self.steps)
            for number in range(math.ceil(self.length_s / first.length_s))
        ]


def represent(
    system: System, cuts: Sequence[Cut], label: str
) -> tuple[list[int], list[list[Array]]]:
    """Which cuts hold enough speech, and for each part the representation of each, taken whole."""
    groups = [cuts[start : start + CUTS_AT_ONCE] for start in range(0, len(cuts), CUTS_AT_ONCE)]
    stored = [one for group in pmap(partial(_represent, system), groups, label) for one in group]
    kept = [index for index, arrays in enumerate(stored) if arrays]
    return kept, [[stored[index][str(part)] for index in kept] for part in range(len(system.parts))]


def as_pieces(system: System, cuts: Sequence[Cut], label: str) -> tuple[list[int], Pieces | None]:
    """Which cuts hold enough speech, and each of those as one piece, ready for trials."""

    def make() -> tuple[list[int], Arrays]:
        found = list(pmap(partial(_piece, system), cuts, label))
        kept = [index for index, one in enumerate(found) if one]
        return kept, Pieces.joined([one for one in found if one]).stored() if kept else {}

    key = files.digest("pieces", gauge.key(), [cut.key(system) for cut in cuts])
    kept, stored = Cache.shared().fetch(key, list[int], make)
    return kept, Pieces.restored(stored) if kept else None


def _represent(system: System, cuts: Sequence[Cut]) -> list[Arrays]:
    def make(cut: Cut) -> tuple[None, Arrays]:
        voice = cut.voice()
        return None, {
            str(n): own[0] for n, own in enumerate(system.represent([voice]) if voice else [])
        }

    return [
        Cache.shared().fetch(cut.key(system), type(None), partial(make, cut))[1] for cut in cuts
    ]


def _piece(system: System, cut: Cut) -> Pieces | None:
    whole = cache(cut.file.voice)
    if not (found := [one for p in cut.passages() if (one := _windows(system, p, whole))]):
        return None
    windows = pieces.between(pieces.concatenated(found), 0, pieces.windows_in(cut.length_s))
    if system.pools:
        return pieces.pool(system, windows, cut.length_s)
    voice = cut.voice(whole())
    return pieces.pool(system, windows, cut.length_s, voice) if voice else None


def _windows(system: System, passage: Cut, whole: Callable[[], Voice]) -> Arrays:
    def make() -> tuple[None, Arrays]:
        voice, length_s = passage.voice(whole()), pieces.window_s(passage.length_s)
        # A scrap at a recording's end would give two very short windows.
        if not voice or (passage.start_s and voice.net_speech_s < 1.5 * length_s):
            return None, {}
        return None, pieces.represent_windows(system, voice, length_s)

    key = files.digest("windows", gauge.key(), passage.key(system if system.pools else classic()))
    return Cache.shared().fetch(key, type(None), make)[1]
