"""Each exhibit as the run analysed it. Its audio is decoded to be drawn, and never measured."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from forensic_spk.audio import spans
from forensic_spk.audio.decoding.decode import decode
from forensic_spk.audio.facts import Description, Range, Selection
from forensic_spk.audio.signal import Signal
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import selection_now
from forensic_spk.casework.records import Exhibit, Note
from forensic_spk.comparison.results import Result
from forensic_spk.errors import AudioError
from forensic_spk.parallel import pmap
from forensic_spk.report.pictures import envelope
from forensic_spk.storage.chain import Entry

MANY = 40
"""From this many exhibits on, waveforms are drawn coarsely."""


@dataclass(frozen=True)
class Waveform:
    """SVG paths in a box that is `width` wide and 100 high."""

    width: int
    sound: str
    speech: str
    left_out: str
    selected: str


@dataclass(frozen=True)
class ExhibitView:
    exhibit: Exhibit
    added: Entry
    notes: list[tuple[Entry, Note]]
    selection: Selection
    description: Description
    """Both as stored with the run, if it took part in it."""
    compared: bool
    changed: bool
    """Since the run."""
    hidden: bool
    waveform: Waveform | None

    @property
    def left_out(self) -> dict[str, list[Range]]:
        kinds: dict[str, list[Range]] = {}
        for one in self.description.left_out:
            kinds.setdefault(one.code, []).append((one.start_s, one.end_s))
        return kinds


def exhibit_views(case: Case, result: Result, hidden: Collection[str]) -> list[ExhibitView]:
    added = [entry for entry in case.chain.entries if entry.action == "exhibit.add"]
    view = partial(_view, case, result, hidden)
    jobs = list(zip(case.exhibits.values(), added, strict=True))
    return list(pmap(view, jobs, "Drawing exhibits", local=True))


def analysed_signal(
    case: Case, exhibit: Exhibit, selection: Selection, description: Description
) -> Signal:
    path = case.checked(exhibit.path)
    decoded = decode(path, exhibit.name, description.track, selection.raw, case.scratch)
    return decoded.channels[description.channel - 1]


def _view(
    case: Case, result: Result, hidden: Collection[str], job: tuple[Exhibit, Entry]
) -> ExhibitView:
    exhibit, added = job
    stored = result.recordings.get(exhibit.id) or exhibit
    selection, waveform = stored.selection, None
    # A later decoder may refuse what an earlier one read. The stored result still stands.
    with suppress(AudioError):
        if not exhibit.withdrawn:
            selection = selection_now(case, stored)
            waveform = _waveform(case, exhibit, selection, stored.description)
    return ExhibitView(
        exhibit,
        added,
        [pair for pair in case.notes if pair[1].exhibit == exhibit.id],
        selection,
        stored.description,
        compared=stored is not exhibit,
        changed=stored.state != exhibit.state,
        hidden=exhibit.id in hidden,
        waveform=waveform,
    )


def _waveform(
    case: Case, exhibit: Exhibit, selection: Selection, description: Description
) -> Waveform:
    signal = analysed_signal(case, exhibit, selection, description)
    width = 600 if len(case.exhibits) < MANY else 120
    heights = np.maximum(np.round(38 * envelope(signal, width)), 1).astype(int).tolist()
    top = (f"{x + 0.5},{50 - h}" for x, h in enumerate(heights))
    bottom = (f"{x + 0.5},{50 + h}" for x, h in reversed(list(enumerate(heights))))

    def boxes(ranges: Sequence[Range], y: int, height: int) -> str:
        scaled = np.reshape(ranges, (-1, 2)) * width / signal.duration_s
        edges = spans.merged(np.minimum(scaled, width), 0.3).round(1).tolist()
        return "".join(f"M{a},{y}H{max(b, a + 0.5)}v{height}H{a}z" for a, b in edges)

    return Waveform(
        width,
        f"M{' '.join([*top, *bottom])}Z",
        boxes(description.speech, 0, 100),
        boxes([(one.start_s, one.end_s) for one in description.left_out], 0, 12),
        boxes(selection.ranges, 91, 9),
    )
