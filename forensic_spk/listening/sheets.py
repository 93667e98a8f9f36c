"""All that the page shows of one exhibit, beside its sound."""

from dataclasses import dataclass, replace

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio import spans
from forensic_spk.audio.facts import LeftOut, Range, Turn, clock
from forensic_spk.audio.left_out import inside
from forensic_spk.audio.recording import LEAST_SPEECH_S, REVISION, Recording, read_channels
from forensic_spk.audio.signal import Signal
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import selection_now
from forensic_spk.casework.records import Exhibit, Role
from forensic_spk.diarization.screening import screened
from forensic_spk.diarization.turns import proposal_key, proposals
from forensic_spk.listening.edits import Origin, alone
from forensic_spk.listening.sound import Sound
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System
from forensic_spk.text import printable

MOST_PROPOSED = 4
"""The page cannot diarize, so it carries the turns for each number of speakers up to this."""
SPEECH_FOR_A_SPEAKER_S = 3.0


@dataclass(frozen=True)
class Finding:
    message: str
    places: tuple[Range, ...]


@dataclass(frozen=True)
class Sheet:
    """As `Sheet` in the script's types.d.ts."""

    origin: Origin
    role: Role
    title: str
    facts: str
    withdrawn: str
    sound: Sound
    ranges: list[Range]
    one_voice: bool
    speaker: str
    """The one whose turns the ranges are, if there is one."""
    speech: list[Range]
    """On the whole channel: what other ranges would choose from."""
    analysed: list[Range]
    least_speech_s: float
    left_out: list[LeftOut]
    findings: list[Finding]
    turns: list[Turn]
    proposed_by: str
    """The system. Empty where the turns are the examiner's."""
    proposals: list[list[Turn]]


@dataclass(frozen=True)
class _Heard:
    """Of a whole channel."""

    left_out: tuple[LeftOut, ...]
    proposals: list[list[Turn]]
    """The likeliest first."""


def block_key(case: Case, exhibit: Exhibit) -> str:
    """Starts the names of its blocks. An old page never finds another channel's sound by it."""
    return f"{exhibit.id}-{Origin.of(case, exhibit).head[:12]}"


def read_sheet(case: Case, system: System, exhibit: Exhibit) -> tuple[Sheet, Signal]:
    stored, selection = exhibit.description, selection_now(case, exhibit)
    channel = replace(selection, track=stored.track, channel=stored.channel, ranges=())
    (whole,) = read_channels(case.checked(exhibit.path), exhibit.name, channel, case.scratch)
    signal = whole.voice.signal
    heard = _listen(case, system, exhibit, whole)
    everything = np.array([[0, signal.duration_s]])
    ranges = spans.merged(selection.ranges) if selection.ranges else everything
    # What another revision measured is measured again before the next comparison.
    left_out = stored.left_out if stored.revision == REVISION else inside(heard.left_out, ranges)
    # Inside the selection the trail says what is left out. Outside it, nothing is on record.
    marks = [
        *left_out,
        *inside(whole.left_out, ranges),
        *inside(heard.left_out, spans.difference(everything, ranges)),
    ]
    # The page lists what is left out with its places, so a finding that says as much is spared.
    findings = [one for one in stored.findings if all(one.code != mark.code for mark in marks)]
    labels = dict.fromkeys(turn.label for turn in exhibit.turns if selection.ranges)
    speaker = next((one for one in labels if alone(exhibit.turns, one) == selection.ranges), "")
    turns = exhibit.turns or heard.proposals[0]
    sheet = Sheet(
        origin=Origin.of(case, exhibit),
        role=exhibit.role,
        title=printable(f"{exhibit.id} {exhibit.name} · {exhibit.speaker or 'questioned'}"),
        facts=printable(_facts(exhibit, signal)),
        withdrawn=printable(exhibit.withdrawn),
        sound=Sound.of(block_key(case, exhibit), signal),
        ranges=_listed(spans.merged(selection.ranges)),
        one_voice=selection.one_voice,
        speaker=printable(speaker),
        speech=_listed(whole.without(heard.left_out).voice.spans),
        analysed=_listed(whole.without(left_out).voice.within(ranges).spans),
        least_speech_s=LEAST_SPEECH_S,
        left_out=list(dict.fromkeys(marks)),
        findings=[Finding(printable(one.message), one.places) for one in findings],
        turns=[replace(one, label=printable(one.label)) for one in turns],
        proposed_by="" if exhibit.turns else system.spec.name,
        proposals=[] if exhibit.turns else heard.proposals,
    )
    return sheet, signal


def _listen(case: Case, system: System, exhibit: Exhibit, whole: Recording) -> _Heard:
    def work() -> tuple[_Heard, Arrays]:
        most = min(int(whole.voice.net_speech_s / SPEECH_FOR_A_SPEAKER_S), MOST_PROPOSED)
        counts = [None, *range(1, most + 1)]
        found = proposals(system, whole.voice, counts) if whole.has_speech else [[]]
        by_count: dict[int, list[Turn]] = {}
        for turns in found:
            by_count.setdefault(len({turn.label for turn in turns}), turns)
        return _Heard(screened(whole).left_out, list(by_count.values())), {}

    audio = (exhibit.sha256, whole.track, whole.channel, exhibit.selection.raw)
    key = files.digest("listening", audio, whole.voice.spans.tolist(), proposal_key(system))
    return Cache(case.folder / "cache").fetch(key, _Heard, work)[0]


def _facts(exhibit: Exhibit, signal: Signal) -> str:
    found, form = exhibit.description, exhibit.description.format
    facts = [
        exhibit.mark and f"Mark {exhibit.mark}",
        exhibit.recorded and f"Recorded {exhibit.recorded}",
        clock(signal.duration_s),
        f"{form.codec} at {form.rate_hz / 1000:g} kHz",
        form.rate_hz != signal.rate_hz and f"analysed and played at {signal.rate_hz / 1000:g} kHz",
        form.tracks > 1 and f"track {found.track} of {form.tracks}",
        form.channels > 1 and f"channel {found.channel} of {form.channels}",
        f"SHA-256 {exhibit.sha256[:12]}",
    ]
    return " · ".join(fact for fact in facts if fact)


def _listed(stretches: Array) -> list[Range]:
    return [(start, end) for start, end in stretches.round(6).tolist()]
