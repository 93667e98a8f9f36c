"""Representations of cuts of listed recordings, each computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.conditions import UNTOUCHED
from forensic_spk.audio.recording import LEAST_SPEECH_S, Voice
from forensic_spk.audio.signal import Signal
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.parallel import pmap
from forensic_spk.populations.source_files import EXCERPT_S, File
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System

LEAST_DEGRADED_S = 2.0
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

    def voice(self) -> Voice | None:
        """None where too little speech outlasts the steps."""
        # Noise hides some speech, so more than is needed goes in.
        voice = self.file.voice().portion(self.start_s, self.start_s + 1.3 * self.length_s + 1)
        voice = degraded(voice, self.steps, self.file.sha256).portion(0, self.length_s)
        least_s = LEAST_SPEECH_S / 2 if self.steps == UNTOUCHED else LEAST_DEGRADED_S
        return voice if voice.net_speech_s >= least_s else None


def degraded(voice: Voice, steps: Degradation, seed: str) -> Voice:
    """`voice` after `steps`, with its speech found afresh as it would be in an exhibit."""
    if steps == UNTOUCHED:
        return voice
    speech = voice.speech(voice.signal.rate_hz, pause_s=0.3)
    rng = np.random.default_rng(int(seed[:16], 16))
    return Voice.find(Signal.of(*degrade(speech.samples, speech.rate_hz, steps, rng)))


def represent(
    system: System, cuts: Sequence[Cut], label: str
) -> tuple[list[int], list[list[Array]]]:
    """Which cuts hold enough speech, and for each part the representation of each of those."""
    groups = [cuts[start : start + CUTS_AT_ONCE] for start in range(0, len(cuts), CUTS_AT_ONCE)]
    stored = [one for group in pmap(partial(_represent, system), groups, label) for one in group]
    kept = [index for index, arrays in enumerate(stored) if arrays]
    return kept, [[stored[index][str(part)] for index in kept] for part in range(len(system.parts))]


def _represent(system: System, cuts: Sequence[Cut]) -> list[Arrays]:
    def make(cut: Cut) -> tuple[None, Arrays]:
        voice = cut.voice()
        return None, {
            str(n): own[0] for n, own in enumerate(system.represent([voice]) if voice else [])
        }

    return [
        Cache.shared().fetch(cut.key(system), type(None), partial(make, cut))[1] for cut in cuts
    ]
