"""Findings, notes and reasons: stored as a code with arguments, and worded when shown."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Remark:
    code: str
    message: str
    """The sentence in English."""
    template: str = ""
    """Its entry in the gettext catalogue. Format 1 stored none."""
    arguments: dict[str, str] = field(default_factory=dict, hash=False)
    places: tuple[tuple[float, float], ...] = ()
    """The stretches of a recording that it is about, in seconds."""

    def worded(self, translate: Callable[[str], str]) -> str:
        return fill(translate(self.template), self.arguments) if self.template else self.message


def remark(code: str, template: str, /, **arguments: object) -> Remark:
    """`template` is a literal, so that the catalogue finds it, with ``{name}`` for each argument.

    Arguments are names and figures. They are never translated, so no phrase belongs in one.
    """
    values = {name: str(value) for name, value in arguments.items()}
    return Remark(code, fill(template, values), template, values)


def fill(template: str, values: dict[str, str]) -> str:
    # Not str.format: a stored template may come from a stranger's bundle.
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def sentences(remarks: Iterable[Remark]) -> str:
    """Their messages, each once."""
    return " ".join(dict.fromkeys(one.message for one in remarks))
