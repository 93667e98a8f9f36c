"""Rule 8: an LR in words. Of the evidence, given the propositions, to two figures."""

import math
import os
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import msgspec

from forensic_spk.comparison.results import Comparison
from forensic_spk.comparison.validation import Validation
from forensic_spk.errors import FspkError
from forensic_spk.storage.tables import read_text

FILE = "wording.toml"


@dataclass(frozen=True)
class Band:
    words: str
    up_to: float = math.inf
    """An LR on this edge still takes these words."""


@dataclass(frozen=True)
class Wording:
    scale: tuple[Band, ...]
    """The first band supports neither proposition."""
    phrases: dict[str, str]

    def band(self, log10_lr: float) -> Band:
        return next(band for band in self.scale if times(log10_lr) <= band.up_to)

    def support(self, log10_lr: float) -> str:
        if (band := self.band(log10_lr)) is self.scale[0]:
            return f"{band.words} {self.phrases['for_neither']}"
        return f"{band.words} {self.phrases['for_same' if log10_lr > 0 else 'for_different']}"

    def sentence(self, comparison: Comparison) -> str:
        assert comparison.log10_lr is not None
        factor = times(comparison.log10_lr)
        key = (
            "equal"
            if factor == 1
            else "more_if_same"
            if comparison.log10_lr > 0
            else "more_if_different"
        )
        speaker = "the known speaker" if comparison.speaker == "known" else comparison.speaker
        text = self.phrases[key].replace("{times}", _figures(factor)).replace("{speaker}", speaker)
        return f"{text} {self.phrases['bound']}" if comparison.bound_hit else text


def times(log10_lr: float) -> float:
    """The LR or its inverse, whichever is above 1, cut to two figures: never rounded up."""
    size = abs(log10_lr) + 1e-9
    exponent = math.floor(size) - 1
    return float(f"{math.floor(10 ** (size - exponent))}e{exponent}")


def number(log10_lr: float) -> str:
    """Such as 230, 4.5 or 1/38."""
    factor = times(log10_lr)
    return f"1/{_figures(factor)}" if log10_lr < 0 and factor > 1 else _figures(factor)


def _figures(factor: float) -> str:
    return f"{factor:,.0f}" if factor >= 10 else f"{factor:g}"


def trials_in_words(figures: Validation, comparison: Comparison) -> str:
    sex = {"F": "female", "M": "male"}[comparison.sex]
    pool = "same-sex pairs of both sexes pooled" if figures.pooled else f"{sex} speakers only"
    how = "judged from pitch" if comparison.sex_judged else "as stated"
    return (
        f"{figures.same_trials:,} same-speaker and {figures.different_trials:,} different-speaker, "
        f"from {figures.speakers} speakers; {pool}; questioned speaker {sex}, {how}"
    )


def laboratory_folder(folder: Path | None) -> Path | None:
    """`folder`, else FSPK_TEMPLATES."""
    chosen = folder or os.environ.get("FSPK_TEMPLATES")
    if chosen and not Path(chosen).is_dir():
        raise FspkError(f"The templates folder {chosen} does not exist.")
    return Path(chosen) if chosen else None


def load_wording(folder: Path | None = None) -> Wording:
    """The default wording, with whatever the laboratory's own file replaces."""
    content = tomllib.loads((files("fspk_templates") / FILE).read_text("utf-8"))
    folder = laboratory_folder(folder)
    try:
        own = tomllib.loads(read_text(folder / FILE)) if folder and (folder / FILE).exists() else {}
        phrases = content["phrases"] | own.get("phrases", {})
        if unknown := (own.keys() - content.keys()) | (phrases.keys() - content["phrases"].keys()):
            raise FspkError(f"{FILE} has an entry that fspk does not know: {unknown.pop()}.")
        wording = msgspec.convert(content | own | {"phrases": phrases}, Wording)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, TypeError) as error:
        raise FspkError(f"{FILE} cannot be used: {error}.") from error
    edges = [1, *(band.up_to for band in wording.scale)]
    if edges != sorted(set(edges)) or edges[-1] != math.inf:
        raise FspkError(
            f"In {FILE}, each up_to must be above the one before, and the last left out."
        )
    return wording
