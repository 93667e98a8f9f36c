"""Rule 8: an LR in words. Of the evidence, given the propositions, to two figures."""

import math
import os
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from forensic_spk.comparison.results import Comparison
from forensic_spk.comparison.validation import Validation
from forensic_spk.errors import FspkError
from forensic_spk.remarks import fill
from forensic_spk.report.language import ENGLISH, Language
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
    language: Language = ENGLISH
    has_own_scale: bool = False
    """Whether the laboratory has replaced the default scale."""

    def number(self, log10_lr: float) -> str:
        return self.language.marks(number(log10_lr))

    def band(self, log10_lr: float) -> Band:
        return next(band for band in self.scale if times(log10_lr) <= band.up_to)

    def support(self, log10_lr: float) -> str:
        band = self.band(log10_lr)
        side = "for_same" if log10_lr > 0 else "for_different"
        return self.language.gettext(
            "{support} {for_whom}",
            support=band.words,
            for_whom=self.phrases["for_neither" if band is self.scale[0] else side],
        )

    def sentence(self, comparison: Comparison) -> str:
        assert comparison.log10_lr is not None
        side = "more_if_same" if comparison.log10_lr > 0 else "more_if_different"
        speaker = "the known speaker" if comparison.speaker == "known" else comparison.speaker
        text = fill(
            self.phrases["equal" if times(comparison.log10_lr) == 1 else side],
            {"times": self.number(abs(comparison.log10_lr)), "speaker": speaker},
        )
        return f"{text} {self.cap(comparison)}" if comparison.bound_hit else text

    def cap(self, comparison: Comparison) -> str:
        """Whose limit a capped LR is held at."""
        keys = {"builtin": "bound_builtin", "fit": "bound_fit"}
        return self.phrases[keys.get(comparison.held_by, "bound")]


def times(log10_lr: float) -> float:
    """The LR or its inverse, whichever is above 1, cut to two figures: never rounded up."""
    size = abs(log10_lr) + 1e-9
    exponent = math.floor(size) - 1
    return float(f"{math.floor(10 ** (size - exponent))}e{exponent}")


def number(log10_lr: float) -> str:
    """Such as 230, 4.5 or 1/38."""
    factor = times(log10_lr)
    figures = f"{factor:,.0f}" if factor >= 10 else f"{factor:g}"
    return f"1/{figures}" if log10_lr < 0 and factor > 1 else figures


def trials_in_words(figures: Validation, comparison: Comparison) -> str:
    sex = {"F": "female", "M": "male"}[comparison.sex]
    how = "judged from the voice" if comparison.sex_judged else "as stated"
    return (
        f"{figures.same_trials:,} same-speaker and {figures.different_trials:,} different-speaker, "
        f"from {figures.speakers} {sex} speakers; questioned speaker {sex}, {how}"
    )


def laboratory_folder(folder: Path | None) -> Path | None:
    """`folder`, else FSPK_TEMPLATES."""
    chosen = folder or os.environ.get("FSPK_TEMPLATES")
    if chosen and not Path(chosen).is_dir():
        raise FspkError(f"The templates folder {chosen} does not exist.")
    return Path(chosen) if chosen else None


def default_sentences() -> list[str]:
    """What the default wording adds to the gettext catalogue."""
    default = _default(ENGLISH)
    return [*(band["words"] for band in default["scale"]), *default["phrases"].values()]


def load_wording(folder: Path | None = None, language: Language = ENGLISH) -> Wording:
    """The default wording in `language`, with whatever the laboratory's own file replaces."""
    content, folder = _default(language), laboratory_folder(folder)
    try:
        own = tomllib.loads(read_text(folder / FILE)) if folder and (folder / FILE).exists() else {}
        phrases = msgspec.convert(content["phrases"] | own.get("phrases", {}), dict[str, str])
        if unknown := (own.keys() - content.keys()) | (phrases.keys() - content["phrases"].keys()):
            raise FspkError(f"{FILE} has an entry that fspk does not know: {unknown.pop()}.")
        scale = msgspec.convert((content | own)["scale"], tuple[Band, ...])
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, TypeError) as error:
        raise FspkError(f"{FILE} cannot be used: {error}.") from error
    edges = [1, *(band.up_to for band in scale)]
    if edges != sorted(set(edges)) or edges[-1] != math.inf:
        raise FspkError(
            f"In {FILE}, each up_to must be above the one before, and the last left out."
        )
    return Wording(scale, phrases, language, "scale" in own)


def _default(language: Language) -> dict[str, Any]:
    content = tomllib.loads((files("fspk_templates") / FILE).read_text("utf-8"))
    translate = language.translations.gettext
    return {
        "scale": [band | {"words": translate(band["words"])} for band in content["scale"]],
        "phrases": {key: translate(text) for key, text in content["phrases"].items()},
    }
