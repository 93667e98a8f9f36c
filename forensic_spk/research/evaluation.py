"""Measuring systems side by side on labelled recordings: verification and identification."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.audio.conditions import UNTOUCHED, Cell
from forensic_spk.comparison import leaks
from forensic_spk.comparison.backend import TrialData
from forensic_spk.comparison.validation import Validation, validate
from forensic_spk.errors import PluginError, SourceError
from forensic_spk.lr import metrics
from forensic_spk.parallel import one_blas_thread
from forensic_spk.populations.cuts import as_pieces
from forensic_spk.populations.matching import Match, Side
from forensic_spk.populations.population import Member, Population
from forensic_spk.populations.store import open_population
from forensic_spk.remarks import Remark, remark
from forensic_spk.research.gallery import Gallery
from forensic_spk.research.protocols import Item, Protocol
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System
from forensic_spk.training.train import open_or_train

ACROSS_SESSIONS = Protocol()


@dataclass(frozen=True)
class Figures:
    """One system's row. Rates are fractions; None means too few speakers to measure it."""

    system: str
    eer: float | None = None
    cllr: float | None = None
    cllr_min: float | None = None
    min_dcf: float | None = None
    accuracy: float | None = None
    precision: float | None = None
    """The mean over speakers, as is recall. Pooled over tests, both equal the accuracy."""
    recall: float | None = None
    micro_f1: float | None = None
    speakers: int = 0
    tests: int = 0
    validation: Validation | None = None
    sha256: str = ""
    notes: tuple[str, ...] = ()
    remarks: tuple[Remark, ...] = ()
    """Behind `notes`."""

    def with_validation(self, validation: Validation, lrs: Arrays) -> "Figures":
        dcf = metrics.min_dcf(lrs["same"], lrs["different"])
        return replace(
            self,
            eer=validation.eer,
            cllr=validation.cllr,
            cllr_min=validation.cllr_min,
            min_dcf=dcf,
            validation=validation,
        )


@dataclass(frozen=True)
class Detail:
    """What plots and score tables need."""

    lrs: Arrays = field(default_factory=dict)
    """As from `validation.summarise`."""
    scores: Array | None = None
    """(tests, enrolled) identification scores."""
    tests: tuple[str, ...] = ()
    enrolled: tuple[str, ...] = ()
    system: System | None = None


@dataclass(frozen=True)
class Evaluation:
    source: str
    protocol: Protocol | None
    systems: tuple[Figures, ...]
    details: tuple[Detail, ...]
    remarks: tuple[Remark, ...] = ()
    population: Population | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(one.message for one in self.remarks)

    def summary(self) -> dict[str, object]:
        """All but the arrays."""
        return {
            "systems": self.systems,
            "source": self.source,
            "protocol": self.protocol,
            "notes": self.notes,
            "unusable": self.population.unusable if self.population else (),
        }


def evaluate(
    source: str | Path,
    systems: Sequence[str | System] = (),
    protocol: Protocol = ACROSS_SESSIONS,
    *,
    changes: Sequence[str] = (),
    sweeps: Sequence[str] = (),
    train_data: str | Path | None = None,
    skip_unusable: bool = False,
) -> Evaluation:
    """Evaluate each system once for each combination of `sweeps` (``modeler.components=32,64``)."""
    variants = [[*changes, *swept] for swept in product(*map(_values, sweeps))]
    sessions = protocol.each_file_is_a_session or protocol.within_session
    population = open_population(source, sessions, skip_unusable=skip_unusable)
    population.require_sessions()
    opened = [
        one if isinstance(one, System) else open_or_train(one, own, train_data, skip_unusable)
        for one in systems or [""]
        for own in variants
    ]
    with one_blas_thread():
        rows, details = zip(*(_evaluate(one, population, protocol) for one in opened), strict=True)
    Cache.shared().trim()
    return Evaluation(population.name, protocol, rows, details, population.remarks, population)


def identification_rates(truth: Array, guesses: Array) -> dict[str, float]:
    speakers = np.unique(truth)
    hits = np.array([np.sum((truth == s) & (guesses == s)) for s in speakers])
    guessed, tested = ((labels[:, None] == speakers).sum(axis=0) for labels in (guesses, truth))
    return {
        "accuracy": float(np.mean(truth == guesses)),
        "precision": float(np.mean(hits / np.maximum(guessed, 1))),
        "recall": float(np.mean(hits / tested)),
        "micro_f1": float(2 * hits.sum() / (len(guesses) + len(truth))),
    }


def _values(sweep: str) -> list[str]:
    setting, equals, values = sweep.partition("=")
    if not equals:
        raise PluginError(f"Cannot sweep {sweep!r}. Write, say, modeler.components=32,64,128.")
    return [f"{setting}={value.strip()}" for value in values.split(",")]


def _side(system: System, items: list[Item], label: str) -> Side:
    kept, pieces = as_pieces(system, [cut for _, cut in items], system.spec.name)
    match = Match(Cell(0, UNTOUCHED, label), len(kept), 0, ())
    key = files.digest([cut.key(system) for _, cut in items])
    return Side(match, [items[index][0] for index in kept], pieces, key)


def _sides(system: System, members: Sequence[Member], protocol: Protocol) -> tuple[Side, Side]:
    tests, known = protocol.items(members)
    return (
        _side(system, tests, protocol.questioned_condition),
        _side(system, known, protocol.known_condition),
    )


def _evaluate(system: System, population: Population, protocol: Protocol) -> tuple[Figures, Detail]:
    trained = leaks.trained_on(system, population)
    remarks = []
    if trained:
        remarks.append(
            remark(
                "trained-on-some",
                "{count} speakers were left out: the system was trained on them.",
                count=len(trained),
            )
        )
    if (training := system.spec.training) and training.unusable:
        remarks.append(
            remark(
                "trained-without",
                "{count} recordings of the training data could not be used, and were left out.",
                count=len(training.unusable),
            )
        )
    if not (members := [member for member in population.members if member.speaker not in trained]):
        raise SourceError(
            f"{system.spec.name} was trained on all these speakers. Evaluate it on others."
        )
    questioned, known = _sides(system, members, protocol)
    detail = _identify(system, questioned, known)
    assert detail.scores is not None
    guesses = np.array(detail.enrolled)[detail.scores.argmax(axis=1)]
    rates = identification_rates(np.array(detail.tests), guesses)
    figures = Figures(
        system.spec.name,
        speakers=len(detail.enrolled),
        tests=len(detail.tests),
        sha256=system.sha256,
    )
    lrs: Arrays = {}
    try:
        validation, lrs = validate(system, TrialData.of(system, questioned, known))
        figures = figures.with_validation(validation, lrs)
    except SourceError as error:
        remarks.append(Remark("not-validated", str(error)))
    notes = tuple(one.message for one in remarks)
    figures = replace(figures, notes=notes, remarks=tuple(remarks), **rates)  # type: ignore[arg-type]
    return figures, replace(detail, lrs=lrs, system=system)


def identification_scores(system: System, members: Sequence[Member], protocol: Protocol) -> Detail:
    """The identification half of `evaluate` alone."""
    with one_blas_thread():
        questioned, known = _sides(system, members, protocol)
        return _identify(system, questioned, known)


def _identify(system: System, questioned: Side, known: Side) -> Detail:
    """Each speaker enrols on their first known item, and is tested on other sessions."""
    first: dict[str, int] = {}
    for index, member in enumerate(known.members):
        first.setdefault(member.speaker, index)
    tests = [
        index
        for index, member in enumerate(questioned.members)
        if member.speaker in first
        and member.session != known.members[first[member.speaker]].session
    ]
    if not (tests and questioned.pieces and known.pieces):
        raise SourceError("No speaker has two sessions to evaluate on. See --within-session.")
    gallery = Gallery(
        system, list(first), [[own[i] for i in first.values()] for own in known.pieces.parts]
    )
    scores = gallery.scores([[own[index] for index in tests] for own in questioned.pieces.parts])
    truth = [questioned.members[index].speaker for index in tests]
    return Detail({}, scores, tuple(truth), tuple(gallery.speakers))
