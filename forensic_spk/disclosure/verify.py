"""Checking a case or a bundle: its chain, its files, an issued report, and its LRs."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.disclosure.bundle import open_bundle
from forensic_spk.errors import CaseError, FspkError
from forensic_spk.parallel import pmap
from forensic_spk.storage import files

SEAL = "fspk-audit-trail {entries} {head}"
"""Stands in a report's keywords, and on its last page."""


@dataclass
class Verdict:
    entries: int
    files: int
    head: str
    problems: list[str]
    checked: list[str] = field(default_factory=list)
    """What else was checked, and how, in sentences."""
    ok: bool = False


def verify(
    source: Case | str | Path, *, report: Path | None = None, rerun: bool = False
) -> Verdict:
    """Check a case or a bundle, reading only. A broken audit trail raises `CaseError`."""
    with ExitStack() as stack:
        path = source.folder if isinstance(source, Case) else Path(source)
        case, problems = (
            stack.enter_context(open_bundle(path)) if path.is_file() else (Case(path), [])
        )
        problems += filter(
            None, pmap(case.problem, list(case.stored), "Checking files", local=True)
        )
        verdict = Verdict(len(case.chain.entries), len(case.stored), case.chain.head, problems)
        if report:
            _check_report(case, report, verdict)
        if rerun and not verdict.problems:
            from forensic_spk.disclosure.rerun import rerun_case

            differences, account = rerun_case(case)
            verdict.checked += account
            verdict.problems += differences
        verdict.ok = not verdict.problems
        return verdict


def _check_report(case: Case, report: Path, verdict: Verdict) -> None:
    entries, head = _read_seal(report)
    if entries > verdict.entries:
        verdict.problems.append(
            f"{report.name} was issued after {entries} entries, and the audit trail has only "
            f"{verdict.entries}: it has been cut short."
        )
    elif case.chain.hash_of(entries) != head:
        verdict.problems.append(
            f"The first {entries} entries are not those that {report.name} was issued on: the "
            "audit trail has been rewritten, or belongs to another case."
        )
    elif files.file_sha256(report) not in case.stored.values():
        verdict.problems.append(
            f"The audit trail does not record {report.name}: the file was changed after it was "
            "issued, or the trail was cut short."
        )
    else:
        verdict.checked.append(
            f"The first {entries} entries are those that {report.name} was issued on."
        )


def _read_seal(report: Path) -> tuple[int, str]:
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        metadata = PdfReader(report).metadata
        keywords = str(metadata and metadata.keywords)
    except PyPdfError as error:
        raise FspkError(f"{report.name} is not a readable PDF: {error}") from error
    if not (
        found := re.search(SEAL.format(entries=r"([1-9]\d{0,11})", head="([0-9a-f]{64})"), keywords)
    ):
        raise CaseError(f"{report.name} is not a report from fspk: it names no audit trail.")
    return int(found[1]), found[2]
