"""Decoding a file's tracks whole, on its own clock, with a finding for whatever was wrong."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.decoding.containers import Opened, open_container, read_tags
from forensic_spk.audio.decoding.reader import Log, Reader
from forensic_spk.audio.decoding.sink import Sink
from forensic_spk.audio.decoding.structure import Part, split, unread
from forensic_spk.audio.facts import Format, RawFormat, clocks, located
from forensic_spk.audio.signal import Signal
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark, remark


@dataclass(frozen=True)
class Decoded:
    format: Format
    channels: list[Signal]
    """At 8 kHz where the file's rate is no higher, else at 16 kHz."""
    clipping: list[Array]
    """For each channel, rows of a moment and the seconds that are clipped around it."""
    findings: list[Remark]
    tags: dict[str, str]


class _UndecodableTrackError(AudioError):
    def __init__(self, message: str, tracks: int) -> None:
        super().__init__(message)
        self.tracks = tracks


def decode_tracks(
    path: Path, name: str, track: int | None, raw: RawFormat | None, scratch: Path | None = None
) -> dict[int, Decoded]:
    """That track, or else every one that can be decoded, by number."""
    if track:
        return {track: decode(path, name, track, raw, scratch)}
    decoded: dict[int, Decoded] = {}
    failed: dict[int, AudioError] = {}
    number, tracks = 0, 1
    while (number := number + 1) <= tracks:
        try:
            decoded[number] = decode(path, name, number, raw, scratch)
            tracks = decoded[number].format.tracks
        except _UndecodableTrackError as error:
            failed[number], tracks = error, error.tracks
    if not decoded:
        raise AudioError(str(failed[1]))
    skipped = [
        remark("skipped-track", "Track {track} cannot be decoded, and was not read.", track=number)
        for number in failed
    ]
    return {n: replace(one, findings=one.findings + skipped) for n, one in decoded.items()}


def decode(
    path: Path, name: str, track: int = 1, raw: RawFormat | None = None, scratch: Path | None = None
) -> Decoded:
    """Decode every channel of one track. Channels are never mixed."""
    if not path.is_file():
        raise AudioError(f"{name} is not a file." if path.exists() else f"{path} does not exist.")
    if not (size := path.stat().st_size):
        raise AudioError(f"{name} is empty (0 bytes). Ask for a new copy.")
    log = Log()
    with path.open("rb") as file:
        first, *later = split(file, name)
        opened = open_container(first, name, raw)
        with opened.container as container:
            codec, tracks = _codec(opened, name, track), len(container.streams.audio)
            tags = read_tags(container, track)
            sink = Sink(name, size, tracks, scratch)
            Reader(opened, track, sink, log).run()
        for part in later:
            _read_joined(part, name, track, sink, log)
    if not sink.channels:
        raise _UndecodableTrackError(f"{name} holds no audio that can be decoded.", tracks)
    channels, duration_s = len(sink.channels), sink.time_s
    kbit_s = round(log.bytes / 125 / (duration_s - log.start_s) / channels, 1)
    form = Format(
        opened.kind, codec, sink.rates_hz[0], channels, tracks, duration_s, kbit_s, log.start_s
    )
    findings = list(dict.fromkeys([*log.findings, *_findings(log, sink)]))
    return Decoded(form, sink.channels, [np.vstack(rows) for rows in sink.clipping], findings, tags)


def _codec(opened: Opened, name: str, track: int) -> str:
    if not (streams := opened.container.streams.audio):
        raise AudioError(f"{name} has no audio track.")
    if not 1 <= track <= len(streams):
        raise AudioError(f"{name} has no track {track}: it has {len(streams)}.")
    if streams[track - 1].codec_context is None:
        raise _UndecodableTrackError(
            f"{name} uses a codec that fspk cannot decode, as EVS and Apple's spatial audio are. "
            "Export it as PCM WAV with the device or software that made it.",
            len(streams),
        )
    return streams[track - 1].codec_context.codec.canonical_name


def _read_joined(part: Part, name: str, track: int, sink: Sink, log: Log) -> None:
    with ExitStack() as stack:
        try:
            opened = open_container(part, name, None)
            stack.enter_context(opened.container)
            _codec(opened, name, track)
        except AudioError:
            log.findings.append(unread(part.size))
            return
        log.joins.append(sink.time_s)
        Reader(opened, track, sink, log).run()


def _findings(log: Log, sink: Sink) -> Iterator[Remark]:
    if log.start_s:
        late = remark(
            "late-start",
            "The audio starts {length} s into the file. Times are the file's, as a player shows.",
            length=f"{log.start_s:.1f}",
        )
        yield located(late, [(0.0, log.start_s)])
    if log.gaps:
        gap = remark(
            "gap",
            "{length} s of audio is missing at {times}. Silence keeps its place.",
            length=f"{sum(end - start for start, end in log.gaps):.1f}",
            times=clocks(start for start, _ in log.gaps),
        )
        yield located(gap, log.gaps)
    is_cut = any(finding.code == "truncated" for finding in log.findings)
    if failures := [t for t in log.failures if t < sink.time_s or not is_cut]:
        damaged = remark(
            "damaged", "Damaged data could not be decoded at {times}.", times=clocks(failures)
        )
        yield located(damaged, [(t, t) for t in failures])
    if joins := [t for t in log.joins if 0 < t < sink.time_s]:
        joined = remark(
            "joined",
            "A new header or a new clock starts at {times}, as where files are joined.",
            times=clocks(joins),
        )
        yield located(joined, [(t, t) for t in joins])
    if len(sink.rates_hz) > 1:
        yield remark(
            "rate-change",
            "The sample rate changes ({rates} Hz), as where files are joined.",
            rates=", ".join(map(str, sink.rates_hz[:4])),
        )
    if sink.peak > 4:
        yield remark(
            "beyond-full-scale", "Samples reach {peak} times full scale.", peak=round(sink.peak)
        )
