"""Who speaks when.

Windows of speech are grouped by voice, and the changes of speaker are then placed finely. Where
the segmentation network is installed, it says where windows end, what is speech, and who overlaps.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from forensic_spk.api import Array
from forensic_spk.audio.facts import Turn
from forensic_spk.audio.recording import LEAST_SPEECH_S, Voice
from forensic_spk.diarization import windows
from forensic_spk.diarization.changes import cepstra_of, place_changes, steps_of
from forensic_spk.diarization.grouping import MOST_SPEAKERS, Windows, group_by_voice
from forensic_spk.diarization.segmentation import Shares, segment
from forensic_spk.diarization.timeline import Detected, Heard
from forensic_spk.errors import FspkError
from forensic_spk.storage import files
from forensic_spk.systems import networks
from forensic_spk.systems.store import classic
from forensic_spk.systems.system import System

REVISION = 3
PASSES = 3
TWO_VOICES = {"classic": 1.05, "campplus": 0.5}
"""The contrast from which two groups are two speakers. No other model has a threshold."""


def diarize(system: System, voice: Voice, speakers: int | None = None) -> list[Turn]:
    """Turns labelled S1, S2... in order of first speech. `speakers` is estimated if not given.

    They come in order of start. With the segmentation network they may overlap, or be none.
    """
    return proposals(system, voice, [speakers])[0]


def proposals(system: System, voice: Voice, counts: Sequence[int | None]) -> list[list[Turn]]:
    """The turns for each number of speakers, from one pass over the audio."""
    if any(count is not None and not 1 <= count <= MOST_SPEAKERS for count in counts):
        raise FspkError(f"The number of speakers must lie between 1 and {MOST_SPEAKERS}.")
    timeline: Detected | Heard = Detected(voice)
    if networks.is_installed(networks.SEGMENTATION):
        timeline = Heard(voice, segment(voice, PASSES, "Listening for voices"))
    if (alone := timeline.alone).net_speech_s < LEAST_SPEECH_S:
        return [[] for _ in counts]
    edges_s = timeline.edges_s()
    vectors, group = _grouping(system, alone, edges_s, timeline.shares(edges_s))
    cepstra = cache(lambda: cepstra_of(alone))

    def propose(speakers: int | None) -> list[Turn]:
        labels = group(speakers)
        if labels.any():
            steps = place_changes(cepstra(), vectors, labels, edges_s)
        else:
            steps = labels[steps_of(edges_s)]
        return _turns(timeline.stretches(steps, speakers))

    return [propose(count) for count in counts]


def proposal_key(system: System) -> str:
    """A hash of all that turns depend on, beside the voice."""
    models = (system.sha256, classic().sha256, networks.sha256(networks.SEGMENTATION))
    return files.digest(REVISION, *models)


def _grouping(
    system: System, voice: Voice, edges_s: Array, shares: Shares | None
) -> tuple[Array, Callable[[int | None], Array]]:
    """The windows' vectors, and what labels them for a number of speakers."""
    classics = windows.classic_vectors(voice, edges_s, [0, 1, 2])
    plain = Windows(windows.joined(classics), shares, windows.originals(classics[0]))
    if system.sha256 == classic().sha256:
        return plain.vectors, lambda count: group_by_voice(plain, TWO_VOICES["classic"], count)
    own = windows.system_vectors(system, voice, edges_s)
    if windows.is_campplus(system):
        joint = replace(plain, vectors=windows.joined(classics, own))
        return joint.vectors, lambda count: group_by_voice(joint, TWO_VOICES["campplus"], count)

    def counted_by_classic(count: int | None) -> Array:
        count = count or group_by_voice(plain, TWO_VOICES["classic"]).max() + 1
        return group_by_voice(replace(plain, vectors=own), math.inf, count)

    return own, counted_by_classic


def _turns(stretches: Sequence[Array]) -> list[Turn]:
    speakers = sorted((own for own in stretches if len(own)), key=lambda own: own[0, 0])
    turns = [
        Turn(start_s, end_s, f"S{number}")
        for number, own in enumerate(speakers, 1)
        for start_s, end_s in own.round(3).tolist()
    ]
    return sorted(turns, key=lambda turn: turn.start_s)
