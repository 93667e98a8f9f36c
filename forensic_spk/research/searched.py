"""What a search hears in its files. It keeps none of their audio: a gallery holds suspects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.channels import choose
from forensic_spk.audio.facts import Selection
from forensic_spk.audio.recording import Recording, Voice, read_channels
from forensic_spk.diarization.turns import diarize
from forensic_spk.errors import AudioError
from forensic_spk.populations.source_files import EXCERPT_S, File, attempt_each
from forensic_spk.populations.unusable import Unusable, sifted
from forensic_spk.sources.folders import display_name
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.store import classic
from forensic_spk.systems.system import System

PIECE_S = 45.0
LEAST_VOICE_S = 2.0
"""Of a second voice. Less would only add a chance likeness."""


@dataclass(frozen=True)
class Heard:
    """One voice on one channel of a searched file."""

    channel: int
    start_s: float
    pieces: list[list[Array]]
    """For each part of the system, a representation of each piece of its speech."""


@dataclass(frozen=True)
class Labelled:
    """The usable recordings of a SOURCE."""

    speakers: list[str]
    parts: list[list[Array]]
    unusable: tuple[Unusable, ...]


def hear(system: System, selection: Selection, path: Path) -> list[Heard] | Unusable:
    """Each voice apart: a call has two parties, and their mixture resembles neither."""
    try:
        channels = _channels(path, selection)
    except AudioError as error:
        return Unusable(str(path), str(error))
    return [
        Heard(
            one.channel, round(voice.spans[0, 0].item(), 1), system.represent(voice.pieces(PIECE_S))
        )
        for one in channels
        for voice in ([one.voice] if selection.one_voice else _voices(one))
    ]


def read_labelled(
    system: System, found: Sequence[File | Unusable], store: Cache | None, skip_unusable: bool
) -> Labelled:
    outcomes = attempt_each(partial(_labelled, system, store), found, "Reading recordings")
    usable, unusable = sifted(outcomes, skip_unusable)
    parts = [[own[str(number)] for _, own in usable] for number in range(len(system.parts))]
    return Labelled([speaker for speaker, _ in usable], parts, unusable)


def _labelled(system: System, store: Cache | None, file: File) -> tuple[str, Arrays]:
    def make() -> tuple[None, Arrays]:
        parts = system.represent([file.load().voice.portion(0, EXCERPT_S)])
        return None, {str(number): own[0] for number, own in enumerate(parts)}

    key = files.digest("gallery", file.key, system.sha256)
    return file.listed.speaker, (store.fetch(key, type(None), make) if store else make())[1]


def _channels(path: Path, selection: Selection) -> list[Recording]:
    """The one channel to analyse, or every one with speech where they differ."""
    channels = read_channels(path, display_name(path), selection)
    try:
        return [choose(channels, selection)]
    except AudioError:
        if len(spoken := [one for one in channels if one.has_speech]) < 2:
            raise
        return spoken


def _voices(recording: Recording) -> list[Voice]:
    # `classic` parts two voices well enough for any system, at a small share of a network's cost.
    turns = diarize(classic(), recording.voice)
    voices = [
        recording.voice.within(np.array([(t.start_s, t.end_s) for t in turns if t.label == label]))
        for label in dict.fromkeys(turn.label for turn in turns)
    ]
    long = [voice for voice in voices if voice.net_speech_s >= LEAST_VOICE_S]
    return long if long and len(voices) > 1 else [recording.voice]
