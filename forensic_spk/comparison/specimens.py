"""What a comparison derives from each case recording, with one decoding."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.recording import LEAST_SPEECH_S, REVISION, Recording, Voice
from forensic_spk.comparison.results import Examined, Treatment
from forensic_spk.diarization.voices import REVISION as GUARD_REVISION
from forensic_spk.diarization.voices import holds_several_voices
from forensic_spk.parallel import pmap
from forensic_spk.populations.cuts import degraded
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System

Pieces = list[list[Array]]
"""For each part of the system, a representation of each piece of speech."""
PIECES_AT_ONCE = 4


@dataclass(frozen=True)
class Specimen:
    """A recording to compare."""

    examined: Examined
    load: Callable[[], Recording]
    sex: str = ""


@dataclass(frozen=True)
class Derived:
    fingerprint: Array
    several_voices: bool
    pieces: Pieces
    halves: list[Pieces]


def derive(
    system: System, guard: System | None, store: Cache | None, specimen: Specimen
) -> Derived:
    """`guard` listens for several voices. `store` must lie inside the recording's case."""
    examined, recording = specimen.examined, cache(specimen.load)

    def kept(make: Callable[[], tuple[int, Arrays]], *depends_on: object) -> tuple[int, Arrays]:
        key = files.digest(examined.sha256, examined.selection, REVISION, *depends_on)
        return store.fetch(key, int, make) if store else make()

    def listen() -> tuple[int, Arrays]:
        several = guard is not None and holds_several_voices(guard, recording().voice)
        return int(several), {"print": recording().fingerprint}

    def pieces(treatment: Treatment, start: float, end: float) -> Pieces:
        def make() -> tuple[int, Arrays]:
            voice = recording().voice
            own = _represent(
                system,
                voice.portion(start * voice.net_speech_s, end * voice.net_speech_s),
                treatment,
            )
            return len(own), {
                f"{n}/{p}": one for n, parts in enumerate(own) for p, one in enumerate(parts)
            }

        count, stored = kept(make, system.sha256, treatment, start, end)
        return [[stored[f"{n}/{p}"] for n in range(count)] for p in range(len(system.parts))]

    guard = None if examined.selection.one_voice or not examined.treatment else guard
    several, stored = kept(listen, guard and guard.sha256, GUARD_REVISION)
    if several or not examined.treatment:
        return Derived(stored["print"], bool(several), [], [])
    half = examined.half_treatment
    halves = [pieces(half, 0, 0.5), pieces(half, 0.5, 1)] if half else []
    return Derived(stored["print"], False, pieces(examined.treatment, 0, 1), halves)


def _represent(system: System, voice: Voice, treatment: Treatment) -> list[tuple[Array, ...]]:
    """For each piece, each part's representation."""
    pieces = voice.pieces(treatment.cell.speech_s)
    groups = [
        pieces[start : start + PIECES_AT_ONCE] for start in range(0, len(pieces), PIECES_AT_ONCE)
    ]
    done = pmap(partial(_represent_group, system, treatment), groups, local=True)
    return [one for group in done for one in group]


def _represent_group(
    system: System, treatment: Treatment, pieces: list[Voice]
) -> list[tuple[Array, ...]]:
    # Seeded by the place in the recording, so that lossless copies get the same noise.
    voices = [
        degraded(p, treatment.steps, files.digest(int(np.floor(p.spans[0, 0])))) for p in pieces
    ]
    voices = [voice for voice in voices if voice.net_speech_s >= LEAST_SPEECH_S]
    return list(zip(*system.represent(voices), strict=True)) if voices else []
