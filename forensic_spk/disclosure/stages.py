"""What a re-run finds at each of its stages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

LISTED = 12


@dataclass(frozen=True)
class Stage:
    run: int
    name: str
    status: Literal["reproduced", "differs", "made by another revision"]
    differences: tuple[str, ...]
    needs: str
    """The release that can repeat it, where this one cannot."""

    @classmethod
    def of(cls, run: int, name: str, differences: Sequence[str], needs: str = "") -> "Stage":
        if needs:
            return cls(run, name, "made by another revision", (), needs)
        listed = list(differences[:LISTED])
        if (more := len(differences) - LISTED) > 0:
            listed.append(f"And {more} more differences.")
        return cls(run, name, "differs" if listed else "reproduced", tuple(listed), "")
