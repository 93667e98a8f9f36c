"""A population: its members, their labels and conditions, and their fingerprints."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.facts import Quality
from forensic_spk.errors import SourceError
from forensic_spk.populations.source_files import File
from forensic_spk.populations.unusable import Unusable
from forensic_spk.remarks import Remark
from forensic_spk.sources.lists import matching
from forensic_spk.storage import arrays, files

LEAST_SPEAKERS = 20
"""Of the questioned speaker's sex, with two sessions each, for an LR to be given."""
LEAST_USABLE = 8
"""With fewer speakers than this, not even a validation can be run."""


@dataclass(frozen=True)
class Member:
    """One recording of a population."""

    file: File
    quality: Quality
    speaker: str
    session: str
    sex: str
    """As listed, or else judged from the speaker's voice."""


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
    unusable: tuple[Unusable, ...]


@dataclass(frozen=True)
class _Format1:
    """What release 0.1.0 stored in place of remarks."""

    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Population:
    name: str
    source: str
    members: tuple[Member, ...]
    each_file_is_a_session: bool = False
    remarks: tuple[Remark, ...] = ()
    unusable: tuple[Unusable, ...] = ()
    """Listed, and left out on the user's word."""
    revision: int = 1
    """Of the audio code that measured it."""
    fingerprints: list[Array] = field(default_factory=list)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(one.message for one in self.remarks)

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
            name=self.name,
            source=self.source,
            speakers=len({member.speaker for member in members}),
            sessions=len({(member.speaker, member.session) for member in members}),
            recordings=len(members),
            with_two_sessions={sex: repeats[sex] for sex in "FM"},
            columns={n: sorted({m.file.listed.value(n) for m in members})[:12] for n in names},
            notes=self.notes,
            unusable=self.unusable,
        )

    def stored(self) -> tuple["Population", Arrays]:
        prints = arrays.prefixed("prints", arrays.joined(self.fingerprints))
        return replace(self, fingerprints=[]), prints

    @classmethod
    def load(cls, path: Path) -> "Population":
        """As it was stored, by whatever revision."""
        header, stored = arrays.load(path, cls, "prints/")
        remarks = header.remarks or tuple(
            Remark("note", note) for note in arrays.load(path, _Format1, ())[0].notes
        )
        prints = arrays.parted(arrays.under("prints", stored))
        return replace(header, remarks=remarks, fingerprints=prints)

    def require_sessions(self) -> None:
        if not all(member.session for member in self.members):
            raise SourceError(
                f"{self.name} names no sessions, and same-speaker trials must join two. Add "
                "a session column or folder level, or, if every file was recorded on a different "
                "occasion, say so with --each-file-is-a-session."
            )

    def require_usable(self) -> None:
        self.require_sessions()
        if (count := repeat_speakers(self.members).total()) < LEAST_USABLE:
            raise SourceError(
                f"The population {self.name} is too small: {count} of its speakers have two "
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
