"""Which cuts of a population enrol and which test, in an evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from forensic_spk.errors import SourceError
from forensic_spk.populations.cuts import Cut
from forensic_spk.populations.population import Member, filtered

UTTERANCE_S = 6.0
ENROLMENT_S = 25.0
Item = tuple[Member, Cut]


@dataclass(frozen=True)
class Protocol:
    """By default, each session's recording meets those of every other session."""

    where: tuple[str, ...] = ()
    questioned_condition: str = ""
    known_condition: str = ""
    utterances: int = 0
    """If set, a speaker enrols on 25 s of one recording and is tested on this many utterances."""
    within_session: bool = False
    """Test on the end of the recording whose start enrols. It flatters every system."""
    speakers: int = 0
    """Use only this many speakers, of both sexes in turn."""
    each_file_is_a_session: bool = False

    def __post_init__(self) -> None:
        if self.within_session and self.questioned_condition != self.known_condition:
            raise SourceError("Within a session, both sides come from one recording and condition.")

    def items(self, members: Sequence[Member]) -> tuple[list[Item], list[Item]]:
        """The questioned and the known items. A speaker's first known item enrols in a gallery."""
        members = filtered(members, self.where)
        tests, known = (
            _by_speaker(members, c) for c in (self.questioned_condition, self.known_condition)
        )
        drawn = {name: self._draw(tests.get(name, []), own) for name, own in known.items()}
        names = [name for name, (_, enrolments) in drawn.items() if enrolments]
        if self.speakers:
            tested = [
                name
                for name in names
                if drawn[name][0]
                and (self.utterances or self.within_session or len(known[name]) > 1)
            ]
            sexes = ([name for name in tested if known[name][0].sex == sex] for sex in "FM")
            names = [name for pair in zip_longest(*sexes) for name in pair if name][: self.speakers]
            if len(names) < self.speakers:
                raise SourceError(
                    f"Only {len(names)} speakers have enough speech, not {self.speakers}."
                )
        return [item for name in names for item in drawn[name][0]], [
            item for name in names for item in drawn[name][1]
        ]

    def _draw(self, tests: list[Member], known: list[Member]) -> tuple[list[Item], list[Item]]:
        if not (self.utterances or self.within_session):
            return [(m, Cut(m.file)) for m in tests], [(m, Cut(m.file)) for m in known]
        count = self.utterances or 1
        if not self.within_session:
            others = [
                item for m in tests if m.session != known[0].session for item in _utterances(m)
            ]
            return others[:count], [(known[0], Cut(known[0].file, ENROLMENT_S))]
        member = max(known, key=lambda m: m.quality.net_speech_s)
        left_s = member.quality.net_speech_s - count * UTTERANCE_S
        if left_s < UTTERANCE_S:
            return [], []
        # As a session of their own, so that the trials are allowed.
        ends = [(replace(m, session=f"{m.session}, end"), cut) for m, cut in _utterances(member)]
        return ends[:count], [(member, Cut(member.file, min(ENROLMENT_S, left_s)))]


def _by_speaker(members: Sequence[Member], condition: str) -> dict[str, list[Member]]:
    """Each speaker's recordings: of each session, the one with the most speech."""
    members = filtered(members, [f"condition={condition}"] if condition else [])
    ordered = sorted(
        members, key=lambda m: (m.speaker, m.session, m.quality.net_speech_s, m.file.sha256)
    )
    speakers: dict[str, list[Member]] = {}
    for member in {(m.speaker, m.session): m for m in ordered}.values():
        speakers.setdefault(member.speaker, []).append(member)
    return speakers


def _utterances(member: Member) -> list[Item]:
    """From the end backwards. A short file is one utterance."""
    net_s = member.quality.net_speech_s
    starts = [round(net_s - UTTERANCE_S * (n + 1), 2) for n in range(int(net_s / UTTERANCE_S))]
    return [(member, Cut(member.file, UTTERANCE_S, start_s)) for start_s in starts or [0.0]]
