"""Proposing turns for a file, and writing them for an editor."""

from pathlib import Path

import numpy as np

from forensic_spk.audio import spans
from forensic_spk.audio.channels import load
from forensic_spk.audio.facts import Selection, Turn
from forensic_spk.diarization.turns import diarize
from forensic_spk.errors import AudioError
from forensic_spk.sources.labels import format_turns
from forensic_spk.storage.files import require_new, write
from forensic_spk.systems.system import System


def diarize_file(
    path: Path,
    name: str,
    selection: Selection,
    system: System,
    speakers: int | None = None,
    output: Path | None = None,
    scratch: Path | None = None,
) -> list[Turn]:
    """The turns within the selection. They go to `output` in the format of its suffix."""
    require_new(output)
    if output:
        # An unknown format is refused before the long work.
        format_turns([Turn(0, 1, "S1")], output.suffix, name, 1)
    recording = load(path, name, selection, scratch)
    duration_s = recording.format.duration_s
    ranges = spans.merged(selection.ranges or [(0, duration_s)])
    turns = [
        Turn(start_s, end_s, turn.label)
        for turn in diarize(system, recording.voice, speakers)
        for start_s, end_s in np.clip(ranges, turn.start_s, turn.end_s).tolist()
        if end_s > start_s
    ]
    if not turns:
        raise AudioError(f"{name} has no speech of one speaker alone. See: fspk inspect")
    if output:
        write(output, format_turns(turns, output.suffix, name, duration_s, recording.channel))
    return sorted(turns, key=lambda turn: turn.start_s)
