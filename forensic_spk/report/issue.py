"""Issuing a numbered report, which is stored in the case and never overwritten."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Issued
from forensic_spk.errors import CaseError, FspkError
from forensic_spk.report import pdf, rendering
from forensic_spk.report.contents import gather
from forensic_spk.report.contents.gather import Standing
from forensic_spk.report.language import load_language
from forensic_spk.report.pdf import Key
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
    replaces: int | None
    unstated: tuple[str, ...]
    """The commands for what the rules of court ask of an expert, and the case does not say."""
    notes: tuple[str, ...]
    """What the examiner should look at before sending it."""


def issue_report(
    case: Case,
    output: str | Path | None = None,
    *,
    final: bool = False,
    paper: str = "a4",
    templates: Path | None = None,
    key: Key | None = None,
    leave_out: Sequence[str] | None = None,
    phonetics: bool = False,
) -> Report:
    """Issue the next report. It is a draft while anything is missing; `final` then refuses.

    `leave_out` names withdrawn exhibits whose figures are not to be shown. By default they are
    those that the last report left out.
    """
    output, folder = Path(output) if output else None, laboratory_folder(templates)
    suffix = _prepare(output, paper)
    if key and suffix != ".pdf":
        raise FspkError("Only a PDF can be signed.")
    language = load_language(folder)
    # Held throughout, so that the report shows the trail up to the entry before its own.
    with case.writing():
        state = gather.standing(case, leave_out)
        if final and state.missing:
            needs = "".join(f"\n  {one}" for one in state.missing)
            raise CaseError(f"No report was issued. A final report still needs:{needs}")
        issued = Issued(
            len(case.reports) + 1,
            not state.missing,
            key is not None,
            len(case.chain.entries),
            case.chain.head,
            {"paper": paper, "templates": folder.absolute().name if folder else ""},
            state.main.number,
            _replaced(state),
            state.left_out,
        )
        context = gather.variables(case, state, load_wording(folder, language), phonetics)
        context |= {"issued": issued, "number": issued.number, "paper": paper}
        html = rendering.to_html(
            "report.html", context | {"date": datetime.now(UTC)}, folder, language
        )
        documents, notes = {".html": html.encode()}, list(_notes(state))
        if suffix == ".pdf":
            document = pdf.to_pdf(html, _attachments(case, state), final=issued.final)
            documents[".pdf"] = pdf.signed(document.content, key) if key else document.content
            notes += document.notes
        stem = f"reports/report-{issued.number:03d}"
        stored: dict[str, str] = {}
        for ending, content in documents.items():
            stored |= case.store(stem + ending, content)
        versions = {name: version(name) for name in ("jinja2", "matplotlib", "weasyprint")}
        case.record("report", issued, stored, versions)
    path = case.folder / (stem + suffix)
    if output:
        try:
            files.write(output, documents[suffix])
        except OSError as error:
            raise FspkError(
                f"Report {issued.number} was issued, and is stored as {path}. Only its copy to "
                f"{output} failed: {error.strerror}."
            ) from error
    return Report(
        issued.number,
        str(output or path),
        issued.final,
        state.missing,
        issued.head,
        issued.replaces,
        tuple(state.unstated),
        (*notes, *language.notes),
    )


def _prepare(output: Path | None, paper: str) -> str:
    """The suffix of the document to make. A number is not used up for an output that must fail."""
    try:
        suffix = pdf.check_output(output, paper)
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
    except FspkError as error:
        raise FspkError(f"No report was issued. {error}") from error
    except OSError as error:
        raise FspkError(
            f"No report was issued. {output} cannot be written: {error.strerror}."
        ) from error
    return suffix


def _replaced(state: Standing) -> int | None:
    """A draft takes the place of a draft, and never of a final report."""
    if not state.earlier or (state.earlier.issued.final and state.missing):
        return None
    return state.earlier.issued.number


def _attachments(case: Case, state: Standing) -> dict[str, bytes]:
    return {
        f"result-{view.number}.json": case.checked(view.run.result).read_bytes()
        for view in state.runs
        if view.result.recordings.keys().isdisjoint(state.left_out)
    }


def _notes(state: Standing) -> Iterator[str]:
    if state.conclusion_is_older:
        yield (
            "The conclusion was written before these answers were known, and page 1 says so. "
            "Confirm or change it with: fspk case set --conclusion TEXT"
        )
