"""Making a population of a SOURCE: measuring it, and settling its sexes and sessions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.quality import sex_from_pitch
from forensic_spk.errors import SourceError
from forensic_spk.parallel import pmap
from forensic_spk.populations.population import Member, Population, Roll
from forensic_spk.populations.source_files import EXCERPT_S, File, hashed
from forensic_spk.sources.lists import read_source
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache


def survey(source: Path, each_file_is_a_session: bool) -> Population:
    found = _without_repeats(hashed(read_source(source)))
    qualities, prints = zip(*pmap(_measure, found, "Measuring recordings"), strict=True)
    sessions = [one.listed.session or one.sha256[:12] * each_file_is_a_session for one in found]
    by_speaker: dict[str, list[int]] = {}
    for index, one in enumerate(found):
        by_speaker.setdefault(one.listed.speaker, []).append(index)
    sexes, notes = {}, []
    for speaker, own in by_speaker.items():
        pitch_hz = float(np.median([qualities[index].pitch_hz for index in own]))
        sexes[speaker] = found[own[0]].listed.sex or sex_from_pitch(pitch_hz)
        if _join_shared_sessions(own, sessions, prints):
            notes.append(f"Sessions of {speaker} hold the same audio, and count as one.")
    if judged := sum(not found[own[0]].listed.sex for own in by_speaker.values()):
        notes.append(f"The sex of {judged} population speakers was judged from their pitch.")
    assumed = each_file_is_a_session and not all(one.listed.session for one in found)
    if assumed:
        notes.append("On the examiner's word, each population file counts as a separate session.")
    members = tuple(
        Member(file, quality, file.listed.speaker, session, sexes[file.listed.speaker])
        for file, quality, session in zip(found, qualities, sessions, strict=True)
    )
    roll = Roll(source.absolute().name, str(source.absolute()), members, assumed, tuple(notes))
    return Population(roll, list(prints))


def _without_repeats(found: list[File]) -> list[File]:
    first: dict[str, File] = {}
    for one in found:
        if (other := first.setdefault(one.key, one).listed).speaker != one.listed.speaker:
            raise SourceError(
                f"{one.listed.origin}: the same audio is also listed for {other.speaker} "
                f"({other.origin}). Remove the wrong one."
            )
    return list(first.values())


def _measure(file: File) -> tuple[Quality, Array]:
    def make() -> tuple[Quality, Arrays]:
        recording = file.load()
        file.excerpt(recording)
        # Conditions are those of the part that trials use.
        used = replace(recording, voice=recording.voice.portion(0, EXCERPT_S))
        return used.quality, {"print": recording.fingerprint}

    quality, stored = Cache.shared().fetch(files.digest("survey", file.key), Quality, make)
    return quality, stored["print"]


def _join_shared_sessions(own: list[int], sessions: list[str], prints: Sequence[Array]) -> bool:
    """Merge sessions of one speaker that share audio: their trials would be far too easy."""
    if len({sessions[index] for index in own}) < 2:
        return False
    joined, index = False, Index([prints[i] for i in own])
    for query in own[:-1]:
        for copy in index.copies(prints[query]):
            if (lost := sessions[own[copy]]) != (kept := sessions[query]):
                joined = True
                for other in own:
                    sessions[other] = kept if sessions[other] == lost else sessions[other]
    return joined
