"""Populations: listed recordings, hashed and measured once, and registered under a name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from forensic_spk.analysis.parallel import pmap
from forensic_spk.api import Array, Arrays, Speech
from forensic_spk.audio.channels import load
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.quality import sex_from_pitch
from forensic_spk.audio.recording import REVISION, Recording, Voice
from forensic_spk.casework.sources import Listed, matching, read_source
from forensic_spk.errors import AudioError, SourceError
from forensic_spk.storage import arrays, files, home
from forensic_spk.storage.cache import Cache

FOLDER = "populations"
BUILTIN = "builtin"
LEAST_SPEAKERS = 20
"""Of the questioned speaker's sex, with two sessions each, for an LR to be given."""
LEAST_USABLE = 8
"""With fewer speakers than this, not even a validation can be run."""
EXCERPT_S = 60.0


@dataclass(frozen=True)
class File:
    listed: Listed
    sha256: str
    size: int

    @property
    def key(self) -> str:
        """What anything derived from it depends on."""
        return files.digest(self.sha256, self.listed.selection, REVISION)

    def load(self) -> Recording:
        path = Path(self.listed.path)
        try:
            return load(path, selection=self.listed.selection)
        except AudioError as error:
            message = str(error).replace("Choose one with", "Add a channel column, in place of")
            raise SourceError(f"{self.listed.origin}: {message}") from error

    def unchanged(self) -> Path:
        """Its path, once the file is found to be as it was when it was hashed."""
        path = Path(self.listed.path)
        if not path.is_file() or files.file_sha256(path) != self.sha256:
            raise SourceError(
                f"{path} has been changed or moved since its population was added. "
                "Put it back, or remove the population and add it again."
            )
        return path

    def excerpt(self, recording: Recording | None = None) -> Speech:
        """Its first minute of speech, with enough of each pause to show the noise."""

        def make() -> tuple[int, Arrays]:
            if recording is None:
                self.unchanged()
            voice = (recording or self.load()).voice.portion(0, EXCERPT_S)
            speech = voice.speech(voice.signal.rate_hz, pause_s=0.3)
            return speech.rate_hz, {
                "samples": speech.samples.astype(np.float16),
                "spans": speech.spans,
            }

        rate_hz, stored = Cache.shared().fetch(files.digest("excerpt", self.key), int, make)
        return Speech(stored["samples"].astype(np.float32), rate_hz, stored["spans"])

    def voice(self) -> Voice:
        return Voice.of(self.excerpt())


@dataclass(frozen=True)
class Member:
    """One recording of a population."""

    file: File
    quality: Quality
    speaker: str
    session: str
    sex: str
    """As listed, or else judged from the speaker's pitch."""


@dataclass(frozen=True)
class Roll:
    """What is stored of a population beside its fingerprints."""

    name: str
    source: str
    members: tuple[Member, ...]
    each_file_is_a_session: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Overview:
    name: str
    source: str
    speakers: int
    sessions: int
    recordings: int
    with_two_sessions: dict[str, int]
    columns: dict[str, list[str]]
    """What `--where` can choose by, with the first values of each."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Population:
    roll: Roll
    fingerprints: list[Array]

    @property
    def members(self) -> tuple[Member, ...]:
        return self.roll.members

    @cached_property
    def sha256(self) -> str:
        """A hash of its audio and labels, wherever the files lie."""
        return files.digest(
            [
                (
                    m.file.sha256,
                    m.file.listed.selection,
                    m.speaker,
                    m.session,
                    m.sex,
                    m.file.listed.columns,
                )
                for m in self.members
            ]
        )

    def overview(self) -> Overview:
        members, repeats = self.members, repeat_speakers(self.members)
        names = sorted({name for member in members for name in member.file.listed.columns})
        return Overview(
            name=self.roll.name,
            source=self.roll.source,
            speakers=len({member.speaker for member in members}),
            sessions=len({(member.speaker, member.session) for member in members}),
            recordings=len(members),
            with_two_sessions={sex: repeats[sex] for sex in "FM"},
            columns={n: sorted({m.file.listed.value(n) for m in members})[:12] for n in names},
            notes=self.roll.notes,
        )

    def stored(self) -> tuple[Roll, Arrays]:
        return self.roll, arrays.prefixed("prints", arrays.joined(self.fingerprints))

    @classmethod
    def load(cls, path: Path) -> "Population":
        roll, stored = arrays.load(path, Roll, "prints/")
        return cls(roll, arrays.parted(arrays.under("prints", stored)))

    def require_sessions(self) -> None:
        if not all(member.session for member in self.members):
            raise SourceError(
                f"{self.roll.name} names no sessions, and same-speaker trials must join two. Add "
                "a session column or folder level, or, if every file was recorded on a different "
                "occasion, say so with --each-file-is-a-session."
            )

    def require_usable(self) -> None:
        self.require_sessions()
        if (count := repeat_speakers(self.members).total()) < LEAST_USABLE:
            raise SourceError(
                f"The population {self.roll.name} is too small: {count} of its speakers have two "
                f"sessions. An LR needs {LEAST_SPEAKERS} of the questioned speaker's sex."
            )


def repeat_speakers(members: Iterable[Member]) -> Counter[str]:
    """How many speakers of each sex have two sessions or more."""
    sessions = Counter(
        (speaker, sex) for speaker, sex, _ in {(m.speaker, m.sex, m.session) for m in members}
    )
    return Counter(sex for (_, sex), count in sessions.items() if count > 1)


def filtered(members: Sequence[Member], where: Sequence[str]) -> list[Member]:
    """The members that meet ``COLUMN=VALUE`` filters."""
    if not where:
        return list(members)
    listed = [replace(member.file.listed, sex=member.sex) for member in members]
    return [members[index] for index in matching(listed, where)]


def add_population(
    name: str, source: str | Path, *, each_file_is_a_session: bool = False
) -> Population:
    """Measure a SOURCE and register it. Its audio stays where it is."""
    path = home.named_file(FOLDER, name)
    if name.lower() == BUILTIN or path.exists():
        raise SourceError(f"A population named {name} exists. Choose another name, or remove it.")
    population = survey(Path(source), each_file_is_a_session)
    population = replace(population, roll=replace(population.roll, name=name))
    population.require_usable()
    arrays.save(path, *population.stored())
    Cache.shared().trim()
    return population


def remove_population(name: str) -> None:
    """Forget the name. The audio, and what cases have stored of it, stay."""
    if not (path := registered(name)):
        raise SourceError(f"No population is named {name}. See: fspk population list")
    path.unlink()


def registered(name: str | Path) -> Path | None:
    named = isinstance(name, str) and home.is_name(name)
    return path if named and (path := home.named_file(FOLDER, str(name))).is_file() else None


def open_population(source: str | Path, each_file_is_a_session: bool = False) -> Population:
    """A registered population, or any other SOURCE."""
    if path := registered(source):
        return Population.load(path)
    return survey(Path(source), each_file_is_a_session)


def hashed_files(source: str | Path) -> list[File]:
    """The files of a SOURCE, undecoded."""
    if path := registered(source):
        listed = [member.file.listed for member in Population.load(path).members]
    else:
        listed = read_source(Path(source))
    paths = list(dict.fromkeys(one.path for one in listed))
    hashes = dict(zip(paths, pmap(_hash, paths, "Hashing files", local=True), strict=True))
    return [File(one, *hashes[one.path]) for one in listed]


def survey(source: Path, each_file_is_a_session: bool) -> Population:
    found = _without_repeats(hashed_files(source))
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


def _hash(path: str) -> tuple[str, int]:
    return files.file_sha256(Path(path)), Path(path).stat().st_size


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
