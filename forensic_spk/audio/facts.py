"""What is said and found about a recording. Plain data: a case stores all of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from forensic_spk.remarks import Remark

Range: TypeAlias = tuple[float, float]
MAX_HOURS = 24
MAX_PLACES = 200


@dataclass(frozen=True)
class LeftOut:
    """Sound inside the selection that is not the speaker's speech."""

    code: str
    """overlap, leak, music, tones or not-speech."""
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Turn:
    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True)
class RawFormat:
    """The examiner's statement of what a headerless file holds."""

    codec: str
    rate_hz: int
    channels: int = 1


@dataclass(frozen=True)
class Selection:
    """Which audio of a file to analyse. Tracks and channels count from 1."""

    track: int | None = None
    channel: int | None = None
    ranges: tuple[Range, ...] = ()
    """Start and end in seconds. Empty means the whole recording."""
    raw: RawFormat | None = None
    one_voice: bool = False
    """The examiner has listened, and the selected audio holds one speaker."""

    def updated(self, changes: "Selection", *, whole: bool = False) -> "Selection":
        """With what `changes` sets. The word on one voice lapses if the audio changes."""
        chosen = replace(
            self,
            track=changes.track or self.track,
            channel=changes.channel or self.channel,
            ranges=changes.ranges or (() if whole else self.ranges),
        )
        return replace(chosen, one_voice=changes.one_voice or (self.one_voice and chosen == self))


@dataclass(frozen=True)
class Format:
    """One audio track as decoded."""

    container: str
    codec: str
    rate_hz: int
    channels: int
    tracks: int
    duration_s: float
    kbit_s: float
    """Per channel."""
    start_s: float = 0.0
    """Where its audio starts on the file's clock, which `duration_s` is on too."""


@dataclass(frozen=True)
class Quality:
    """Measured conditions of the selected speech."""

    net_speech_s: float
    low_hz: int
    high_hz: int
    snr_db: float
    clipped_fraction: float
    codec: str
    """The family of lossy codec that the file shows, or "none"."""
    pitch_hz: float
    reverb_s: float
    """Of a room in which speech dies away as slowly. Dry speech gives 0.1 to 0.25."""


@dataclass(frozen=True)
class Description:
    """All that is known of a recording without its samples."""

    format: Format
    track: int
    channel: int
    quality: Quality
    findings: tuple[Remark, ...]
    speech: tuple[Range, ...] = ()
    """What is analysed. Format 1 did not store it."""
    left_out: tuple[LeftOut, ...] = ()
    tags: dict[str, str] = field(default_factory=dict, hash=False)
    """What the file says of itself: encoder, software, dates."""
    revision: int = 1
    """Of the decoding, detection and measurement that gave all this."""


def clock(seconds: float) -> str:
    """A time as an audio editor shows it: 1:02.5, or 1:00:02.5."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02d}" if minutes >= 60 else str(minutes)
    return f"{hours}:{tenths / 10:04.1f}"


def clocks(times_s: Iterable[float]) -> str:
    """The first few of these times."""
    distinct = list(dict.fromkeys(map(clock, times_s)))
    return ", ".join(distinct[:3]) + f", ... ({len(distinct)})" * (len(distinct) > 3)


def located(finding: Remark, places: Iterable[Range]) -> Remark:
    rounded = dict.fromkeys((round(start, 2), round(end, 2)) for start, end in places)
    return replace(finding, places=tuple(rounded)[:MAX_PLACES])
