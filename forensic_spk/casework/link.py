"""Which of a case's questioned recordings share a speaker?"""

from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from forensic_spk.api import Array
from forensic_spk.casework.case import Case
from forensic_spk.casework.compare import NO_CHOICES
from forensic_spk.casework.exhibits import as_examined, load_exhibit, measure_again
from forensic_spk.casework.link_groups import propose_groups
from forensic_spk.casework.plans import settle
from forensic_spk.casework.records import Exhibit
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.results import Comparison, Result
from forensic_spk.comparison.run import run
from forensic_spk.errors import CaseError
from forensic_spk.parallel import one_job
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache

NOTICE = (
    "Groups are proposals. Among many pairs, some LRs mislead by chance, and pairs that share a "
    "recording are not independent: never multiply their LRs."
)
MOST_RECORDINGS = 500
"""Pairs grow with the square: these are 125,000."""


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    """The recordings' original names."""
    log10_lr: float | None
    first_id: str
    second_id: str
    withheld: str | None
    bound_hit: bool
    fit: str
    """The verdict of the test of fit, if one was reached."""
    remarks: tuple[str, ...]
    """Codes, which `Links.remarks` words."""


@dataclass(frozen=True)
class Links:
    system: str
    population: str
    investigative: bool
    recordings: dict[str, str]
    """Names by id: the groups first, and the rest with those that are alike side by side."""
    pairs: tuple[Pair, ...]
    groups: tuple[tuple[str, ...], ...]
    """By original name."""
    group_ids: tuple[tuple[str, ...], ...]
    remarks: dict[str, str]
    """The sentence for each code that a pair has."""
    notes: tuple[str, ...]
    notice: str = NOTICE

    def matrix(self) -> Array:
        """log10 LRs in the order of `recordings`. NaN where there is none."""
        return _matrix(list(self.recordings), self.pairs)


@dataclass(frozen=True)
class Linked:
    """One `link`, as the audit trail records it."""

    result: str
    """The path of its `Links` in the case."""
    plan: Plan
    system_file: str
    population_sha256: str
    recordings: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]


def link(case: Case, choices: Plan = NO_CHOICES) -> Links:
    """Weigh every pair of questioned recordings by the rules of `compare`, on the audit trail.

    What `choices` leaves empty comes from the case's primary plan, which stays as it is.
    """
    measure_again(case)
    if len(evidence := case.active("evidence")) < 2:
        raise CaseError("Linking takes two questioned recordings or more: fspk evidence add FILE")
    if len(evidence) > MOST_RECORDINGS:
        raise CaseError(
            f"This case has {len(evidence)} questioned recordings, and link takes at most "
            f"{MOST_RECORDINGS}. Search them with fspk identify, and link those that matter."
        )
    examined, store = [as_examined(case, one) for one in evidence], Cache(case.folder / "cache")
    sides = list(combinations(evidence, 2))
    tasks = [_task(*sorted(both, key=_poorer_first)) for both in sides]
    with one_job():
        plan, matcher = settle(case, choices)
        load = partial(load_exhibit, case)
        result = run(matcher, plan, examined, tasks, load, store, brief=True).result
    pairs = tuple(_pair(*both, one) for both, one in zip(sides, result.comparisons, strict=True))
    links = _links(evidence, result, pairs)
    with case.writing():
        stored = case.store("results/{}.json", files.to_json(links))
        stored |= case.store("data/{}.npz", matcher.system.pack())
        result_file, system_file = stored
        ids, sha256 = tuple(one.id for one in evidence), result.population.sha256
        linked = Linked(result_file, plan, system_file, sha256, ids, links.group_ids)
        case.record("link", linked, stored, result.versions)
    store.trim()
    Cache.shared().trim()
    return links


def _poorer_first(exhibit: Exhibit) -> tuple[float, str, bytes]:
    """Which of two stands as the questioned one follows from them alone, not from their order."""
    return (
        exhibit.description.quality.net_speech_s,
        exhibit.sha256,
        files.to_json(exhibit.selection),
    )


def _task(questioned: Exhibit, known: Exhibit) -> Task:
    return Task(questioned.id, questioned.name, (questioned.id,), known.name, (known.id,))


def _pair(first: Exhibit, second: Exhibit, found: Comparison) -> Pair:
    return Pair(
        first.name,
        second.name,
        found.log10_lr,
        first.id,
        second.id,
        found.withheld,
        found.bound_hit,
        found.fit.verdict if found.fit else "",
        tuple(one.code for one in found.remarks),
    )


def _links(evidence: list[Exhibit], result: Result, pairs: tuple[Pair, ...]) -> Links:
    grouping = propose_groups(_matrix([one.id for one in evidence], pairs))
    return Links(
        result.system,
        result.population.name,
        result.investigative,
        {evidence[index].id: evidence[index].name for index in grouping.order},
        pairs,
        tuple(tuple(evidence[index].name for index in group) for group in grouping.groups),
        tuple(tuple(evidence[index].id for index in group) for group in grouping.groups),
        {one.code: one.message for found in result.comparisons for one in found.remarks},
        (*(one.message for one in result.population.remarks), *result.notes),
    )


def _matrix(ids: list[str], pairs: tuple[Pair, ...]) -> Array:
    place = {one: index for index, one in enumerate(ids)}
    matrix = np.full((len(ids), len(ids)), np.nan)
    for pair in pairs:
        if pair.log10_lr is not None:
            first, second = place[pair.first_id], place[pair.second_id]
            matrix[first, second] = matrix[second, first] = pair.log10_lr
    return matrix
