"""Judging population speakers' sex from their voices and their pitch."""

from collections.abc import Sequence
from statistics import median

from forensic_spk.audio.facts import Quality
from forensic_spk.populations.cuts import PASSAGE_S, Cut, as_pieces
from forensic_spk.populations.source_files import File
from forensic_spk.systems import gauge
from forensic_spk.systems.store import classic


def log10_odds_female(recordings: Sequence[tuple[File, Quality]]) -> dict[str, float]:
    """For each speaker, the median over their recordings. 0 where all are too short to tell."""
    cuts = [Cut(file, PASSAGE_S) for file, _ in recordings]
    kept, pieces = as_pieces(classic(), cuts, "Judging sexes")
    each: dict[str, list[float]] = {file.listed.speaker: [] for file, _ in recordings}
    along = pieces.gauged["sex"].tolist() if pieces else []
    for index, place in zip(kept, along, strict=True):
        file, quality = recordings[index]
        each[file.listed.speaker].append(gauge.log10_odds_female(place, quality.pitch_hz))
    return {speaker: median(own or [0.0]) for speaker, own in each.items()}
