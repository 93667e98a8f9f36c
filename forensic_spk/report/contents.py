"""Gathering what a case's report shows, from its audit trail and its stored results."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial

from forensic_spk.audio.conditions import UNTOUCHED
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.casework.records import Exhibit, Note, Run
from forensic_spk.casework.results import read_result, superseded
from forensic_spk.casework.summary import summarise
from forensic_spk.comparison.results import Basis, Comparison, Result
from forensic_spk.disclosure.verify import SEAL
from forensic_spk.errors import CaseError
from forensic_spk.parallel import pmap
from forensic_spk.report import figures, pictures
from forensic_spk.report.rendering import data_uri
from forensic_spk.report.wording import Wording
from forensic_spk.storage import arrays
from forensic_spk.storage.chain import Entry

PLOTTED_VALIDATIONS = 4


@dataclass(frozen=True)
class Line:
    """A comparison, and why it no longer stands if it does not."""

    comparison: Comparison
    superseded: str


@dataclass(frozen=True)
class RunView:
    number: int
    entry: Entry
    run: Run
    result: Result
    lines: list[Line]


@dataclass(frozen=True)
class ExhibitView:
    exhibit: Exhibit
    added: Entry
    notes: list[tuple[Entry, Note]]
    outline: pictures.Outline | None


@dataclass(frozen=True)
class BasisView:
    number: int
    index: int
    """Its place in the result, which also holds the validations of the halves."""
    basis: Basis
    used_by: list[Comparison]
    plot: str


def run_views(case: Case) -> tuple[RunView, list[RunView]]:
    """The run that the report leads with, and every other."""
    if not case.primary_run:
        raise CaseError("The case has no result to report yet. Run: fspk compare")
    views = []
    for number, (entry, run) in enumerate(case.runs, 1):
        result = read_result(case, run)
        lines = [Line(one, superseded(case, result, one)) for one in result.comparisons]
        views.append(RunView(number, entry, run, result, lines))
    main = next(view for view in views if view.entry is case.primary_run[0])
    return main, [view for view in views if view is not main]


def missing(case: Case, main: RunView) -> list[str]:
    """The commands without which the report stays a draft."""
    needed = [
        f"fspk case set --{name.replace('_', '-')} TEXT" for name in case.particulars.missing()
    ]
    if changed := case.changed_since(main.entry):
        needed.append(f"fspk compare, because {', '.join(changed[:8])} changed after the last one")
    return needed


def contents(
    case: Case, main: RunView, others: list[RunView], wording: Wording
) -> dict[str, object]:
    current = [line.comparison for line in main.lines if not line.superseded]
    given = [one for one in current if one.log10_lr is not None]
    entries = case.chain.entries
    return {
        "case": case.particulars,
        "synthetic": case.synthetic,
        "main": main,
        "result": main.result,
        "others": others,
        "untouched": UNTOUCHED,
        "given": given,
        "tally": _tally(main.lines, wording),
        "ticks": _ticks(wording),
        "exhibits": _exhibit_views(case),
        "notes": [pair for pair in case.notes if not pair[1].exhibit],
        "bases": _basis_views(case, main.result, current),
        "trail": [
            (entry, summarise(case, entry), case.chain.hash_of(entry.number)) for entry in entries
        ],
        "head": case.chain.head,
        "seal": SEAL.format(entries=len(entries), head=case.chain.head),
    }


def _tally(lines: list[Line], wording: Wording) -> list[tuple[str, int]]:
    """How many comparisons fall in each verbal band, from the same speaker's end down."""

    def place(line: Line) -> tuple[float, str]:
        if line.superseded or (value := line.comparison.log10_lr) is None:
            return math.inf, "superseded" if line.superseded else "no conclusion"
        return -math.copysign(wording.scale.index(wording.band(value)), value), wording.support(
            value
        )

    return [(words, count) for (_, words), count in sorted(Counter(map(place, lines)).items())]


def _ticks(wording: Wording) -> list[float]:
    """The edges of the verbal bands above 1, as log10 LRs."""
    return [math.log10(band.up_to) for band in wording.scale[:-1]]


def _exhibit_views(case: Case) -> list[ExhibitView]:
    exhibits = list(case.exhibits.values())
    added = (entry for entry in case.chain.entries if entry.action == "exhibit.add")
    outlines = pmap(
        partial(_outline, case, 400 if len(exhibits) < 40 else 160),
        exhibits,
        "Drawing exhibits",
        local=True,
    )
    return [
        ExhibitView(one, entry, [pair for pair in case.notes if pair[1].exhibit == one.id], outline)
        for one, entry, outline in zip(exhibits, added, outlines, strict=True)
    ]


def _outline(case: Case, width: int, exhibit: Exhibit) -> pictures.Outline | None:
    return None if exhibit.withdrawn else pictures.outline(load_exhibit(case, exhibit), width)


def _basis_views(case: Case, result: Result, current: list[Comparison]) -> list[BasisView]:
    """The validations behind the LRs. The highest LR's and the most used are plotted."""
    users: dict[int, list[Comparison]] = {}
    for one in current:
        for number in {one.basis, *(pairing.basis for pairing in one.references)}:
            if number is not None:
                users.setdefault(number, []).append(one)
    highest = max(current, key=lambda one: one.log10_lr or -math.inf).basis if current else None
    plotted = sorted(users, key=lambda n: (n != highest, -len(users[n])))[:PLOTTED_VALIDATIONS]
    views: list[BasisView] = []
    for number, used_by in sorted(users.items()):
        basis, plot = result.bases[number], ""
        if number in plotted:
            lrs = arrays.under("lrs", arrays.load(case.checked(basis.file), type(None), "lrs/")[1])
            plot = data_uri(
                figures.validation_panels(
                    lrs, [c.log10_lr for c in used_by if c.log10_lr is not None]
                )
            )
        views.append(BasisView(len(views) + 1, number, basis, used_by, plot))
    return views
