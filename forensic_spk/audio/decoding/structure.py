"""What a file's bytes say that FFmpeg does not pass on: joins, lengths and leftovers."""

import os
import re
import struct
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import BinaryIO, Literal

from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark, remark

# How each kind of file starts, in enough bytes that no audio holds them by chance.
STARTS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rb"RIFF....WAVE",
        rb"RIFF....AVI ",
        rb"RF64....WAVE",
        rb"riff\x2e\x91\xcf\x11",
        rb"FORM....AIF[FC]",
        rb"caff\0\x01\0\0",
        rb"\.snd\0\0\0",
        rb"NIST_1A\n",
        rb"fLaC[\0\x80]\0\0\x22",
        rb"OggS\0\x02\0{8}",
        rb"#!AMR(-WB)?\n",
        rb"\x1a\x45\xdf\xa3.{,48}\x42\x82",
        rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
        rb"FLV\x01.\0\0\0\x09",
    )
]
ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf11")
MATROSKA_SEGMENT = bytes.fromhex("18538067")
MAX_PARTS = 1000
BLOCK_BYTES = 1 << 22
OPEN_BOXES = (b"mdat", b"moov", b"moof")
"""Those in which an MP4 may have been cut off."""
SLACK_BYTES = 512
"""Less than this after the audio is padding or a short tag."""


class Part:
    """A stretch of a file, read as if it were one.

    It has no name, so that content alone decides the format in FFmpeg.
    """

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._start, self._position = file, start, 0
        self.size = end - start

    def at(self, position: int, count: int) -> bytes:
        if not 0 <= position < self.size:
            return b""
        self._file.seek(self._start + position)
        return self._file.read(min(count, self.size - position))

    def read(self, count: int) -> bytes:
        content = self.at(self._position, count)
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max((0, self._position, self.size)[whence] + offset, 0)
        return self._position

    def tell(self) -> int:
        return self._position


def has_header(part: Part) -> bool:
    head = part.at(0, 64)
    return _is_mp4(part) or head[:3] == b"ID3" or any(start.match(head) for start in STARTS)


def split(file: BinaryIO, name: str) -> list[Part]:
    """The whole files of one kind that were joined end to end to make this one."""
    whole = Part(file, 0, file.seek(0, os.SEEK_END))
    head, starts = whole.at(0, 64), {0}
    if _is_mp4(whole):
        starts.update(position for position, kind, _ in _boxes(whole) if kind == b"ftyp")
    elif pattern := next((start for start in STARTS if start.match(head)), None):
        for block in range(0, whole.size, BLOCK_BYTES):
            found = pattern.finditer(whole.at(block, BLOCK_BYTES + len(head)))
            starts.update(block + one.start() for one in islice(found, MAX_PARTS + 1))
    if len(starts) > MAX_PARTS:
        raise AudioError(f"{name} is made of over {MAX_PARTS} joined files. Split it first.")
    if head.startswith(b"OggS"):
        # The first pages of streams that play together follow one another.
        starts -= {start + _ogg_page_bytes(whole.at(start, 282)) for start in starts}
    return [Part(file, start, end) for start, end in pairwise([*sorted(starts), whole.size])]


def wav_tag(part: Part) -> int | None:
    """The number of the codec, where the file is a WAV."""
    if not (STARTS[0].match(part.at(0, 12)) and (chunk := _find_chunk(part, b"fmt "))):
        return None
    return int.from_bytes(part.at(chunk[0], 2), "little")


def length_finding(part: Part) -> Remark | None:
    """Where the lengths that the file states do not account for its bytes."""
    head = part.at(0, 12)
    if wav_tag(part):
        return _wav_length(part)
    if head.startswith(b"OggS"):
        return _ogg_length(part)
    if head.startswith(b"FLV"):
        return None if _flv_is_whole(part) else _cut_short()
    if _is_mp4(part):
        return leftover(part, max((end for _, _, end in _boxes(part)), default=0))
    if not (declared := _declared_bytes(part)):
        return None
    return _cut(part.size, declared) if declared > part.size + 8 else leftover(part, declared)


def unread(count: int) -> Remark:
    return remark(
        "unread",
        "{count} bytes of the file are no part of the recording that it holds, and were not read.",
        count=f"{count:,}",
    )


def leftover(part: Part, position: int) -> Remark | None:
    """A finding if more than a tag or padding follows `position`."""
    if (tag := part.at(position, 10)).startswith(b"ID3"):
        position += 10 + sum(byte << 7 * i for i, byte in enumerate(reversed(tag[6:])))
    rest = part.at(position, BLOCK_BYTES)
    if len(rest.strip(b"\0\xff")) <= SLACK_BYTES or rest.startswith((b"APETAGEX", b"LYRICS")):
        return None
    return unread(part.size - position)


def _cut(present: int, declared: int) -> Remark:
    return remark(
        "truncated",
        "The file is cut off: it has {share}% of its declared length.",
        share=100 * present // declared,
    )


def _cut_short() -> Remark:
    return remark("truncated", "The file is cut off in the middle of its last block.")


def _declared_bytes(part: Part) -> int:
    """The whole file's size as its header gives it, or 0 where a recorder could not yet know it."""
    head = part.at(0, 4096)

    def field(start: int, count: int, order: Literal["little", "big"] = "little") -> int:
        size = int.from_bytes(head[start : start + count], order)
        return size if size < 0x7F000000 or (count > 4 and size < 1 << 50) else 0

    match head[:4]:
        case b"FORM":
            return (size := field(4, 4, "big")) and size + 8
        case b"RIFF":
            # Past a gigabyte, an AVI goes on in further chunks.
            return (size := field(4, 4)) and (size + 8) * (part.at(size + 8, 4) != b"RIFF")
        case b"RF64":
            return (size := field(20, 8)) and size + 8
        case b"riff":
            return field(16, 8)
        case b"caff":
            position = 8
            while len(header := part.at(position, 12)) == 12 and header[:4].isalpha():
                if (size := int.from_bytes(header[4:], "big", signed=True)) < 0:
                    return 0
                position += 12 + size
            return position
        case b"\x30\x26\xb2\x75" if (at := head.find(ASF_PROPERTIES)) > 0:
            is_broadcast = field(at + 88, 1) & 1
            return 0 if is_broadcast else field(at + 40, 8)
        case b"\x1a\x45\xdf\xa3" if (at := head.find(MATROSKA_SEGMENT) + 4) > 4:
            count = 9 - field(at, 1).bit_length()
            unknown = (1 << 7 * count) - 1
            size = int.from_bytes(head[at : at + count], "big") & unknown
            return 0 if size in (0, unknown) else at + count + size
    return 0


def _flv_is_whole(part: Part) -> bool:
    """Each tag states its size at its start, and again after its end."""
    size = int.from_bytes(part.at(part.size - 4, 4), "big")
    return int.from_bytes(part.at(part.size - 3 - size, 3), "big") + 11 == size


def _wav_length(part: Part) -> Remark | None:
    if not (data := _find_chunk(part, b"data")):
        return None
    start, declared = data
    present = part.size - start
    if declared == 0 or declared >= 0x7FFFF000 > present:
        return remark("no-length", "The header states no length. All of the file was read.")
    # Some recorders count the header as audio.
    if declared > part.size:
        return _cut(present, declared)
    end = position = start + declared
    # An odd chunk should be padded, and is not always.
    while size := _chunk_bytes(part, position) or _chunk_bytes(part, position := position + 1):
        position += size
    if position > end + 1 or part.at(end + declared % 2, 3) == b"ID3":
        return leftover(part, position - (part.at(position - 1, 3) == b"ID3"))
    if not leftover(part, end):
        return None
    return remark(
        "stale-length", "Audio continues past the length in the header. All of the file was read."
    )


def _chunk_bytes(part: Part, position: int) -> int:
    """The size of the RIFF chunk that starts there, with its header, or 0 if none does."""
    header = part.at(position, 8)
    size = 8 + int.from_bytes(header[4:], "little")
    return size if re.match(rb"[ -~]{4}", header) and position + size <= part.size else 0


def _find_chunk(part: Part, wanted: bytes) -> tuple[int, int] | None:
    """Where the body of a WAV's chunk starts, and its declared size."""
    position = 12
    while len(header := part.at(position, 8)) == 8 and header[:4].strip(b"\0"):
        kind, size = struct.unpack("<4sI", header)
        if kind == wanted:
            return position + 8, size
        position += 8 + size + size % 2
    return None


def _is_mp4(part: Part) -> bool:
    return part.at(4, 4) == b"ftyp"


def _boxes(part: Part) -> Iterator[tuple[int, bytes, int]]:
    """The start, kind and end of an MP4's outer boxes (ISO/IEC 14496-12)."""
    position = 0
    while re.match(rb"....[ -~]{4}", header := part.at(position, 16), re.DOTALL):
        size = int.from_bytes(header[:4], "big") or part.size - position
        size = int.from_bytes(header[8:], "big") if size == 1 else size
        if size < 8 or (position + size > part.size and header[4:8] not in OPEN_BOXES):
            return
        yield position, header[4:8], position + size
        position += size


def _ogg_length(part: Part) -> Remark | None:
    """Only a broken last page shows a cut: many telephones flag no page as the last (RFC 3533)."""
    for end in range(part.size, 0, -BLOCK_BYTES):
        start = max(end - BLOCK_BYTES, 0)
        if (found := part.at(start, end - start + 4).rfind(b"OggS\0")) >= 0:
            last = start + found
            if (position := last + _ogg_page_bytes(part.at(last, 282))) > part.size:
                return _cut_short()
            return leftover(part, position)
    return None


def _ogg_page_bytes(page: bytes) -> int:
    segments = sum(page[26:27])
    return 27 + segments + sum(page[27 : 27 + segments])
