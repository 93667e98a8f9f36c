"""Decoding one track whole, on its true timeline, with a finding for whatever was wrong."""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from forensic_spk.api import Array
from forensic_spk.audio.decoding.containers import Opened, open_container
from forensic_spk.audio.decoding.sink import Sink, check_length
from forensic_spk.audio.facts import Format, RawFormat, clock
from forensic_spk.audio.signal import Signal
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark

# Containers round their timestamps, so smaller jumps are no gaps.
GAP_S = 0.05
# Frames build on those before them, so the first after damage decode to loud nonsense.
RECOVERY_S = 0.15
# No frame of MPEG audio or AAC at a rate that is used in practice is this long.
LONGEST_FRAME_BYTES = 2900
# These state no length, and FFmpeg's figure for them is a guess from the bit rate.
NO_LENGTH = ("aac", "ac3", "amr", "mpeg", "mpegts", "wav")


@dataclass(frozen=True)
class Decoded:
    format: Format
    channels: list[Signal]
    """At 8 kHz where the file's rate is no higher, else at 16 kHz."""
    clipping: list[Array]
    """For each channel, rows of a moment and the seconds that are clipped around it."""
    findings: list[Remark]


def decode(
    path: Path, name: str, track: int = 1, raw: RawFormat | None = None, scratch: Path | None = None
) -> Decoded:
    """Decode every channel of one track. Channels are never mixed."""
    if not path.is_file():
        raise AudioError(f"{name} is not a file." if path.exists() else f"{path} does not exist.")
    if not path.stat().st_size:
        raise AudioError(f"{name} is empty (0 bytes). Ask for a new copy.")
    with path.open("rb") as file:
        opened = open_container(file, name, raw)
        with opened.container as container:
            streams = container.streams.audio
            if not streams:
                raise AudioError(f"{name} has no audio track.")
            if not 1 <= track <= len(streams):
                raise AudioError(f"{name} has no track {track}: it has {len(streams)}.")
            if streams[track - 1].codec_context is None:
                raise AudioError(f"{name} uses a codec that fspk cannot decode. Export it as PCM.")
            declared_s = _declared_s(opened, streams[track - 1])
            check_length(name, declared_s)
            reader = _Reader(name, opened.kind, streams[track - 1], scratch)
            reader.run(container)
            return reader.result(opened, declared_s)


def _declared_s(opened: Opened, stream: AudioStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (opened.container.duration or 0) / av.time_base


class _Reader:
    """Feeds packets to the decoder, and puts silence where audio is missing."""

    def __init__(self, name: str, kind: str, stream: AudioStream, scratch: Path | None) -> None:
        self.name, self.kind, self.stream = name, kind, stream
        self.codec = stream.codec_context.codec.canonical_name
        self.sink = Sink(name, scratch)
        self.gaps: list[tuple[float, float]] = []
        self.failures: list[float] = []
        self.joins: list[float] = []
        self.bytes = 0
        self.expected_s: float | None = None

    def run(self, container: InputContainer) -> None:
        try:
            for packet in container.demux(self.stream):
                self._packet(packet)
        except av.FFmpegError:
            self.failures.append(self.sink.time_s)
        self.sink.flush()

    def _packet(self, packet: "av.Packet[AudioStream]") -> None:
        size = packet.size
        if size > LONGEST_FRAME_BYTES and self.kind in ("mp3", "aac"):
            self._lost_bytes(bytes(packet))
        else:
            self.bytes += size
        try:
            frames = packet.decode()
        except av.FFmpegError:
            if self.codec.startswith("amr") and size < 13:
                # Silence suppression: comfort-noise and no-data frames are 20 ms of pause.
                self.sink.silence(0.02)
                self.expected_s = None
            elif self.kind == "mp3" and b"ID3" in bytes(packet):
                self.joins.append(self.sink.time_s)
            elif not bytes(packet).startswith((b"TAG", b"APETAGEX")):
                self.failures.append(self.sink.time_s)
            return
        for frame in frames:
            start_s = frame.time
            if start_s is not None:
                if self.expected_s is not None and start_s - self.expected_s > GAP_S:
                    self._gap(start_s - self.expected_s)
                self.expected_s = start_s + frame.samples / frame.rate
            if self.failures and self.sink.time_s - self.failures[-1] < RECOVERY_S:
                self.sink.silence(frame.samples / frame.rate)
            else:
                self.sink.write(frame)

    def _lost_bytes(self, content: bytes) -> None:
        """A bare stream has no timestamps: the bytes skipped tell how much time is lost."""
        if self.bytes and b"ID3" not in content[:LONGEST_FRAME_BYTES]:
            self._gap(len(content) * self.sink.time_s / self.bytes)
            self.bytes += len(content)
            self.expected_s = None

    def _gap(self, length_s: float) -> None:
        if self.gaps and self.sink.time_s - sum(self.gaps[-1]) < 0.2:
            self.gaps[-1] = (self.gaps[-1][0], self.gaps[-1][1] + length_s)
        else:
            self.gaps.append((self.sink.time_s, length_s))
        self.sink.silence(length_s)

    def result(self, opened: Opened, declared_s: float) -> Decoded:
        sink, duration_s = self.sink, self.sink.time_s
        if not sink.channels:
            raise AudioError(f"{self.name} holds no audio that can be decoded.")
        found = {finding.code: finding.message for finding in opened.findings}
        # An MP3 states its length only in a first frame, which also sets the start time.
        stated = self.kind not in NO_LENGTH and (self.kind != "mp3" or self.stream.start_time)
        if stated and declared_s - duration_s > 0.5:
            found["truncated"] = (
                f"The file is cut off: it declares {clock(declared_s)} "
                f"and ends at {clock(duration_s)}."
            )
        if stated and duration_s - declared_s > 0.5 and declared_s:
            found["stale-length"] = "Audio continues past the declared length. All of it was read."
        if self.gaps:
            found["gap"] = (
                f"{sum(length for _, length in self.gaps):.1f} s of audio is missing at "
                f"{_times([start for start, _ in self.gaps])}. Silence keeps its place."
            )
        if failures := [t for t in self.failures if t < duration_s or "truncated" not in found]:
            found["damaged"] = f"Damaged data could not be decoded at {_times(failures)}."
        if joins := [t for t in self.joins if t < duration_s]:
            found["joined"] = f"A second header stands at {_times(joins)}: files were joined."
        if len(sink.rates_hz) > 1:
            rates = " to ".join(map(str, sink.rates_hz[:4]))
            found["rate-change"] = f"The sample rate changes from {rates} Hz: files were joined."
        if sink.peak > 4:
            found["beyond-full-scale"] = f"Samples reach {sink.peak:.0f} times full scale."
        channels = len(sink.channels)
        tracks = len(opened.container.streams.audio)
        kbit_s = round(self.bytes / 125 / duration_s / channels, 1)
        return Decoded(
            Format(self.kind, self.codec, sink.rates_hz[0], channels, tracks, duration_s, kbit_s),
            sink.channels,
            [np.vstack(rows) for rows in sink.clipping],
            [Remark(code, message) for code, message in found.items()],
        )


def _times(times_s: list[float]) -> str:
    places = list(dict.fromkeys(map(clock, times_s)))
    return ", ".join(places[:3]) + (f" and {len(places) - 3} more places" if places[3:] else "")
