"""Whether a recording is fit for comparison, and how it looks and sounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from forensic_spk.audio.channels import WHOLE, choose
from forensic_spk.audio.conditions import LEAST_FOR_LR_S, beyond_matching
from forensic_spk.audio.facts import Format, Quality, Selection
from forensic_spk.audio.recording import Recording, read_channels
from forensic_spk.casework.phonetics import Distribution, describe_voice
from forensic_spk.errors import AudioError
from forensic_spk.parallel import pmap
from forensic_spk.remarks import Remark
from forensic_spk.sources.folders import display_name, expand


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
        return Inspection(
            name, False, str(error), findings=(Remark("unreadable", str(error)),), refused=True
        ), None
    try:
        recording = choose(channels, selection)
        problem = beyond_matching(recording.quality)
        if recording.quality.net_speech_s < LEAST_FOR_LR_S:
            problem = f"it has under {LEAST_FOR_LR_S:g} s of speech"
        verdict = f"No LR can rest on it: {problem}." if problem else ""
        findings, refused = recording.description.findings, False
    except AudioError as error:
        recording, verdict = max(channels, key=lambda one: one.voice.net_speech_s), str(error)
        refused = sum(one.has_speech for one in channels) < 2
        findings = (
            *recording.description.findings,
            Remark("no-speech" if refused else "choose-channel", verdict),
        )
    form = recording.format
    inspection = Inspection(
        name,
        not verdict,
        verdict or "Fit for comparison.",
        round(form.duration_s, 3),
        form.channels,
        recording.quality.net_speech_s,
        findings,
        form,
        recording.channel,
        recording.quality,
        refused=refused,
    )
    if phonetics and not refused:
        inspection = replace(
            inspection, phonetics=describe_voice(recording.voice, recording.quality)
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
