"""What a comparison found. Plain data, stored as JSON in the case and printed by `--json`."""

from dataclasses import dataclass, field

from forensic_spk.audio.conditions import Cell
from forensic_spk.audio.facts import Description, Selection
from forensic_spk.audio.simulate import Degradation
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.validation import Validation
from forensic_spk.populations.matching import Match
from forensic_spk.systems.system import PartSpec

FORMAT = 1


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


@dataclass(frozen=True)
class Basis:
    """One validation: the population in one pair of conditions."""

    questioned: Match
    known: Match
    sex: str
    """The sex whose trials were used, or empty where both sexes' were pooled."""
    validation: Validation
    file: str = ""
    """Where the case keeps its trial data and LRs."""


@dataclass(frozen=True)
class Pairing:
    """The evidence against one reference."""

    reference_id: str
    reference_name: str
    log10_lr: float | None = None
    basis: int | None = None
    left_out: str = ""


@dataclass(frozen=True)
class Comparison:
    """One evidence against one speaker."""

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
