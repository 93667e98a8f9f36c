"""One offline page on which to see each exhibit and hear exactly what was analysed."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from forensic_spk.audio.detect import find_speech
from forensic_spk.audio.signal import Signal
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.casework.records import Exhibit
from forensic_spk.diarization.turns import diarize
from forensic_spk.errors import CaseError
from forensic_spk.parallel import pmap
from forensic_spk.report import pictures, rendering
from forensic_spk.sources.labels import Turn
from forensic_spk.storage import files
from forensic_spk.systems.store import open_system
from forensic_spk.systems.system import System

# Browsers hold about half a gigabyte of page, and an hour of audio takes some 80 MB.
MAX_HOURS = 4
CHUNK_S = 30


@dataclass(frozen=True)
class Panel:
    exhibit: Exhibit
    outline: pictures.Outline
    spectrogram: str
    turns: list[Turn]
    audio: dict[str, object]


def review(case: Case, names: Sequence[str] = (), output: str | Path | None = None) -> Path:
    """Write the page for the named exhibits, or for all. It is derived, and replaced each time."""
    exhibits = [case.exhibit(name) for name in names] or [
        *case.active("evidence"),
        *case.active("reference"),
    ]
    if not exhibits:
        raise CaseError("The case has no exhibits. Add some with: fspk evidence add FILE")
    if sum(one.description.format.duration_s for one in exhibits) > MAX_HOURS * 3600:
        raise CaseError(
            f"One page holds {MAX_HOURS} hours of audio. Name fewer exhibits: fspk review E1 R1"
        )
    files.require_new(Path(output) if output else None)
    system = open_system()
    panels = list(pmap(partial(_panel, case, system), exhibits, "Drawing exhibits", local=True))
    context = {
        "case": case.particulars,
        "synthetic": case.synthetic,
        "panels": panels,
        "system": system.spec.name,
    }
    path = Path(output or case.folder / "review.html")
    files.write(path, rendering.to_html("review.html", context).encode())
    with case.writing():
        case.record(
            "review", {"exhibits": " ".join(one.id for one in exhibits), "system": system.spec.name}
        )
    return path


def _panel(case: Case, system: System, exhibit: Exhibit) -> Panel:
    recording = load_exhibit(case, exhibit)
    signal = recording.voice.signal
    # Turns cover the whole channel: the examiner chooses among them.
    turns = diarize(system, replace(recording.voice, spans=find_speech(recording.acoustics)))
    audio = {
        "rate": signal.rate_hz,
        "duration": signal.duration_s,
        "chunkSeconds": CHUNK_S,
        "spans": recording.voice.spans.round(4).tolist(),
        "chunks": _chunks(signal),
    }
    image = rendering.data_uri(pictures.spectrogram_png(signal), "image/png")
    return Panel(exhibit, pictures.outline(recording, 1200), image, turns, audio)


def _chunks(signal: Signal) -> list[str]:
    """The channel as FLAC, in pieces that a browser can decode one at a time, at full scale."""
    starts = np.arange(0, signal.duration_s, CHUNK_S).tolist()
    peak = max(float(np.abs(signal.read(start, start + CHUNK_S)).max()) for start in starts)
    chunks = []
    for start in starts:
        buffer = io.BytesIO()
        samples = signal.read(start, start + CHUNK_S) * (0.99 / peak)
        soundfile.write(buffer, samples, signal.rate_hz, "PCM_16", format="FLAC")
        chunks.append(base64.b64encode(buffer.getvalue()).decode())
    return chunks
