"""A recording ready for analysis: one channel, and the speech selected on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from forensic_spk.api import Array, Speech
from forensic_spk.audio import quality, spans
from forensic_spk.audio.acoustics import Acoustics, analyse
from forensic_spk.audio.decoding.decode import Decoded, decode_tracks
from forensic_spk.audio.detection.leak import find_leak
from forensic_spk.audio.detection.repeats import repeat_findings
from forensic_spk.audio.detection.speech import find_sounds, find_speech
from forensic_spk.audio.facts import Description, Format, LeftOut, Quality, Range, Selection, clock
from forensic_spk.audio.fingerprint import fingerprint
from forensic_spk.audio.left_out import as_left_out, inside, left_out_findings, stretches
from forensic_spk.audio.signal import Signal, resample
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark

REVISION = 2
"""Raise it when decoding, detection, measurement or simulation gives other numbers."""
LEAST_SPEECH_S = 0.5
PAUSE_S = 0.1
LEVEL = 0.05


@dataclass(frozen=True)
class Voice:
    """A signal and the spans of speech in it."""

    signal: Signal
    spans: Array

    @classmethod
    def find(cls, signal: Signal) -> "Voice":
        return cls(signal, find_speech(analyse(signal)))

    @classmethod
    def of(cls, speech: Speech) -> "Voice":
        return cls(Signal.of(speech.samples, speech.rate_hz), speech.spans)

    @property
    def net_speech_s(self) -> float:
        return spans.total(self.spans)

    def within(self, ranges: Array) -> "Voice":
        return replace(self, spans=spans.intersection(self.spans, ranges))

    def portion(self, start_s: float, end_s: float) -> "Voice":
        """The part between two amounts of net speech."""
        return replace(self, spans=spans.portion(self.spans, start_s, end_s))

    def pieces(self, length_s: float) -> list["Voice"]:
        """Evenly spaced pieces of that much speech which cover it all. A fifth more is let pass."""
        net_s = self.net_speech_s
        count = math.ceil(net_s / length_s - 0.2)
        if count <= 1:
            return [self]
        return [self.portion(s, s + length_s) for s in np.linspace(0, net_s - length_s, count)]

    def speech(self, rate_hz: int, pause_s: float = PAUSE_S) -> Speech:
        """What an extractor gets: long pauses shortened, no DC offset, a standard level."""
        kept = spans.merged(np.maximum(self.spans + np.array([-pause_s, pause_s]), 0))
        parts = [self.signal.read(start, end) for start, end in kept.tolist()]
        lengths = np.array([len(part) for part in parts]) / self.signal.rate_hz
        shifts = np.cumsum(lengths) - lengths - kept[:, 0]
        own = np.searchsorted(kept[:, 0], self.spans[:, 0], side="right") - 1
        samples = resample(np.concatenate(parts), self.signal.rate_hz, rate_hz)
        samples -= samples.mean()
        samples *= LEVEL / math.sqrt(float(samples @ samples) / len(samples) + 1e-18)
        return Speech(samples, rate_hz, self.spans + shifts[own, None])


@dataclass(frozen=True)
class Recording:
    """One channel of a file."""

    name: str
    format: Format
    track: int
    channel: int
    voice: Voice
    acoustics: Acoustics
    clipping: Array
    """Rows of a moment and the seconds that are clipped around it."""
    file_findings: tuple[Remark, ...]
    tags: dict[str, str]
    left_out: tuple[LeftOut, ...] = ()

    def within(self, selected: Sequence[Range]) -> "Recording":
        """With the speech in these ranges only. No range means all of it."""
        if not len(ranges := spans.merged(selected)):
            return self
        if ranges[-1, 0] >= self.format.duration_s:
            raise AudioError(
                f"{self.name} ends at {clock(self.format.duration_s)}, but a selected range starts "
                f"at {clock(ranges[-1, 0])}. Check that the ranges belong to this recording."
            )
        left_out = tuple(inside(self.left_out, ranges))
        return replace(self, voice=self.voice.within(ranges), left_out=left_out)

    def without(self, left_out: Sequence[LeftOut]) -> "Recording":
        """With these stretches taken from its speech too."""
        if not (new := [one for one in left_out if one not in self.left_out]):
            return self
        rest = spans.difference(self.voice.spans, stretches(new))
        return replace(self, voice=replace(self.voice, spans=rest), left_out=(*self.left_out, *new))

    @property
    def has_speech(self) -> bool:
        return self.voice.net_speech_s >= LEAST_SPEECH_S

    @cached_property
    def quality(self) -> Quality:
        voice = self.voice
        moments_s, clipped_s = self.clipping.T
        own_s = float(clipped_s[spans.contains(voice.spans, moments_s)].sum())
        clipped = own_s / max(voice.net_speech_s, LEAST_SPEECH_S)
        family = quality.codec_family(self.format)
        return quality.measure(voice.signal, self.acoustics, voice.spans, family, clipped)

    @cached_property
    def fingerprint(self) -> Array:
        return fingerprint(self.acoustics, self.voice.spans)

    @cached_property
    def description(self) -> Description:
        findings = (
            *self.file_findings,
            *quality.findings(self.format, self.quality),
            *left_out_findings(self.left_out),
            *repeat_findings(self.voice.signal, self.acoustics, self.voice.spans),
        )
        return Description(
            self.format,
            self.track,
            self.channel,
            self.quality,
            findings,
            speech=tuple(map(tuple, self.voice.spans.round(3).tolist())),
            left_out=self.left_out,
            tags=self.tags,
            revision=REVISION,
        )


def read_channels(
    path: Path, name: str, selection: Selection, scratch: Path | None = None
) -> list[Recording]:
    """Every channel of every track that `selection` leaves open, with speech or without."""
    tracks = decode_tracks(path, name, selection.track, selection.raw, scratch)
    found = [
        recording.within(selection.ranges)
        for track, decoded in tracks.items()
        for recording in _channels(name, decoded, track, selection)
    ]
    if not found:
        count = max(one.format.channels for one in tracks.values())
        raise AudioError(f"{name} has no channel {selection.channel}: it has {count}.")
    return found


def _channels(name: str, decoded: Decoded, track: int, selection: Selection) -> Iterator[Recording]:
    heard = [analyse(signal) for signal in decoded.channels]
    for index, (signal, acoustics) in enumerate(zip(decoded.channels, heard, strict=True)):
        if selection.channel not in (None, index + 1):
            continue
        speech, left_out = find_sounds(acoustics)
        for other in heard[:index] + heard[index + 1 :]:
            leak = find_leak(acoustics, speech, other)
            left_out += as_left_out("leak", leak)
            speech = spans.difference(speech, leak)
        clipping, findings = decoded.clipping[index], tuple(decoded.findings)
        yield Recording(
            name,
            decoded.format,
            track,
            index + 1,
            Voice(signal, speech),
            acoustics,
            clipping,
            findings,
            decoded.tags,
            tuple(left_out),
        )
