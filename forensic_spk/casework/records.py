"""What a case's audit trail records."""

from dataclasses import dataclass, field, fields
from typing import Literal, TypeAlias

from forensic_spk.audio.facts import Description, Selection, Turn
from forensic_spk.comparison.plan import Plan

Role: TypeAlias = Literal["evidence", "reference"]


@dataclass(frozen=True)
class Particulars:
    """The examiner's own words. fspk never fills them in."""

    title: str = ""
    examiner: str = ""
    qualifications: str = ""
    laboratory: str = ""
    reviewer: str = ""
    instructions: str = ""
    assumptions: str = ""
    same_speaker: str = ""
    different_speaker: str = ""
    population_reason: str = ""
    declaration: str = ""
    addressee: str = ""
    reference: str = ""
    """The court's or the client's number for the matter."""
    conclusion: str = ""
    observations: str = ""
    """Auditory and phonetic."""
    reliance: str = ""
    """Whose work or opinion the examiner relied on."""
    range_of_opinion: str = ""
    literature: str = ""
    publications: str = ""
    testimony: str = ""
    """Other cases in which the examiner has testified."""


PARTICULARS = tuple(field.name for field in fields(Particulars))
PROPOSITIONS = ("same_speaker", "different_speaker")
REQUIRED = (
    "title", "examiner", "qualifications", "instructions", *PROPOSITIONS, "population_reason",
    "declaration",
)  # fmt: skip
"""Without these a report stays a draft."""
STATEMENTS = ("reliance", "range_of_opinion", "literature", "publications", "testimony")
"""What Criminal Procedure Rules 19.4 and US Rule 16 ask of an expert besides."""
PERSONAL = ("qualifications", "declaration", "reviewer", "conclusion", "observations", *STATEMENTS)
"""What a new examiner does not inherit."""


@dataclass(frozen=True)
class Exhibit:
    id: str
    """E1, E2... for evidence and R1, R2... for references."""
    role: Role
    name: str
    sha256: str
    size: int
    speaker: str
    """Empty for evidence."""
    sex: str
    """F, M, or empty where the examiner has not stated it."""
    selection: Selection
    description: Description
    state: int
    """The number of the audit entry that last changed anything that a result rests on."""
    withdrawn: str = ""
    """The reason, once withdrawn."""
    mark: str = ""
    """The police's or the client's mark on it."""
    recorded: str = ""
    """When it was recorded, as the examiner was told: ISO 8601, from a year to a second."""
    turns: tuple[Turn, ...] = ()
    """Who speaks when on the selected channel, once the examiner has said so."""

    @property
    def path(self) -> str:
        return f"exhibits/{self.sha256}"


@dataclass(frozen=True)
class ExhibitChange:
    exhibit: Exhibit
    reason: str = ""


@dataclass(frozen=True)
class Renaming:
    """A correction of a known speaker's name."""

    old: str
    new: str
    reason: str


@dataclass(frozen=True)
class Group:
    """Questioned recordings that the examiner takes to be of one speaker."""

    id: str
    """G1, G2..."""
    name: str
    exhibits: tuple[str, ...]
    """Their ids. One that is withdrawn later stays listed, and is no longer weighed."""
    reason: str
    withdrawn: str = ""


@dataclass(frozen=True)
class Question:
    """Is this evidence of this speaker?"""

    id: str
    """Q1, Q2..."""
    evidence: str
    """The id of an exhibit or a group."""
    speaker: str
    same_speaker: str
    different_speaker: str
    withdrawn: str = ""


@dataclass(frozen=True)
class Approval:
    """A second examiner's check of the case as it stood."""

    by: str
    head: str
    """The audit trail's hash at the time."""
    note: str = ""


@dataclass(frozen=True)
class Note:
    """A remark or a custody event, about one exhibit or the whole case."""

    text: str
    exhibit: str = ""


@dataclass(frozen=True)
class PlanChange:
    plan: Plan
    reason: str = ""


@dataclass(frozen=True)
class Run:
    """One `compare`."""

    result: str
    """The path of its result in the case."""
    plan: Plan
    system_file: str
    population_sha256: str
    primary: bool
    gave_lrs: bool
    reason: str = ""
    entries: int | None = None
    """How many the trail had when the run read the case. Format 1 did not store it."""


@dataclass(frozen=True)
class QuickLook:
    """A comparison of loose files, made in the case's folder."""

    questioned: str
    known: tuple[str, ...]
    sha256: tuple[str, ...]
    """Of the questioned file, then of the known ones."""
    plan: Plan
    log10_lr: float | None
    """None if it was withheld."""


@dataclass(frozen=True)
class Issued:
    """One report."""

    number: int
    final: bool
    signed: bool
    entries: int
    head: str
    """The audit trail's hash when it had that many entries."""
    settings: dict[str, str] = field(default_factory=dict)
    run: int | None = None
    """The number, from 1, of the run that it leads with. Format 1 did not store it."""
    replaces: int | None = None
    """The number of the report whose place it takes."""
    left_out: tuple[str, ...] = ()
    """The withdrawn exhibits whose figures it does not show."""
