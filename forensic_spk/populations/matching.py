"""Rule 1: population recordings in the case's conditions, chosen where they fit, else simulated."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

from forensic_spk.audio import conditions
from forensic_spk.audio.conditions import UNTOUCHED, Cell
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.quality import NARROWBAND_HZ
from forensic_spk.audio.simulate import Degradation
from forensic_spk.parallel import expect, one_job
from forensic_spk.populations.cuts import Cut, as_pieces
from forensic_spk.populations.population import Member, Population, filtered
from forensic_spk.remarks import Remark, remark
from forensic_spk.storage import files
from forensic_spk.systems import gauge
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System

NETWORK_S = 12.0
"""A network is slow, and longer pieces lower its Cllr by under 0.01."""
TELEPHONE = Degradation(low_hz=300, high_hz=3400, codec="gsm")
USUAL = (
    UNTOUCHED,
    Degradation(codec="opus"),
    *(replace(TELEPHONE, snr_db=snr_db) for snr_db in (None, 20.0, 10.0)),
)
SHORT = 0.75
"""A recording with less than this share of a cell's speech counts as shorter."""


@dataclass(frozen=True)
class Match:
    """How the population was brought to one cell."""

    cell: Cell
    chosen: int
    """Recordings that fitted as they were."""
    simulated: int
    differences: tuple[str, ...]
    remarks: tuple[Remark, ...] = ()
    """Behind `differences`."""


@dataclass(frozen=True)
class Side:
    """The population in one cell: a recording for each session."""

    match: Match
    members: list[Member]
    pieces: Pieces | None
    """One for each member. None if there are none."""
    key: str


class Matcher:
    """Matches a population of audio. `excluded` names the speakers to leave out of trials."""

    quick = False
    """Whether its validations give up a little accuracy for speed."""

    def __init__(
        self,
        population: Population,
        system: System,
        where: Sequence[str] = (),
        excluded: Iterable[str] = (),
    ) -> None:
        self.population, self.system, self.where = population, system, where
        self.members, self.excluded = filtered(population.members, where), frozenset(excluded)
        self.included = [one for one in self.members if one.speaker not in self.excluded]
        self._offers: dict[tuple[Degradation, str], tuple[Quality, bool, float]] = {}
        self._sides: dict[Cell, Side] = {}

    def without(self, speakers: Iterable[str]) -> "Matcher":
        return Matcher(self.population, self.system, self.where, {*self.excluded, *speakers})

    def usual_cells(self) -> list[Cell]:
        """The longest in each of the conditions that casework mostly meets."""
        longest = replace(self.members[0].quality, net_speech_s=math.inf)
        return list(dict.fromkeys(filter(None, (self.cell(longest, one, "") for one in USUAL))))

    def cell(self, quality: Quality, condition: Degradation, label: str) -> Cell | None:
        """The cell for a case recording, or None where the population cannot reach it."""
        if (condition, label) not in self._offers:
            self._offers[condition, label] = self._offer(condition, label)
        typical, mostly_worse, longest_s = self._offers[condition, label]
        if label and _is_close(typical, quality, condition):
            # The examiner says that these recordings are like the case's, and they measure so.
            condition = UNTOUCHED
        elif mostly_worse:
            condition = conditions.worst_of(condition, conditions.on_grid(typical))
        elif condition.codec == "gsm" and typical.high_hz > NARROWBAND_HZ:
            # One simulated telephone band serves all calls, which are cut to it.
            condition = conditions.worst_of(condition, TELEPHONE)
        most_s = NETWORK_S if self.system.is_network else math.inf
        speech_s = conditions.grid_duration(min(quality.net_speech_s, longest_s, most_s))
        return Cell(speech_s, condition, label)

    def _offer(self, condition: Degradation, label: str) -> tuple[Quality, bool, float]:
        """The typical best recording, whether most fall short, and the speech that most have."""
        sessions = self._sessions(label, set())
        best = [min(own, key=partial(_misfit, Cell(0, condition))).quality for own in sessions]
        worse = sum(bool(conditions.shortfalls(one, condition)) for one in best)
        longest = sorted(max(member.quality.net_speech_s for member in own) for own in sessions)
        return _typical(best), 2 * worse > len(best), longest[len(longest) * 3 // 10]

    def reached(self, cell: Cell) -> Degradation:
        """The condition that the population is in, in that cell."""
        if cell.label and cell.condition == UNTOUCHED:
            own = [one.quality for group in self._sessions(cell.label, set()) for one in group]
            return conditions.on_grid(_typical(own))
        return cell.condition

    def side(self, cell: Cell) -> Side:
        if cell not in self._sides:
            self._sides[cell] = self._prepare(cell)
        return self._sides[cell]

    def _prepare(self, cell: Cell) -> Side:
        chosen = [
            min(own, key=partial(_misfit, cell))
            for own in self._sessions(cell.label, self.excluded)
        ]
        cuts = [
            Cut(m.file, cell.speech_s, steps=conditions.steps_to(cell.condition, m.quality))
            for m in chosen
        ]
        label = (
            f"Population: {cell.speech_s:g} s, {cell.label or conditions.in_words(cell.condition)}"
        )
        kept, pieces = as_pieces(self.system, cuts, label)
        simulated = sum(cuts[index].steps != UNTOUCHED for index in kept)
        target = self.reached(cell)
        counts = Counter(way for i in kept for way in _differences(chosen[i].quality, target, cell))
        counts["lost"] = len(cuts) - len(kept)
        said = tuple(
            _in_words(way, count, len(cuts), cell) for way, count in counts.items() if count
        )
        return Side(
            Match(cell, len(kept) - simulated, simulated, tuple(r.message for r in said), said),
            [chosen[index] for index in kept],
            pieces,
            files.digest(
                gauge.key(),
                [cut.key(self.system) for cut in cuts],
                [(m.speaker, m.session, m.sex) for m in chosen],
                cell,
            ),
        )

    def _sessions(self, label: str, excluded: Container[str]) -> list[list[Member]]:
        sessions: dict[tuple[str, str], list[Member]] = {}
        for member in filtered(self.members, [f"condition={label}"] if label else []):
            if member.speaker not in excluded:
                sessions.setdefault((member.speaker, member.session), []).append(member)
        # Sorted, so that the order of a CSV's rows cannot move an LR.
        return [sorted(own, key=lambda m: m.file.sha256) for _, own in sorted(sessions.items())]


def prepare_usual(matcher: Matcher) -> list[Cell]:
    """Fill the cache with the usual conditions, whose windows then serve any case in them."""
    cells = matcher.usual_cells()
    with one_job():
        expect(len(cells) * len({(one.speaker, one.session) for one in matcher.included}))
        for cell in cells:
            matcher.side(cell)
    return cells


def _differences(quality: Quality, target: Degradation, cell: Cell) -> list[str]:
    short = quality.net_speech_s < SHORT * cell.speech_s
    return conditions.shortfalls(quality, target) + ["shorter"] * short


def _in_words(way: str, count: int, total: int, cell: Cell) -> Remark:
    numbers = {"count": count, "total": total}
    return {
        "narrower": remark(
            "narrower",
            "{count} of {total} population recordings are narrower in band than the case's",
            **numbers,
        ),
        "noisier": remark(
            "noisier",
            "{count} of {total} population recordings are noisier than the case's",
            **numbers,
        ),
        "reverberant": remark(
            "reverberant",
            "{count} of {total} population recordings are more reverberant than the case's",
            **numbers,
        ),
        "coded": remark(
            "coded",
            "{count} of {total} population recordings are more heavily coded than the case's",
            **numbers,
        ),
        "clipped": remark(
            "clipped", "{count} of {total} population recordings are clipped", **numbers
        ),
        "shorter": remark(
            "shorter",
            "{count} of {total} population recordings are well under {seconds} s long",
            seconds=f"{cell.speech_s:g}",
            **numbers,
        ),
        "lost": remark(
            "lost",
            "{count} of {total} population recordings are left out, because too little speech "
            "remained",
            **numbers,
        ),
    }[way]


def _misfit(cell: Cell, member: Member) -> tuple[int, int, float]:
    """Least for a recording that is no worse than the cell and needs the fewest steps."""
    steps = conditions.steps_to(cell.condition, member.quality)
    count = sum(getattr(steps, f.name) != getattr(UNTOUCHED, f.name) for f in fields(steps))
    worse = len(_differences(member.quality, cell.condition, cell))
    return worse, count, -member.quality.net_speech_s


def _typical(qualities: Sequence[Quality]) -> Quality:
    """The median of each measure."""
    middle = len(qualities) // 2
    medians = {
        f.name: sorted(getattr(q, f.name) for q in qualities)[middle] for f in fields(Quality)
    }
    return Quality(**medians)


def _is_close(typical: Quality, quality: Quality, condition: Degradation) -> bool:
    """Whether a case recording is no worse than `typical`, give or take a grid step."""
    stated = condition != conditions.on_grid(quality)
    return not stated and not conditions.shortfalls(quality, conditions.on_grid(typical))
