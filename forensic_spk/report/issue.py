"""Issuing a numbered report, which is stored in the case and never overwritten."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Issued
from forensic_spk.errors import CaseError, FspkError
from forensic_spk.report import contents, rendering
from forensic_spk.report.rendering import Key, check_output
from forensic_spk.report.wording import laboratory_folder, load_wording
from forensic_spk.storage import files


@dataclass(frozen=True)
class Report:
    number: int
    path: str
    final: bool
    missing: tuple[str, ...]
    """What keeps it a draft."""
    head: str


def issue_report(
    case: Case,
    output: str | Path | None = None,
    *,
    final: bool = False,
    paper: str = "a4",
    templates: Path | None = None,
    key: Key | None = None,
) -> Report:
    """Issue the next report. It is a draft while anything is missing; `final` then refuses."""
    output = Path(output) if output else None
    suffix = check_output(output, paper)
    if key and suffix != ".pdf":
        raise FspkError("Only a PDF can be signed.")
    # Held throughout, so that the report shows the trail up to the entry before its own.
    with case.writing():
        main, others = contents.run_views(case)
        missing = contents.missing(case, main)
        if final and missing:
            raise CaseError(
                "A final report still needs:\n" + "\n".join(f"  {one}" for one in missing)
            )
        versions = {name: version(name) for name in ("jinja2", "matplotlib", "weasyprint")}
        number, head = len(case.reports) + 1, case.chain.head
        context = contents.contents(case, main, others, load_wording(templates))
        context |= {"number": number, "missing": missing, "paper": paper, "date": datetime.now(UTC)}
        html = rendering.to_html("report.html", context, templates)
        documents = {".html": html.encode()}
        if suffix == ".pdf":
            views = sorted([main, *others], key=lambda view: view.number)
            results = {
                f"result-{v.number}.json": case.checked(v.run.result).read_bytes() for v in views
            }
            pdf = rendering.to_pdf(html, results)
            documents[".pdf"] = rendering.signed(pdf, key) if key else pdf
        stem = f"reports/report-{number:03d}"
        stored: dict[str, str] = {}
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
        for ending, content in documents.items():
            stored |= case.store(stem + ending, content)
        folder = laboratory_folder(templates)
        settings = {"paper": paper, "templates": folder.absolute().name if folder else ""}
        issued = Issued(
            number, not missing, key is not None, len(case.chain.entries), head, settings
        )
        case.record("report", issued, stored, versions)
    if output:
        files.write(output, documents[suffix])
    return Report(
        number, str(output or case.folder / (stem + suffix)), not missing, tuple(missing), head
    )
