"""Opening a file safely, and what its bytes say that FFmpeg does not pass on."""

import os
import struct
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO

import av
from av.container import InputContainer

from forensic_spk.audio.facts import RawFormat
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark

# FFmpeg's demuxers for self-contained media, each with its usual extensions. Playlists, which
# name other files, and headerless formats, whose rate it would guess, are left out on purpose.
CONTAINERS = {
    "aac": "aac adts",
    "ac3": "ac3",
    "aiff": "aif aiff aifc",
    "amr": "amr awb",
    "asf": "wma wmv asf",
    "au": "au snd",
    "avi": "avi",
    "caf": "caf",
    "dss": "dss",
    "flac": "flac",
    "flv": "flv",
    "matroska": "mkv mka webm weba",
    "mov": "mov mp4 m4a m4b m4v 3gp 3g2 3ga",
    "mp3": "mp3 mp2 mpga",
    "mpeg": "mpg mpeg vob",
    "mpegts": "ts mts m2ts",
    "nistsphere": "sph nist",
    "ogg": "ogg oga ogv opus spx",
    "w64": "w64",
    "wav": "wav wave bwf rf64",
    "wv": "wv",
}
EXTENSIONS = {f".{word}" for words in CONTAINERS.values() for word in words.split()}
RAW_CODECS = ("alaw", "mulaw", "u8", "s8", "s16le", "s16be", "s24le", "s32le", "f32le", "gsm")
G721_TAG = 0x40
PLAIN_TAGS = (1, 3, 6, 7)
"""WAV's integer, float, A-law and mu-law samples."""
# FFmpeg would pass these on in tenths of a second, and search 32 of them for a hidden codec.
PLAIN_OPTIONS = {"max_size": "16384", "max_probe_packets": "1"}


@dataclass(frozen=True)
class Opened:
    container: InputContainer
    kind: str
    findings: list[Remark]


def open_container(file: BinaryIO, name: str, raw: RawFormat | None) -> Opened:
    """Open `file` so that nothing in it can make FFmpeg read another file or an address."""
    options = {"protocol_whitelist": "none", "format_whitelist": ",".join(CONTAINERS)}
    findings: list[Remark] = []
    if raw:
        _check_headerless(file, name, raw)
        options |= {"format_whitelist": raw.codec, "sample_rate": str(raw.rate_hz)}
        options["ch_layout"] = f"{raw.channels}c"
        stated = f"Read as headerless {raw.codec} at {raw.rate_hz} Hz, as the examiner stated."
        findings.append(Remark("headerless", stated))
    elif tag := _wav_tag(file, name):
        if tag in PLAIN_TAGS:
            options |= PLAIN_OPTIONS
        if finding := _wav_length(file):
            findings.append(finding)
            options["ignore_length"] = "1"
    elif _ogg_is_cut(file):
        findings.append(Remark("truncated", "The file is cut off: its last page is missing."))
    try:
        container = _open(file, raw.codec if raw else None, options)
    except (av.FFmpegError, OSError, ValueError) as error:
        raise AudioError(
            f"{name} is not audio in a format that fspk can read, or its header or index is lost. "
            "If it is headerless audio, state --codec and --rate."
        ) from error
    kind = container.format.name.split(",")[0]
    suffix = PurePath(name).suffix.lower()
    if not raw and suffix in EXTENSIONS and suffix[1:] not in CONTAINERS[kind].split():
        message = f"The name ends in {suffix}, but the content is {kind}. It was read as {kind}."
        findings.append(Remark("false-extension", message))
    return Opened(container, kind, findings)


class _Nameless:
    """Hides the file's name from FFmpeg, so that content alone decides the format."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell


def _open(file: BinaryIO, kind: str | None, options: dict[str, str]) -> InputContainer:
    file.seek(0)
    return av.open(_Nameless(file), "r", kind, container_options=options)


def _check_headerless(file: BinaryIO, name: str, raw: RawFormat) -> None:
    if raw.codec not in RAW_CODECS:
        raise AudioError(f"Unknown codec {raw.codec!r}. Choose from {', '.join(RAW_CODECS)}.")
    file.seek(0)
    if file.read(4) in (b"RIFF", b"RF64", b"fLaC", b"OggS", b"FORM", b"NIST", b"#!AM", b"caff"):
        raise AudioError(f"{name} has a header of its own. Leave out --codec and --rate.")


def _wav_tag(file: BinaryIO, name: str) -> int | None:
    """The number of the codec, where the file is a WAV."""
    file.seek(0)
    head = file.read(12)
    if head[:4] != b"RIFF" or head[8:] != b"WAVE" or _seek_chunk(file, b"fmt ") is None:
        return None
    if (tag := int.from_bytes(file.read(2), "little")) == G721_TAG:
        raise AudioError(
            f"{name} is G.721, whose bit order differs between recorders, so fspk cannot be "
            "sure to read it rightly. Export it as PCM with the software that made it."
        )
    return tag


def _wav_length(file: BinaryIO) -> Remark | None:
    """A finding where a WAV header's length disagrees with the file."""
    size = file.seek(0, os.SEEK_END)
    if (declared := _seek_chunk(file, b"data")) is None:
        return None
    present = size - file.tell()
    if declared == 0 or declared >= 0x7FFFF000 > present:
        return Remark("no-length", "The header states no length. All of the file was read.")
    if declared > present:
        share = f"{present / declared:.0%}"
        return Remark("truncated", f"The file is cut off: it has {share} of the declared audio.")
    file.seek(declared + declared % 2, os.SEEK_CUR)
    chunk, following = _chunk(file)
    is_chunk = all(32 <= byte < 127 for byte in chunk) and following <= present - declared
    if present - declared > 512 and not is_chunk and chunk[:3] != b"ID3":
        message = "Audio continues past the length in the header. All of the file was read."
        return Remark("stale-length", message)
    return None


def _seek_chunk(file: BinaryIO, wanted: bytes) -> int | None:
    """Go to the body of a WAV's chunk, and give its declared size."""
    file.seek(12)
    chunk, size = _chunk(file)
    while chunk not in (wanted, b""):
        file.seek(size + size % 2, os.SEEK_CUR)
        chunk, size = _chunk(file)
    return size if chunk else None


def _chunk(file: BinaryIO) -> tuple[bytes, int]:
    header = file.read(8)
    return struct.unpack("<4sI", header) if len(header) == 8 else (b"", 0)


def _ogg_is_cut(file: BinaryIO) -> bool:
    """Whether an Ogg file lacks the page that is flagged as the end of its stream (RFC 3533)."""
    file.seek(0)
    if file.read(4) != b"OggS":
        return False
    longest_page = 65307
    file.seek(max(file.seek(0, os.SEEK_END) - longest_page, 0))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return True
    return not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
