"""Forensic speaker comparison. The names here are the stable Python API; see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from forensic_spk.errors import FspkError
from forensic_spk.version import __version__

if TYPE_CHECKING:
    from forensic_spk.audio.facts import Selection
    from forensic_spk.casework.case import Case
    from forensic_spk.casework.compare import compare, quick_look
    from forensic_spk.casework.exhibits import mark_exhibit, rename_speaker, select, withdraw
    from forensic_spk.casework.intake import add_evidence, add_references
    from forensic_spk.casework.link import Links, link
    from forensic_spk.casework.questions import (
        add_group,
        add_question,
        withdraw_group,
        withdraw_question,
    )
    from forensic_spk.comparison.plan import Plan
    from forensic_spk.comparison.results import Comparison, Result
    from forensic_spk.disclosure.export import export
    from forensic_spk.disclosure.importing import import_case
    from forensic_spk.disclosure.verify import verify
    from forensic_spk.listening.edits import apply_edits
    from forensic_spk.listening.page import review
    from forensic_spk.populations.store import add_population
    from forensic_spk.report.issue import issue_report
    from forensic_spk.research.evaluation import Evaluation, evaluate
    from forensic_spk.research.identification import identify
    from forensic_spk.research.population_check import check_population
    from forensic_spk.research.preparation import prepare_population
    from forensic_spk.research.protocols import Protocol
    from forensic_spk.training.train import train

# Imported on first use, so that a plugin or `fspk --help` loads only what it needs.
_HOMES = {
    "research.evaluation": ("Evaluation", "evaluate"),
    "disclosure.export": ("export",),
    "disclosure.importing": ("import_case",),
    "research.identification": ("identify",),
    "casework.intake": ("add_evidence", "add_references"),
    "casework.exhibits": ("mark_exhibit", "rename_speaker", "select", "withdraw"),
    "casework.questions": ("add_group", "add_question", "withdraw_group", "withdraw_question"),
    "populations.store": ("add_population",),
    "listening.edits": ("apply_edits",),
    "listening.page": ("review",),
    "research.population_check": ("check_population",),
    "casework.link": ("Links", "link"),
    "research.preparation": ("prepare_population",),
    "research.protocols": ("Protocol",),
    "comparison.results": ("Comparison", "Result"),
    "casework.compare": ("compare", "quick_look"),
    "training.train": ("train",),
    "disclosure.verify": ("verify",),
    "audio.facts": ("Selection",),
    "casework.case": ("Case",),
    "comparison.plan": ("Plan",),
    "report.issue": ("issue_report",),
}
__all__ = [
    "Case", "Comparison", "Evaluation", "FspkError", "Links", "Plan", "Protocol", "Result",
    "Selection", "__version__", "add_evidence", "add_group", "add_population", "add_question",
    "add_references", "apply_edits", "check_population", "compare", "evaluate", "export",
    "identify", "import_case", "issue_report", "link", "mark_exhibit", "prepare_population",
    "quick_look", "rename_speaker", "review", "select", "train", "verify", "withdraw",
    "withdraw_group", "withdraw_question",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
