"""What a case's audit trail records."""

from dataclasses import dataclass, field, fields
from typing import Literal, TypeAlias

from forensic_spk.audio.facts import Description, Selection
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

    def missing(self) -> list[str]:
        """The fields without which a report stays a draft."""
        optional = ("laboratory", "reviewer", "assumptions")
        return [name for name in PARTICULARS if name not in optional and not getattr(self, name)]


PARTICULARS = tuple(field.name for field in fields(Particulars))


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
    """The number of the audit entry that last changed the exhibit."""
    withdrawn: str = ""
    """The reason, once withdrawn."""

    @property
    def path(self) -> str:
        return f"exhibits/{self.sha256}"


@dataclass(frozen=True)
class ExhibitChange:
    exhibit: Exhibit
    reason: str = ""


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
