"""Rule 1: population recordings in the case's conditions, chosen where they fit, else simulated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial

from forensic_spk.api import Array
from forensic_spk.audio import conditions
from forensic_spk.audio.conditions import UNTOUCHED, Cell
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.quality import is_denoised
from forensic_spk.audio.simulate import Degradation
from forensic_spk.populations.cuts import Cut, represent
from forensic_spk.populations.population import Member, Population, filtered
from forensic_spk.remarks import Remark
from forensic_spk.storage import files
from forensic_spk.systems.system import System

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
    parts: list[list[Array]]
    """For each part of the system, a representation of each recording."""
    key: str


class Matcher:
    """Matches a population of audio. `excluded` names the speakers to leave out of trials."""

    def __init__(self, population: Population, system: System, where: Sequence[str] = ()) -> None:
        self.population, self.system = population, system
        self.members = filtered(population.members, where)
        self.excluded: set[str] = set()
        self._offers: dict[tuple[Degradation, str], tuple[Quality, bool, float]] = {}
        self._sides: dict[tuple[Cell, frozenset[str]], Side] = {}

    @property
    def included(self) -> list[Member]:
        return [member for member in self.members if member.speaker not in self.excluded]

    def is_mostly_denoised(self) -> bool:
        members = self.included
        return 2 * sum(is_denoised(member.quality) for member in members) > len(members)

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
        return Cell(
            conditions.grid_duration(min(quality.net_speech_s, longest_s)), condition, label
        )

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
        key = (cell, frozenset(self.excluded))
        if key not in self._sides:
            self._sides[key] = self._prepare(cell)
        return self._sides[key]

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
        kept, parts = represent(self.system, cuts, label)
        simulated = sum(cuts[index].steps != UNTOUCHED for index in kept)
        target = self.reached(cell)
        counts = Counter(
            words for i in kept for words in _differences(chosen[i].quality, target, cell)
        )
        counts["left out, because too little speech remained"] = len(cuts) - len(kept)
        differences = tuple(
            f"{count} of {len(cuts)} population recordings are {words}"
            for words, count in counts.items()
            if count
        )
        return Side(
            Match(cell, len(kept) - simulated, simulated, differences),
            [chosen[index] for index in kept],
            parts,
            files.digest(
                [cut.key(self.system) for cut in cuts],
                [(m.speaker, m.session, m.sex) for m in chosen],
            ),
        )

    def _sessions(self, label: str, excluded: set[str]) -> list[list[Member]]:
        sessions: dict[tuple[str, str], list[Member]] = {}
        for member in filtered(self.members, [f"condition={label}"] if label else []):
            if member.speaker not in excluded:
                sessions.setdefault((member.speaker, member.session), []).append(member)
        # Sorted, so that the order of a CSV's rows cannot move an LR.
        return [sorted(own, key=lambda m: m.file.sha256) for _, own in sorted(sessions.items())]


def _differences(quality: Quality, target: Degradation, cell: Cell) -> list[str]:
    found = [f"{words} than the case's" for words in conditions.shortfalls(quality, target)]
    found = [words.replace("clipped than the case's", "clipped") for words in found]
    if quality.net_speech_s < SHORT * cell.speech_s:
        found.append(f"well under {cell.speech_s:g} s long")
    return found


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
