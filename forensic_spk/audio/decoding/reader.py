"""Decoding a track packet by packet, with silence wherever the file's clock has no audio."""

from dataclasses import dataclass, field

import av
from av.audio.stream import AudioStream

from forensic_spk.audio.decoding.containers import Opened, unedited_s
from forensic_spk.audio.decoding.sink import Sink
from forensic_spk.audio.decoding.structure import SLACK_BYTES, leftover
from forensic_spk.audio.facts import Range, clock
from forensic_spk.remarks import Remark, remark

# Containers round their timestamps, so smaller jumps are no gaps.
GAP_S = 0.05
# Frames build on those before them, so the first after damage decode to loud nonsense.
RECOVERY_S = 0.15
# No frame of MPEG audio or AAC at a rate that is used in practice is this long.
LONGEST_FRAME_BYTES = 2900
SLACK_S = 0.5
"""Encoders add this much at most, before and after the audio."""
# Other containers state no length for a track, and FFmpeg's figure for them is a guess.
STATES_LENGTH = ("ape", "au", "flac", "mov", "nistsphere", "tta", "wv")


@dataclass
class Log:
    """What the parts of a file add up to. Times are on the file's clock."""

    start_s: float = 0.0
    bytes: int = 0
    gaps: list[Range] = field(default_factory=list)
    failures: list[float] = field(default_factory=list)
    joins: list[float] = field(default_factory=list)
    findings: list[Remark] = field(default_factory=list)


class Reader:
    """Reads one part of a file into `sink`, and notes in `log` what it meets."""

    def __init__(self, opened: Opened, track: int, sink: Sink, log: Log) -> None:
        self._opened, self._track, self._sink, self._log = opened, track, sink, log
        self._stream = opened.container.streams.audio[track - 1]
        self._is_amr = self._stream.codec_context.codec.canonical_name.startswith("amr")
        self._is_bare = opened.kind in ("mp3", "aac")
        self._has_tail = False
        self._first_s = self._audio_from_s = sink.time_s
        # A player's clock starts with the first of all the tracks, pictures included.
        self._zero_s = (opened.container.start_time or 0) / av.time_base
        self._stated_start_s = float((self._stream.start_time or 0) * (self._stream.time_base or 0))
        self._expected_s: float | None = None
        """The timestamp that the next frame should have."""
        self._origin_s: float | None = None
        """Timestamps less times in the sink."""

    def run(self) -> None:
        try:
            for packet in self._opened.container.demux(self._stream):
                self._packet(packet)
        except av.FFmpegError:
            self._log.failures.append(self._sink.time_s)
        self._sink.flush()
        self._log.findings += [*self._opened.findings, *self._length_findings()]

    def _packet(self, packet: "av.Packet[AudioStream]") -> None:
        sink, log, size = self._sink, self._log, packet.size
        if size > LONGEST_FRAME_BYTES and self._is_bare:
            if self._is_last(packet):
                self._ends_at(packet.pos or 0)
                return
            self._lost_bytes(bytes(packet))
        else:
            log.bytes += size
        try:
            frames = packet.decode()
        except av.FFmpegError:
            if any(content := bytes(packet)) or not self._is_last(packet):
                self._undecodable(content)
            else:
                self._ends_at(packet.pos or 0)
            return
        for frame in frames:
            length_s = frame.samples / frame.rate
            if (start_s := frame.time) is not None:
                if self._expected_s is None or abs(start_s - self._expected_s) > GAP_S:
                    self._jump(start_s)
                self._expected_s = start_s + length_s
            if log.failures and sink.time_s - log.failures[-1] < RECOVERY_S:
                sink.silence(length_s)
            else:
                sink.write(frame, length_s)

        if frames and self._opened.kind == "flac":
            # FFmpeg hands on whatever follows the last frame as part of it.
            most = 4 * frames[0].samples * frames[0].layout.nb_channels + SLACK_BYTES
            if size > most:
                self._ends_at((packet.pos or 0) + most)

    def _is_last(self, packet: "av.Packet[AudioStream]") -> bool:
        return (packet.pos or 0) + packet.size + SLACK_BYTES >= self._opened.part.size

    def _ends_at(self, position: int) -> None:
        """What follows is not audio, though FFmpeg may have counted it into the length."""
        self._has_tail = True
        if finding := leftover(self._opened.part, position):
            self._log.findings.append(finding)

    def _jump(self, start_s: float) -> None:
        sink, expected_s = self._sink, self._expected_s
        if self._origin_s is None:
            late_s = start_s - self._zero_s - (sink.time_s - self._first_s)
            # A decoder that drops its first frames does not make the track late.
            if min(late_s, self._stated_start_s - self._zero_s) > GAP_S:
                sink.silence(late_s)
                self._audio_from_s += late_s
                self._log.start_s += late_s * (not self._first_s)
        elif expected_s is not None and start_s > expected_s - SLACK_S:
            # A timestamp that only makes up for an early one is jitter: nothing is missing.
            behind_s = start_s - self._origin_s - sink.time_s
            if (missing_s := min(start_s - expected_s, behind_s)) > GAP_S:
                self._gap(missing_s)
            return
        elif expected_s is not None:
            self._log.joins.append(sink.time_s)
        self._origin_s = start_s - sink.time_s

    def _undecodable(self, content: bytes) -> None:
        if self._is_amr and len(content) < 13:
            # Silence suppression: comfort-noise and no-data frames are 20 ms of pause.
            self._sink.silence(0.02)
            self._expected_s = None
        elif self._opened.kind == "mp3" and b"ID3" in content:
            self._log.joins.append(self._sink.time_s)
        # One byte pads a chunk.
        elif len(content) > 1 and not content.startswith((b"TAG", b"APETAGEX", b"LYRICS")):
            self._log.failures.append(self._sink.time_s)

    def _lost_bytes(self, content: bytes) -> None:
        """A bare stream has no timestamps: the bytes skipped tell how much time is lost."""
        is_tag = b"ID3" in content[:LONGEST_FRAME_BYTES] or content.startswith(b"APETAGEX")
        if self._log.bytes and not is_tag:
            self._gap(len(content) * self._sink.time_s / self._log.bytes)
            self._log.bytes += len(content)
            self._expected_s = None

    def _gap(self, length_s: float) -> None:
        gaps, now_s = self._log.gaps, self._sink.time_s
        if gaps and now_s - gaps[-1][1] < 0.2:
            gaps[-1] = (gaps[-1][0], now_s + length_s)
        else:
            gaps.append((now_s, now_s + length_s))
        self._sink.silence(length_s)

    def _length_findings(self) -> list[Remark]:
        kind, stream = self._opened.kind, self._stream
        # An MP3 states its length only in a first frame, which also sets the start time.
        if not (kind in STATES_LENGTH or (kind == "mp3" and stream.start_time)):
            return []
        read_s = self._sink.time_s - self._audio_from_s
        declared_s = float((stream.duration or 0) * (stream.time_base or 0))
        found = []
        if declared_s - read_s > SLACK_S and not self._has_tail:
            found.append(
                remark(
                    "truncated",
                    "The file is cut off: it declares {declared} and ends at {end}.",
                    declared=clock(declared_s),
                    end=clock(read_s),
                )
            )
        if declared_s and read_s - declared_s > SLACK_S:
            found.append(
                remark(
                    "stale-length", "Audio continues past the declared length. All of it was read."
                )
            )
        played_s = max(declared_s, read_s)
        if (
            kind == "mov"
            and (hidden_s := unedited_s(self._opened.part, self._track) - played_s) > SLACK_S
        ):
            found.append(
                remark(
                    "hidden",
                    "An edit list hides about {length} s of audio that the file still holds. "
                    "It was not analysed. FFmpeg plays it with -ignore_editlist 1.",
                    length=f"{hidden_s:.1f}",
                )
            )
        return found
