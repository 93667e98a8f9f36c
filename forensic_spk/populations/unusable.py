"""Recordings of a list that cannot be used: all named at once, or left out on the user's word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from forensic_spk.errors import SourceError

T = TypeVar("T")


@dataclass(frozen=True)
class Unusable:
    origin: str
    """Where it is listed."""
    reason: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.reason}"


class UnusableError(SourceError):
    """Some recordings of a list cannot be used, and the work could go on with the rest."""

    def __init__(self, recordings: Sequence[Unusable]) -> None:
        super().__init__(recordings)
        self.recordings = tuple(recordings)

    def __str__(self) -> str:
        return (
            f"{listing(self.recordings)}\nMend the list, or go on without them: population add, "
            "train, evaluate and identify take --skip-unusable, and record what was left out."
        )


def listing(recordings: Sequence[Unusable]) -> str:
    lines = (f"  {one}" for one in recordings)
    return "\n".join([f"{len(recordings)} of the listed recordings cannot be used:", *lines])


def sifted(outcomes: Iterable[T | Unusable], skip: bool) -> tuple[list[T], tuple[Unusable, ...]]:
    """The usable and the unusable. There may be some of the latter only if `skip` is set."""
    every = list(outcomes)
    usable = [one for one in every if not isinstance(one, Unusable)]
    unusable = tuple(one for one in every if isinstance(one, Unusable))
    if not usable:
        raise SourceError(f"{listing(unusable)}\nNone is left.")
    if unusable and not skip:
        raise UnusableError(unusable)
    return usable, unusable
