"""What a comparison found. Plain data, stored as JSON in the case and printed by `--json`."""

from dataclasses import dataclass, field
from typing import Literal

from forensic_spk.audio.conditions import Cell
from forensic_spk.audio.facts import Description, Selection
from forensic_spk.audio.simulate import Degradation
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.validation import Validation
from forensic_spk.populations.matching import Match
from forensic_spk.remarks import Remark
from forensic_spk.systems.system import PartSpec

FORMAT = 2
Limit = Literal["", "validation", "builtin", "fit"]


@dataclass(frozen=True)
class Treatment:
    """How a case recording is scored."""

    cell: Cell
    steps: Degradation
    """Applied to the recording itself, where the population is in a worse condition than it."""


@dataclass(frozen=True)
class Examined:
    """A recording as it stood when it was compared."""

    id: str
    name: str
    sha256: str
    speaker: str
    selection: Selection
    description: Description
    state: int = 0
    treatment: Treatment | None = None
    half_treatment: Treatment | None = None
    sex: str = ""
    """As the examiner states it, if they do. Format 1 stored none of the fields from here."""
    log10_odds_female: float | None = None
    """From the voice and its pitch."""
    seed: str = ""
    """Of whatever its treatment simulates."""
    unusable: Remark | None = None
    """Why no LR can rest on it, if that is so."""
    copies: tuple[str, ...] = ()
    """Of a questioned recording: the ids of those it is set against that hold the same audio."""


@dataclass(frozen=True)
class Basis:
    """One validation: the population in one pair of conditions."""

    questioned: Match
    known: Match
    sex: str
    """The sex whose trials were used. Format 1 pooled both sexes', and then left it empty."""
    validation: Validation
    file: str = ""
    """Where the case keeps its trials' LRs."""
    trials: str = ""
    """Where the case keeps the data that they came from."""


@dataclass(frozen=True)
class Refusal:
    """Why the population gives no validation in a pair of conditions."""

    questioned: Cell
    known: Cell
    sex: str
    reason: Remark


@dataclass(frozen=True)
class Fit:
    """Whether the recordings are like the population's in their conditions."""

    verdict: Literal["fits", "unlike", "outside"]
    """Only where they fit do the validation's error rates hold. Outside, the LR is withheld."""
    error_rates_hold: bool
    distance: float
    """From the population's own trials, in units of the limit within which recordings fit."""
    message: str
    remark: Remark


@dataclass(frozen=True)
class Pairing:
    """One questioned recording against one reference."""

    reference_id: str
    reference_name: str
    log10_lr: float | None = None
    basis: int | None = None
    left_out: str = ""
    reason: Remark | None = None
    """Behind `left_out`."""
    evidence_id: str = ""
    fit: Fit | None = None


@dataclass(frozen=True)
class Comparison:
    """One evidence, which is an exhibit or a group of them, against one speaker."""

    evidence_id: str
    evidence_name: str
    speaker: str
    sex: str
    sex_judged: bool
    log10_lr: float | None = None
    withheld: str | None = None
    validation: Validation | None = None
    """The weakest, where the speaker's references differ in condition."""
    basis: int | None = None
    log10_lr_unbounded: float | None = None
    log10_bounds: tuple[float, float] | None = None
    bound_hit: bool = False
    log10_interval: tuple[float, float] | None = None
    """The middle 95% when the population's speakers are drawn again, within the bounds."""
    log10_halves: tuple[float | None, ...] = ()
    references: tuple[Pairing, ...] = ()
    fit: Fit | None = None
    """The worst among the references used. None if no test was reached, and in format 1."""
    held_by: Limit = ""
    """Whose limit the LR is held at, where `bound_hit`."""
    reasons: tuple[Remark, ...] = ()
    """Behind `withheld`."""
    remarks: tuple[Remark, ...] = ()
    """What a reader must know beside this LR, such as a doubt about the speaker's sex."""
    question: str = ""
    """The id of the question that it answers, if any."""

    @property
    def exhibit_ids(self) -> tuple[str, ...]:
        """The questioned recordings: one, or a group's."""
        return tuple(dict.fromkeys(p.evidence_id or self.evidence_id for p in self.references))

    @property
    def task(self) -> Task:
        references = tuple(dict.fromkeys(one.reference_id for one in self.references))
        ids = self.exhibit_ids
        return Task(
            self.evidence_id, self.evidence_name, ids, self.speaker, references, self.question
        )


@dataclass(frozen=True)
class SystemRecord:
    sha256: str
    parts: tuple[PartSpec, ...]
    models: dict[str, str]
    trained_on: str


@dataclass(frozen=True)
class PopulationRecord:
    name: str
    sha256: str
    speakers: dict[str, int]
    """By sex, of those with two sessions."""
    recordings: int
    excluded: dict[str, str]
    """Speakers who were left out, each with the reason."""
    remarks: tuple[Remark, ...] = ()
    """Behind `excluded`: a whole sentence for each."""


@dataclass(frozen=True)
class Result:
    system: str
    investigative: bool
    comparisons: tuple[Comparison, ...]
    recordings: dict[str, Examined]
    bases: tuple[Basis, ...]
    plan: Plan
    system_record: SystemRecord
    population: PopulationRecord
    notes: tuple[str, ...]
    versions: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT
    remarks: tuple[Remark, ...] = ()
    """Behind `notes`."""
    revisions: dict[str, int] = field(default_factory=dict)
    """Of each stage of the method."""
    file: str = ""
    """Where the case keeps the vectors of its recordings."""
    refusals: tuple[Refusal, ...] = ()

    @property
    def has_fit_test(self) -> bool:
        """Results of 0.1.0 had none, and may be far too high."""
        return bool(self.revisions)
