"""What a run is to compare, and the choices behind it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """Every choice that can move an LR, the exhibits aside. Empty means not chosen."""

    system: str = ""
    population: str = ""
    where: tuple[str, ...] = ()
    each_file_is_a_session: bool = False
    questioned_condition: str = ""
    known_condition: str = ""
    questioned_as: tuple[str, ...] = ()
    """Stated conditions, such as ``snr_db=10``, in place of the measured ones."""
    known_as: tuple[str, ...] = ()

    def stated_for(self, speaker: str) -> tuple[str, ...]:
        """A recording with no speaker is a questioned one."""
        return self.known_as if speaker else self.questioned_as


@dataclass(frozen=True)
class Task:
    """One comparison to make: recordings of one questioned speaker against those of another."""

    evidence_id: str
    evidence_name: str
    exhibits: tuple[str, ...]
    """The ids of the questioned recordings: one, or a group's."""
    speaker: str
    references: tuple[str, ...]
    question: str = ""
