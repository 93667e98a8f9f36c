"""What an opposing expert could find wrong with a population, found first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.quality import NARROWBAND_HZ
from forensic_spk.diarization.guard import guard_key, holds_several_voices
from forensic_spk.lr.bounds import largest_supported
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations.cuts import Cut, represent
from forensic_spk.populations.population import LEAST_SPEAKERS, Member, Population, repeat_speakers
from forensic_spk.populations.sexes import log10_odds_female
from forensic_spk.populations.source_files import File
from forensic_spk.populations.store import open_population
from forensic_spk.research.mislabels import find_mislabels
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.gauge import DOUBT
from forensic_spk.systems.store import open_system
from forensic_spk.systems.system import System

SPEECH_S = 20.0
"""Of each recording, to tell its speaker by."""
SEXES = {"F": "women", "M": "men"}


@dataclass(frozen=True)
class Finding:
    code: str
    speakers: tuple[str, ...]
    message: str
    recordings: tuple[str, ...] = ()
    """The paths of those to listen to."""


@dataclass(frozen=True)
class Support:
    """What one sex's speakers could support at best. A case's conditions usually allow less."""

    sex: str
    speakers: int
    with_two_sessions: int
    largest_log10_lr: float | None


@dataclass(frozen=True)
class Check:
    population: str
    system: str
    findings: tuple[Finding, ...]
    support: tuple[Support, ...]
    notes: tuple[str, ...]


def check_population(
    source: str | Path, system: str = "", *, each_file_is_a_session: bool = False
) -> Check:
    """Each finding is a reason to listen. Nothing is changed."""
    opened = open_system(system)
    population = open_population(source, each_file_is_a_session, skip_unusable=True)
    support = tuple(_support(population.members, sex) for sex in SEXES)
    with one_blas_thread():
        findings = (
            *(Finding("unusable", (), str(one)) for one in population.unusable),
            *mislabelled(opened, population.members),
            *_several_voices(population.members),
            *_doubtful_sexes(population.members),
            *_too_few(population, support),
        )
    Cache.shared().trim()
    return Check(population.name, opened.spec.name, findings, support, population.notes)


def mislabelled(system: System, members: Sequence[Member]) -> Iterator[Finding]:
    kept, parts = represent(system, [Cut(m.file, SPEECH_S) for m in members], "Hearing speakers")
    heard = [members[index] for index in kept]
    names, speakers = np.unique([member.speaker for member in heard], return_inverse=True)
    narrow = np.array([member.quality.high_hz < NARROWBAND_HZ for member in heard])
    found = find_mislabels(system, parts, speakers, narrow)

    def at(rows: Array) -> list[Member]:
        return [heard[row] for row in sorted(rows)]

    for pair in found.one_person:
        first, second = (str(names[number]) for number in pair)
        message = (
            f"{first} and {second} sound like one person. If they are, give them one name: "
            "their trials count as strongly misleading, and narrow the bounds."
        )
        own = at(np.flatnonzero(np.isin(speakers, pair)))
        yield Finding("one-person-two-names", (first, second), message, _paths(own))
    for groups in found.two_people:
        some, rest = sorted(map(at, groups), key=len)
        message = (
            f"{some[0].speaker} may be two people: the voice in {_places(some)} is unlike that in "
            f"{_places(rest)}. If so, give each a name."
        )
        yield Finding("two-people-one-name", (some[0].speaker,), message, _paths(some + rest))


def _several_voices(members: Sequence[Member]) -> Iterator[Finding]:
    answers = pmap(_holds_several, [member.file for member in members], "Following voices")
    for member, several in zip(members, list(answers), strict=True):
        if several:
            message = (
                f"{_places([member])} seems to hold more voices than {member.speaker}'s. If so, "
                "list only their speech, with start_s and end_s."
            )
            yield Finding("several-voices", (member.speaker,), message, _paths([member]))


def _holds_several(file: File) -> bool:
    key = files.digest("several voices", file.key, guard_key())
    return Cache.shared().fetch(key, bool, lambda: (holds_several_voices(file.voice()), {}))[0]


def _doubtful_sexes(members: Sequence[Member]) -> Iterator[Finding]:
    """A listed sex is doubted where the voice speaks against it; a judged one, unless sure."""
    odds = log10_odds_female([(member.file, member.quality) for member in members])
    for speaker, one in {member.speaker: member for member in members}.items():
        support = odds[speaker] if one.sex == "F" else -odds[speaker]
        if one.file.listed.sex and support < 0:
            message = f"{speaker} is listed as {one.sex}, and sounds more like the other sex."
        elif not one.file.listed.sex and support < DOUBT:
            message = f"{speaker} counts as {one.sex}, but the voice leaves doubt. List their sex."
        else:
            continue
        own = [member for member in members if member.speaker == speaker]
        yield Finding("doubtful-sex", (speaker,), message, _paths(own))


def _support(members: Sequence[Member], sex: str) -> Support:
    count = len({member.speaker for member in members if member.sex == sex})
    repeats = repeat_speakers(members)[sex]
    largest = round(largest_supported(count), 2) if repeats >= LEAST_SPEAKERS else None
    return Support(sex, count, repeats, largest)


def _too_few(population: Population, support: Sequence[Support]) -> Iterator[Finding]:
    """A sex that is absent altogether was left out on purpose."""
    if not all(member.session for member in population.members):
        message = "No sessions are named. Add a session column, or see --each-file-is-a-session."
        yield Finding("no-sessions", (), message)
    for one in support:
        if one.speakers and one.largest_log10_lr is None:
            message = (
                f"{one.with_two_sessions} {SEXES[one.sex]} have two sessions. An LR for a "
                f"questioned speaker of that sex needs {LEAST_SPEAKERS}."
            )
            yield Finding("too-few-speakers", (), message)


def _paths(members: Sequence[Member]) -> tuple[str, ...]:
    return tuple(member.file.listed.path for member in members)


def _places(members: Sequence[Member]) -> str:
    return ", ".join("/".join(Path(path).parts[-3:]) for path in _paths(members))
