"""The choices behind a comparison."""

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
