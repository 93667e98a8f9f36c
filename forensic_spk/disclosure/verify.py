"""Checking a case or a bundle: its chain, its files, an issued report, and its LRs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.disclosure.bundle import open_bundle
from forensic_spk.disclosure.stages import Stage
from forensic_spk.errors import CaseError, FspkError
from forensic_spk.parallel import pmap
from forensic_spk.storage import files

SEAL = "fspk-audit-trail {entries} {head}"
"""Stands in a report's keywords, and on its last page."""
_SEAL = re.compile(SEAL.format(entries=r"([1-9]\d{0,11})", head="([0-9a-f]{64})"))


@dataclass(frozen=True)
class Verdict:
    entries: int
    files: int
    head: str
    problems: list[str]
    checked: list[str]
    """What else was checked, and how, in sentences."""
    unchecked: list[str]
    """Files in a case's folder that are no part of it."""
    stages: list[Stage]
    """Of a re-run."""
    ok: bool
    """False also where nothing is wrong, but a stage needs another release."""


def verify(
    source: Case | str | Path, *, report: str | Path | None = None, rerun: bool = False
) -> Verdict:
    """Check a case or a bundle, reading only. A broken audit trail raises `CaseError`."""
    path = source.folder if isinstance(source, Case) else Path(source)
    if not path.is_file():
        return _verify(Case(path), [], report, rerun)
    with open_bundle(path) as bundle:
        return _verify(bundle.case, bundle.problems, report, rerun)


def problems_of(case: Case) -> list[str]:
    """Stored files that are not the trail's, and entries that the trail itself belies."""
    changed = pmap(case.problem, list(case.stored), "Checking files", local=True)
    return [*filter(None, changed), *_contradictions(case)]


def _verify(case: Case, problems: list[str], report: str | Path | None, rerun: bool) -> Verdict:
    problems, checked = problems + problems_of(case), []
    if report:
        if problem := _report_problem(case, Path(report)):
            problems.append(problem)
        else:
            checked.append(f"{Path(report).name} was issued on this audit trail, and is unchanged.")
    stages: list[Stage] = []
    if rerun and not problems:
        from forensic_spk.disclosure.rerun import rerun_case

        stages, account = rerun_case(case)
        problems = [f"Run {one.run}, {one.name}. {d}" for one in stages for d in one.differences]
        checked += account
    counts = len(case.chain.entries), len(case.stored)
    ok = not problems and not any(one.needs for one in stages)
    return Verdict(*counts, case.chain.head, problems, checked, case.strays(), stages, ok)


def _contradictions(case: Case) -> Iterator[str]:
    """What a rebuilt chain leaves behind: hashes of the old one, and files under old names."""
    for path, sha256 in case.stored.items():
        if re.fullmatch("[0-9a-f]{64}", name := Path(path).stem) and name != sha256:
            yield f"{path} is named for a hash that it does not have."
    for one in case.exhibits.values():
        if one.path not in case.stored:
            yield f"The audit trail stores no file for {one.id}."
    for entry, approval in case.approvals:
        if approval.head != entry.previous:
            yield f"The approval in entry {entry.number} was given on another audit trail."
    for entry, issued in case.reports:
        pages = (case.folder / one for one in entry.files if one.endswith(".html"))
        texts = (page.read_text("utf-8", "replace") for page in pages if page.is_file())
        seal = (str(entry.number - 1), entry.previous)
        printed = [found for text in texts if (found := _SEAL.findall(text))]
        if (str(issued.entries), issued.head) != seal or any(seal not in one for one in printed):
            yield f"Report {issued.number} was issued on another audit trail."


def _report_problem(case: Case, report: Path) -> str:
    entries, head = _read_seal(report)
    if entries > len(case.chain.entries):
        return (
            f"{report.name} was issued after {entries} entries, and the audit trail has only "
            f"{len(case.chain.entries)}: it has been cut short."
        )
    if case.chain.hash_of(entries) != head:
        return (
            f"The first {entries} entries are not those that {report.name} was issued on: the "
            "audit trail has been rewritten, or belongs to another case."
        )
    if files.file_sha256(report) not in case.stored.values():
        return (
            f"The audit trail does not record {report.name}: the file was changed after it was "
            "issued, or the trail was cut short."
        )
    return ""


def _read_seal(report: Path) -> tuple[int, str]:
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        metadata = PdfReader(report).metadata
        keywords = str(metadata and metadata.keywords)
    except PyPdfError as error:
        raise FspkError(f"{report.name} is not a readable PDF: {error}") from error
    if not (found := _SEAL.search(keywords)):
        raise CaseError(f"{report.name} is not a report from fspk: it names no audit trail.")
    return int(found[1]), found[2]
