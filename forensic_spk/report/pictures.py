"""Pictures of recordings: waveform, spectrogram, speech and turns; pitch and formants."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from forensic_spk import dsp
from forensic_spk.api import Array, Arrays
from forensic_spk.audio.recording import Recording
from forensic_spk.audio.signal import Signal
from forensic_spk.diarization.turns import diarize
from forensic_spk.errors import FspkError
from forensic_spk.report.drawing import INK, draw, drawable
from forensic_spk.report.language import Language
from forensic_spk.systems.store import open_system

DEPTH_DB = 70


def envelope(signal: Signal, columns: int) -> Array:
    """The peak in each of `columns` equal stretches, with the highest at 1."""
    edges = np.linspace(0, signal.duration_s, columns + 1).tolist()
    parts = (signal.read(start, end) for start, end in pairwise(edges))
    peaks = np.array([np.ptp(part) if len(part) else 0.0 for part in parts])
    scaled: Array = peaks / (peaks.max() + 1e-12)
    return scaled


def spectrogram(signal: Signal, columns: int) -> Array:
    """(bins, columns) from 0 (quiet) to 1 (loud), with the highest frequency first."""
    size = signal.rate_hz * 32 // 1000
    frames = np.zeros((columns, size), np.float32)
    for frame, time_s in zip(
        frames, np.linspace(0, signal.duration_s, columns).tolist(), strict=True
    ):
        samples = np.diff(signal.read(time_s - 0.016, time_s + 0.016))[:size]
        frame[: len(samples)] = samples
    level_db = 10 * np.log10(dsp.power_spectrum(frames * np.hanning(size), size) + 1e-20)
    shades: Array = np.clip((level_db - level_db.max()) / DEPTH_DB + 1, 0, 1).T[::-1]
    return shades


def recording_picture(recording: Recording, suffix: str = ".png") -> bytes:
    if (kind := suffix.lower()[1:]) not in ("png", "svg"):
        raise FspkError("Name the picture .png or .svg.")
    voice, duration_s = recording.voice, recording.voice.signal.duration_s
    rows = {"speech": voice.spans.tolist()}
    for one in recording.left_out:
        rows.setdefault(f"left out: {one.code}", []).append((one.start_s, one.end_s))
    for turn in diarize(open_system(), voice) if recording.has_speech else ():
        rows.setdefault(turn.label, []).append((turn.start_s, turn.end_s))

    def paint(figure: Figure) -> None:
        wave, spectrum, bars = figure.subplots(
            3, 1, sharex=True, height_ratios=(2, 4, 0.5 * len(rows))
        )
        peaks = envelope(voice.signal, 1400)
        wave.fill_between(
            np.linspace(0, duration_s, len(peaks)), -peaks, peaks, color=INK, linewidth=0
        )
        title = f"{drawable(recording.name)}, channel {recording.channel}"
        wave.set(title=title, yticks=[], ylabel="Waveform")
        extent = (0, duration_s, 0, voice.signal.rate_hz / 2000)
        spectrum.imshow(
            spectrogram(voice.signal, 1400),
            cmap="Greys",
            aspect="auto",
            extent=extent,
            vmin=0,
            vmax=1,
        )
        spectrum.set(ylabel="kHz")
        for height, ranges in enumerate(rows.values()):
            boxes = [(start, end - start) for start, end in ranges]
            bars.broken_barh(
                boxes, (height - 0.35, 0.7), color=INK if height else "#8c8c8c", linewidth=0
            )
        bars.set(xlabel="Seconds", xlim=(0, duration_s), ylim=(len(rows) - 0.5, -0.5))
        bars.set_yticks(range(len(rows)), list(rows))

    return draw(paint, (9, 4.8), kind)


def voice_distributions(rows: Sequence[tuple[str, bool, Arrays]], language: Language) -> bytes:
    """A row for each recording: its id, whether it is a known one, and its pitch and formants."""
    _ = language.gettext
    titles = {"pitch": _("Pitch"), "F1": "F1", "F2": "F2", "F3": "F3"}

    def paint(figure: Figure) -> None:
        panels = figure.subplots(1, len(titles), sharey=True)
        for axes, (name, title) in zip(panels, titles.items(), strict=True):
            axes.set(title=title, xlabel="Hz", ylim=(len(rows) - 0.9, -1))
            found = {y: row for y, row in enumerate(rows) if len(row[2].get(name, ()))}
            ends = [np.quantile(tracks[name], [0.01, 0.97]) for *_, tracks in found.values()]
            for y, (_id, is_known, tracks) in found.items():
                counts, edges = np.histogram(tracks[name], 28, (np.min(ends), np.max(ends) + 1))
                colour = "#9db4cf" if is_known else "#d9c2ac"
                axes.stairs(
                    y - 0.8 * counts / counts.max(), edges, baseline=y, fill=True, fc=colour
                )
                axes.vlines(np.median(tracks[name]), y - 0.85, y, INK)
            axes.grid(axis="x")
            axes.set_axisbelow(True)
        labels = [
            _("{exhibit}, known", exhibit=one)
            if is_known
            else _("{exhibit}, questioned", exhibit=one)
            for one, is_known, _tracks in rows
        ]
        panels[0].set_yticks(np.arange(len(rows)) - 0.4, labels)

    return draw(paint, (6.7, 0.7 + 0.32 * len(rows)))
