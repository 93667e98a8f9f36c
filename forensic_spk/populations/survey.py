"""Making a population of a SOURCE: measuring it, and settling its sexes and sessions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.recording import REVISION
from forensic_spk.populations.population import Member, Population
from forensic_spk.populations.sexes import log10_odds_female
from forensic_spk.populations.source_files import EXCERPT_S, File, attempt_each, hashed
from forensic_spk.populations.unusable import Unusable, sifted
from forensic_spk.remarks import Remark, remark
from forensic_spk.sources.lists import read_source
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache


@dataclass(frozen=True)
class _Measured:
    file: File
    quality: Quality
    fingerprint: Array


def survey(
    source: Path, each_file_is_a_session: bool, *, skip_unusable: bool = False
) -> Population:
    found, source = hashed(read_source(source, missing_ok=True)), source.absolute()
    return _survey(source.name, str(source), found, each_file_is_a_session, skip_unusable)


def measured_again(old: Population) -> Population:
    """The same files under this revision. One that it cannot use is left out, with a remark."""
    found: list[File | Unusable] = [*(member.file for member in old.members), *old.unusable]
    return _survey(old.name, old.source, found, old.each_file_is_a_session, skip_unusable=True)


def _survey(
    name: str,
    source: str,
    found: list[File | Unusable],
    each_file_is_a_session: bool,
    skip_unusable: bool,
) -> Population:
    outcomes = attempt_each(_measure, _without_repeats(found), "Measuring recordings")
    measured, unusable = sifted(outcomes, skip_unusable)
    listed, prints = [one.file.listed for one in measured], [one.fingerprint for one in measured]
    sessions = [
        one.file.listed.session or one.file.sha256[:12] * each_file_is_a_session for one in measured
    ]
    by_speaker: dict[str, list[int]] = {}
    for index, one in enumerate(listed):
        by_speaker.setdefault(one.speaker, []).append(index)
    joined = [
        name for name, own in by_speaker.items() if _join_shared_sessions(own, sessions, prints)
    ]
    unstated = [(one.file, one.quality) for one in measured if not one.file.listed.sex]
    odds = log10_odds_female(unstated) if unstated else {}
    sexes = {one.speaker: one.sex or "MF"[odds[one.speaker] > 0] for one in listed}
    members = tuple(
        Member(one.file, one.quality, row.speaker, session, sexes[row.speaker])
        for one, row, session in zip(measured, listed, sessions, strict=True)
    )
    assumed = each_file_is_a_session and not all(one.session for one in listed)
    remarks = _remarks(joined, len(odds), assumed, unusable)
    return Population(name, source, members, assumed, remarks, unusable, REVISION, prints)


def _remarks(
    joined: list[str], judged: int, assumed: bool, unusable: Sequence[Unusable]
) -> tuple[Remark, ...]:
    found = [
        remark(
            "sessions-joined",
            "Sessions of {speaker} hold the same audio, and count as one.",
            speaker=speaker,
        )
        for speaker in joined
    ]
    if judged:
        found.append(
            remark(
                "sex-judged",
                "The sex of {count} population speakers was judged from their voices.",
                count=judged,
            )
        )
    if assumed:
        found.append(
            remark(
                "each-file-a-session",
                "On the examiner's word, each population file counts as a separate session.",
            )
        )
    if unusable:
        found.append(
            remark(
                "unusable-left-out",
                "{count} of the listed recordings could not be used and were left out: {places}.",
                count=len(unusable),
                places="; ".join(one.origin for one in unusable),
            )
        )
    return tuple(found)


def _without_repeats(found: list[File | Unusable]) -> list[File | Unusable]:
    """Audio that is listed twice counts once. Under two names, neither can be trusted."""
    copies: dict[str, list[File]] = {}
    for one in found:
        if isinstance(one, File):
            copies.setdefault(one.key, []).append(one)
    kept: list[File | Unusable] = []
    for one in found:
        if isinstance(one, Unusable):
            kept.append(one)
        elif others := [c for c in copies[one.key] if c.listed.speaker != one.listed.speaker]:
            other = others[0].listed
            reason = f"the same audio is also listed for {other.speaker} ({other.origin})."
            kept.append(Unusable(one.listed.origin, reason))
        elif one is copies[one.key][0]:
            kept.append(one)
    return kept


def _measure(file: File) -> _Measured:
    def make() -> tuple[Quality, Arrays]:
        recording = file.load()
        file.keep_excerpt(recording)
        # Conditions are those of the part that trials use.
        used = replace(recording, voice=recording.voice.portion(0, EXCERPT_S))
        return used.quality, {"print": recording.fingerprint}

    quality, stored = Cache.shared().fetch(files.digest("survey", file.key), Quality, make)
    return _Measured(file, quality, stored["print"])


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
