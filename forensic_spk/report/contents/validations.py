"""The validations behind a run's answers: what each stands for, and its plots."""

from collections.abc import Sequence
from dataclasses import dataclass

from forensic_spk.casework.case import Case
from forensic_spk.comparison.results import Basis, Pairing
from forensic_spk.report import figures
from forensic_spk.report.contents.answers import Answer, RunView
from forensic_spk.report.language import Language
from forensic_spk.report.rendering import data_uri
from forensic_spk.storage import arrays

PLOTTED, PLOTTED_OF_MANY, MANY_ANSWERS = 6, 3, 12
Use = tuple[Answer, Pairing]


@dataclass(frozen=True)
class ValidationView:
    number: int
    basis: Basis
    questioned: list[str]
    known: list[str]
    """The exhibits that its two sides stand for."""
    holds_for_any: bool
    not_for: list[str]
    """The pairs of exhibits for which its error rates are not known to hold."""
    serves_a_group: bool
    plot: str


def validation_views(case: Case, main: RunView, language: Language) -> dict[int, ValidationView]:
    """By their place in the result, which also holds the validations of the halves."""
    uses: dict[int, list[Use]] = {}
    for answer in (one for one in main.answers if not one.superseded):
        for pairing in answer.comparison.references:
            # A validation that showed no information is named by the comparison alone.
            withheld = answer.comparison.log10_lr is None and pairing.basis is None
            if (index := answer.comparison.basis if withheld else pairing.basis) is not None:
                uses.setdefault(index, []).append((answer, pairing))
    most = PLOTTED if len(main.answers) <= MANY_ANSWERS else PLOTTED_OF_MANY
    plotted = sorted(uses, key=lambda index: -len(uses[index]))[:most]
    views = {}
    for number, (index, own) in enumerate(uses.items(), 1):
        basis, holding = main.result.bases[index], [use for use in own if _holds(use)]
        views[index] = ValidationView(
            number,
            basis,
            list(dict.fromkeys(pairing.evidence_id for _, pairing in own)),
            list(dict.fromkeys(pairing.reference_id for _, pairing in own)),
            bool(holding),
            list(dict.fromkeys(_pair(use) for use in own if not _holds(use))),
            any(len(answer.comparison.exhibit_ids) > 1 for answer, _ in own),
            _plot(case, basis, own, language) if index in plotted else "",
        )
    return views


def _holds(use: Use) -> bool:
    return bool(use[1].fit and use[1].fit.error_rates_hold)


def _pair(use: Use) -> str:
    return f"{use[1].evidence_id}–{use[1].reference_id}"


def _plot(case: Case, basis: Basis, uses: Sequence[Use], language: Language) -> str:
    """A pair that fits is marked by its own LR, among trials that are capped as it is."""
    lrs = arrays.under("lrs", arrays.load(case.checked(basis.file), type(None), "lrs/")[1])
    marks = {_pair(use): lr for use in uses if _holds(use) and (lr := use[1].log10_lr) is not None}
    bounds = [own for use in uses if _holds(use) and (own := use[0].comparison.log10_bounds)]
    bounds = bounds or [basis.validation.log10_bounds]
    limits = min(low for low, _ in bounds), max(high for _, high in bounds)
    return data_uri(figures.validation_panels(lrs, limits, marks, language=language))
