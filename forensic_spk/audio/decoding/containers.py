"""Opening a file safely, or saying what it is and how to convert it."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import av
from av.container import InputContainer

from forensic_spk.audio.decoding.structure import Part, has_header, length_finding, wav_tag
from forensic_spk.audio.facts import RawFormat
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark, remark

# FFmpeg's demuxers for self-contained media, each with its usual extensions. Playlists, which
# name other files, and headerless formats, whose rate it would guess, are left out on purpose.
CONTAINERS = {
    "aac": "aac adts",
    "ac3": "ac3",
    "aiff": "aif aiff aifc",
    "amr": "amr awb",
    "ape": "ape",
    "asf": "wma wmv asf",
    "au": "au snd",
    "avi": "avi",
    "caf": "caf",
    "dhav": "dav",
    "dss": "dss",
    "dts": "dts",
    "dv": "dv",
    "eac3": "eac3 ec3 ac3",
    "flac": "flac",
    "flv": "flv",
    "ifv": "ifv",
    "ilbc": "lbc",
    "loas": "loas latm aac",
    "matroska": "mkv mka webm weba",
    "mov": "mov mp4 m4a m4b m4v 3gp 3g2 3ga",
    "mp3": "mp3 mp2 mpga",
    "mpeg": "mpg mpeg vob",
    "mpegts": "ts mts m2ts",
    "mxf": "mxf",
    "nistsphere": "sph nist",
    "nsp": "nsp",
    "ogg": "ogg oga ogv opus spx",
    "oma": "oma aa3",
    "qcp": "qcp",
    "rm": "rm ra rmvb",
    "shn": "shn",
    "tta": "tta",
    "voc": "voc",
    "w64": "w64",
    "wav": "wav wave bwf rf64",
    "wtv": "wtv",
    "wv": "wv",
}
EXTENSIONS = {f".{word}" for words in CONTAINERS.values() for word in words.split()}
RAW_PCM = ("alaw", "mulaw", "u8", "s8", "s16le", "s16be", "s24le", "s32le", "f32le")
RAW_RATES_HZ = {"gsm": 8000, "g722": 16000, "g729": 8000}
"""The headerless codecs that have one rate and one channel."""
UNREADABLE = {
    rb"\x02?#!SILK": ("SILK, as WeChat and Skype store it", "the decoder of the SILK SDK"),
    rb".ds2": ("DS2 (DSS Pro) dictation", "the dictation software of the recorder's maker"),
    rb".enc": ("encrypted DS2 dictation", "its password and the software of the recorder's maker"),
    rb"#!EVS_MC": ("EVS, from a mobile network", "the reference decoder of 3GPP TS 26.443"),
    rb"MS_VOICE": ("Sony's MSV or DVF dictation", "Sony's Digital Voice Editor or Sound Organizer"),
}
G721_TAG = 0x40
PLAIN_TAGS = (1, 3, 6, 7)
"""WAV's integer, float, A-law and mu-law samples."""
# FFmpeg would pass these on in tenths of a second, and search 32 of them for a hidden codec.
PLAIN_OPTIONS = {"max_size": "16384", "max_probe_packets": "1"}
SAFE_OPTIONS = {"protocol_whitelist": "none", "format_whitelist": ",".join(CONTAINERS)}
MAX_TAGS, MAX_TAG_LENGTH = 40, 200
DULL_TAGS = re.compile(r"minor_version|compatible_brands|vendor_id|language|duration|id3v2_priv.*")


@dataclass(frozen=True)
class Opened:
    part: Part
    container: InputContainer
    kind: str
    findings: list[Remark]


def open_container(part: Part, name: str, raw: RawFormat | None) -> Opened:
    """Open `part` so that nothing in it can make FFmpeg read another file or an address."""
    _refuse_unreadable(part, name)
    options, findings = dict(SAFE_OPTIONS), []
    if raw:
        options |= _raw_options(part, name, raw)
        findings.append(
            remark(
                "headerless",
                "Read as headerless {codec} at {rate} Hz, as the examiner stated.",
                codec=raw.codec,
                rate=raw.rate_hz,
            )
        )
    tag = wav_tag(part)
    if tag in PLAIN_TAGS:
        options |= PLAIN_OPTIONS
    if finding := length_finding(part):
        findings.append(finding)
        if tag and finding.code != "unread":
            options["ignore_length"] = "1"
    try:
        container = _open(part, raw.codec if raw else None, options)
    except (av.FFmpegError, OSError, ValueError) as error:
        raise AudioError(
            f"{name} cannot be opened: its header or index is damaged or lost. Ask for a new copy."
            if has_header(part)
            else f"{name} is not audio in a format that fspk can read. Export it as PCM WAV with "
            "the software that made it. If it is headerless audio, state --codec and --rate."
        ) from error
    kind = container.format.name.split(",")[0]
    suffix = PurePath(name).suffix.lower()
    if not raw and suffix in EXTENSIONS and suffix[1:] not in CONTAINERS[kind].split():
        findings.append(
            remark(
                "false-extension",
                "The name ends in {suffix}, but the content is {kind}. It was read as {kind}.",
                suffix=suffix,
                kind=kind,
            )
        )
    return Opened(part, container, kind, findings)


def unedited_s(part: Part, track: int) -> float:
    """How much audio an MP4's track holds, whatever its edit list plays."""
    with _open(part, "mov", SAFE_OPTIONS | {"ignore_editlist": "1"}) as container:
        stream = container.streams.audio[track - 1]
        return float((stream.duration or 0) * (stream.time_base or 0))


def read_tags(container: InputContainer, track: int) -> dict[str, str]:
    """The file's tags and the track's, as short lines of printable text."""
    tags: dict[str, str] = {}
    for key, value in (
        *container.metadata.items(),
        *container.streams.audio[track - 1].metadata.items(),
    ):
        key, value = _printable(key).lower(), _printable(value)
        if value and not DULL_TAGS.fullmatch(key) and len(tags) < MAX_TAGS:
            tags[key if tags.get(key, value) == value else f"track {key}"] = value
    return tags


def _printable(text: str) -> str:
    line = " ".join(text.split())
    kept = "".join(
        c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in line[:MAX_TAG_LENGTH]
    )
    return kept + "..." * (len(line) > MAX_TAG_LENGTH)


def _open(part: Part, kind: str | None, options: dict[str, str]) -> InputContainer:
    part.seek(0)
    return av.open(part, "r", kind, container_options=options)


def _refuse_unreadable(part: Part, name: str) -> None:
    head = part.at(0, 16)
    for start, (what, tool) in UNREADABLE.items():
        if re.match(start, head, re.DOTALL):
            raise AudioError(
                f"{name} is {what}, which fspk cannot decode. Convert it to PCM WAV with {tool}."
            )
    if wav_tag(part) == G721_TAG:
        raise AudioError(
            f"{name} is G.721, whose bit order differs between recorders, so fspk cannot be "
            "sure to read it rightly. Export it as PCM with the software that made it."
        )


def _raw_options(part: Part, name: str, raw: RawFormat) -> dict[str, str]:
    if raw.codec not in (codecs := (*RAW_PCM, *RAW_RATES_HZ)):
        raise AudioError(f"Unknown codec {raw.codec!r}. Choose from {', '.join(codecs)}.")
    if has_header(part):
        raise AudioError(f"{name} has a header of its own. Leave out --codec and --rate.")
    options = {"format_whitelist": raw.codec}
    if raw.codec in RAW_PCM:
        return options | {"sample_rate": str(raw.rate_hz), "ch_layout": f"{raw.channels}c"}
    if raw != RawFormat(raw.codec, rate_hz := RAW_RATES_HZ[raw.codec]):
        raise AudioError(f"{raw.codec} has one channel at {rate_hz} Hz. State --rate {rate_hz}.")
    return options
