"""Whether a recording is suitable for comparison, and how it looks and sounds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from forensic_spk.audio.channels import WHOLE, choose
from forensic_spk.audio.conditions import unmatchable
from forensic_spk.audio.facts import Format, LeftOut, Quality, Selection, Turn
from forensic_spk.audio.recording import Recording, read_channels
from forensic_spk.casework.phonetics import Distribution, describe_voice
from forensic_spk.diarization.screening import screened
from forensic_spk.errors import AudioError
from forensic_spk.parallel import pmap
from forensic_spk.remarks import Remark
from forensic_spk.sources.folders import display_name, expand
from forensic_spk.sources.labels import format_turns
from forensic_spk.storage.files import require_new, write


@dataclass(frozen=True)
class Inspection:
    name: str
    suitable: bool
    verdict: str
    duration_s: float | None = None
    channels: int | None = None
    net_speech_s: float | None = None
    findings: tuple[Remark, ...] = ()
    format: Format | None = None
    channel: int | None = None
    quality: Quality | None = None
    phonetics: tuple[Distribution, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    tags: dict[str, str] = field(default_factory=dict, hash=False)
    refused: bool = False
    """Whether no choice by the examiner could make the file usable."""


def inspect(
    path: Path, selection: Selection = WHOLE, *, phonetics: bool = False
) -> tuple[Inspection, Recording | None]:
    """The verdict, and the channel it is about where the file could be decoded."""
    name = display_name(path)
    try:
        channels = read_channels(path, name, selection)
    except AudioError as error:
        unreadable = Remark("unreadable", str(error))
        return Inspection(name, False, str(error), findings=(unreadable,), refused=True), None
    recording = max(channels, key=lambda one: one.voice.net_speech_s)
    obstacles: tuple[Remark, ...] = ()
    refused = False
    try:
        recording = screened(choose(channels, selection))
        channels = [recording]
        verdict = _objection(recording)
    except AudioError as error:
        verdict, refused = str(error), sum(one.has_speech for one in channels) < 2
        obstacles = (Remark("no-speech" if refused else "choose-channel", verdict),)
    found = recording.description
    inspection = Inspection(
        name,
        not verdict,
        verdict or "Suitable for comparison.",
        round(found.format.duration_s, 3),
        found.format.channels,
        found.quality.net_speech_s,
        (*found.findings, *obstacles),
        found.format,
        found.channel,
        found.quality,
        describe_voice(recording.voice, found.quality) if phonetics and not refused else (),
        found.left_out,
        found.tags,
        refused,
    )
    return inspection, recording


def inspect_all(
    paths: Sequence[str | Path], selection: Selection = WHOLE, *, phonetics: bool = False
) -> list[Inspection]:
    """Inspect files, or folders of them."""
    found = expand(paths)
    return list(
        pmap(
            lambda path: inspect(path, selection, phonetics=phonetics)[0],
            found,
            "Inspecting",
            local=True,
        )
    )


def inspect_into(
    outputs: Mapping[Path, Callable[[Recording, str], bytes]],
    path: Path,
    selection: Selection = WHOLE,
    *,
    phonetics: bool = False,
) -> Inspection:
    """Also write each output, made from the recording and the output's suffix: all, or none."""
    require_new(*outputs)
    inspection, recording = inspect(path, selection, phonetics=phonetics)
    if recording:
        made = {output: make(recording, output.suffix) for output, make in outputs.items()}
        for output, content in made.items():
            write(output, content)
    return inspection


def speech_labels(recording: Recording, suffix: str) -> bytes:
    """A label file of the speech that is analysed, in the format that `suffix` stands for."""
    turns = [Turn(start, end, "speech") for start, end in recording.voice.spans.tolist()]
    duration_s = recording.format.duration_s
    return format_turns(turns, suffix, recording.name, duration_s, recording.channel)


def _objection(recording: Recording) -> str:
    """Why no LR can rest on it, if that is so."""
    if not recording.has_speech:
        raise AudioError(f"{recording.name} holds no speech of one speaker alone.")
    reason = unmatchable(recording.name, recording.quality)
    return reason.message if reason else ""
