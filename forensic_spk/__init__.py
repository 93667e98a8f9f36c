"""Forensic speaker comparison. The names here are the stable Python API; see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from forensic_spk.errors import FspkError
from forensic_spk.version import __version__

if TYPE_CHECKING:
    from forensic_spk.analysis.evaluation import Evaluation, evaluate
    from forensic_spk.analysis.export import export
    from forensic_spk.analysis.identification import identify
    from forensic_spk.analysis.intake import add_evidence, add_references, select, withdraw
    from forensic_spk.analysis.protocols import Protocol
    from forensic_spk.analysis.register import add_population
    from forensic_spk.analysis.results import Comparison, Result
    from forensic_spk.analysis.runs import compare, quick_look
    from forensic_spk.analysis.training import train
    from forensic_spk.analysis.verification import verify
    from forensic_spk.audio.facts import Selection
    from forensic_spk.casework.case import Case
    from forensic_spk.casework.records import Plan
    from forensic_spk.report.issue import issue_report

# Imported on first use, so that a plugin or `fspk --help` loads only what it needs.
_HOMES = {
    "analysis.evaluation": ("Evaluation", "evaluate"),
    "analysis.export": ("export",),
    "analysis.identification": ("identify",),
    "analysis.intake": ("add_evidence", "add_references", "select", "withdraw"),
    "analysis.register": ("add_population",),
    "analysis.protocols": ("Protocol",),
    "analysis.results": ("Comparison", "Result"),
    "analysis.runs": ("compare", "quick_look"),
    "analysis.training": ("train",),
    "analysis.verification": ("verify",),
    "audio.facts": ("Selection",),
    "casework.case": ("Case",),
    "casework.records": ("Plan",),
    "report.issue": ("issue_report",),
}
__all__ = [
    "Case", "Comparison", "Evaluation", "FspkError", "Plan", "Protocol", "Result", "Selection",
    "__version__", "add_evidence", "add_population", "add_references", "compare", "evaluate",
    "export", "identify", "issue_report", "quick_look", "select", "train", "verify", "withdraw",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
