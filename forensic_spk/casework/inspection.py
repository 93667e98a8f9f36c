"""Whether a recording is fit for comparison, and how it looks and sounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from forensic_spk.audio import quality
from forensic_spk.audio.channels import WHOLE, choose
from forensic_spk.audio.conditions import LEAST_FOR_LR_S, beyond_matching
from forensic_spk.audio.facts import Format, Quality, Selection
from forensic_spk.audio.recording import Recording, Voice, read_channels
from forensic_spk.errors import AudioError, FspkError
from forensic_spk.parallel import pmap
from forensic_spk.remarks import Remark
from forensic_spk.sources.folders import display_name, expand

PHONETICS_S = 300.0


@dataclass(frozen=True)
class Distribution:
    """Over the voiced frames, in Hz. A description only: it enters no LR."""

    measure: str
    p5: float
    median: float
    p95: float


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


def describe_voice(voice: Voice, measured: Quality) -> tuple[Distribution, ...]:
    """Praat's pitch and long-term formants, over the first five minutes of speech."""
    try:
        import parselmouth
    except ImportError as error:
        raise FspkError(
            "Pitch and formants need the phonetics extra, which installs Praat."
        ) from error
    speech = voice.portion(0, PHONETICS_S).speech(voice.signal.rate_hz)
    sound = parselmouth.Sound(speech.samples.astype(float), speech.rate_hz)
    pitch = sound.to_pitch(0.01, 60, 500)
    pitch_hz = pitch.selected_array["frequency"]
    ceiling_hz, count = (5500 if quality.sex_from_pitch(measured.pitch_hz) == "F" else 5000), 5
    if measured.high_hz < quality.NARROWBAND_HZ:
        ceiling_hz, count = 3800, 4
    formants = sound.to_formant_burg(0.01, count, ceiling_hz)
    values = {"pitch": pitch_hz[pitch_hz > 0]}
    for number in (1, 2, 3):
        values[f"F{number}"] = np.array(
            [formants.get_value_at_time(number, t) for t in pitch.xs()[pitch_hz > 0]]
        )
    return tuple(
        Distribution(name, *np.nanquantile(hz, [0.05, 0.5, 0.95]).round().tolist())
        for name, hz in values.items()
        if np.isfinite(hz).any()
    )
