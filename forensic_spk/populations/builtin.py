"""The built-in population: `classic` vectors of read English speech, on a small grid, no audio."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Arrays
from forensic_spk.audio import conditions
from forensic_spk.audio.conditions import SEVERITY, Cell
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.simulate import Degradation
from forensic_spk.errors import SourceError
from forensic_spk.populations.matching import Match, Matcher, Side
from forensic_spk.populations.population import Population
from forensic_spk.storage import arrays, files
from forensic_spk.systems import gauge
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.recipes import PRESETS
from forensic_spk.systems.system import System

MEMBERS = PRESETS / "builtin.npz"
VECTORS = PRESETS / "builtin-vectors.npz"
LIMIT = 2.0
"""Its log10 LRs are held within this of 0."""
SMALL = ("envelope", "misfit", "pitch", "shrill", "spreads")
"""Measures of the gauge that are kept in 16 bits. Vectors and ripples have four."""


@dataclass(frozen=True)
class Grid:
    """Arrays are named ``<cell>/members``, and ``<cell>/...`` as by `packed`."""

    system_sha256: str
    audio_revision: int
    matches: tuple[Match, ...]
    sha256: str


def packed(pieces: Pieces) -> Arrays:
    matrix = np.hstack([*map(np.array, pieces.parts), pieces.gauged["ripples"]])
    mean = matrix.mean(axis=0)
    sizes = np.array([len(own[0]) for own in pieces.parts])
    small = {name: pieces.gauged[name].astype(np.float16) for name in SMALL}
    return {"mean": mean.astype(np.float16), "sizes": sizes, **dsp.pack(matrix - mean), **small}


def _unpacked(stored: Arrays, kept: Array) -> Pieces:
    matrix = (dsp.unpack(stored) + stored["mean"])[kept]
    *parts, ripples = np.hsplit(matrix, stored["sizes"].cumsum())
    small = {name: stored[name][kept].astype(np.float32) for name in SMALL}
    return Pieces(
        [list(own) for own in parts], {"ripples": ripples, **small, **gauge.places(parts)}
    )


class BuiltinMatcher(Matcher):
    quick = True

    def __init__(
        self, system: System, where: Sequence[str] = (), excluded: Iterable[str] = ()
    ) -> None:
        self.grid, _ = arrays.load(VECTORS, Grid, ())
        if self.grid.system_sha256 != system.sha256:
            raise SourceError(
                f"The built-in population serves this release's classic system only, not "
                f"{system.spec.name}. Give --population SOURCE, or --system classic."
            )
        super().__init__(Population.load(MEMBERS), system, where, excluded)

    def without(self, speakers: Iterable[str]) -> "BuiltinMatcher":
        excluded = {*self.excluded, *speakers}
        return (
            self if excluded == self.excluded else BuiltinMatcher(self.system, self.where, excluded)
        )

    def cell(self, quality: Quality, condition: Degradation, label: str) -> Cell | None:
        """The first cell, in the grid's order of cleanest and longest first, that is no cleaner."""
        if label:
            raise SourceError("The built-in population has no labelled conditions.")
        if condition.clipped:
            return None
        speech_s = conditions.grid_duration(quality.net_speech_s)
        cells = (match.cell for match in self.grid.matches)
        return next(
            (c for c in cells if c.speech_s <= speech_s and _no_cleaner(c.condition, condition)),
            None,
        )

    def _prepare(self, cell: Cell) -> Side:
        number = [match.cell for match in self.grid.matches].index(cell)
        stored = arrays.under(str(number), arrays.load(VECTORS, Grid, f"{number}/")[1])
        members = [self.population.members[index] for index in stored["members"]]
        allowed = {one.file.sha256 for one in self.included}
        kept = np.flatnonzero([member.file.sha256 in allowed for member in members])
        match = self.grid.matches[number]
        chosen = min(match.chosen, len(kept))
        match = replace(match, chosen=chosen, simulated=len(kept) - chosen)
        key = files.digest(self.grid.sha256, gauge.key(), number, kept.tolist())
        return Side(match, [members[index] for index in kept], _unpacked(stored, kept), key)


def _no_cleaner(cell: Degradation, case: Degradation) -> bool:
    return (
        (cell.snr_db or np.inf) <= (np.inf if case.snr_db is None else case.snr_db)
        and cell.reverb_s >= case.reverb_s
        and cell.low_hz >= case.low_hz
        and cell.high_hz <= case.high_hz
        and SEVERITY[cell.codec] >= SEVERITY[case.codec]
    )
