"""Templates to HTML, and HTML to PDF/A. Nothing is fetched, and users' text is always escaped."""

import base64
import contextlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from forensic_spk.audio.conditions import in_words
from forensic_spk.audio.facts import clock
from forensic_spk.casework.summary import plan_in_words, selection_in_words
from forensic_spk.errors import FspkError
from forensic_spk.report.wording import laboratory_folder, load_wording, number, trials_in_words
from forensic_spk.storage import files
from forensic_spk.text import printable
from forensic_spk.version import __version__

PAPERS = ("a4", "letter")

LOGOS = {"logo.svg": "image/svg+xml", "logo.png": "image/png", "logo.jpg": "image/jpeg"}
PANGO = (
    "The PDF needs the Pango library. Debian or Ubuntu: sudo apt-get install libpango-1.0-0 "
    "libpangoft2-1.0-0 libharfbuzz-subset0. Fedora: sudo dnf install pango. macOS: brew install "
    "pango. Windows: in MSYS2, pacman -S mingw-w64-x86_64-pango. Meanwhile, name the output .html."
)


@dataclass(frozen=True)
class Key:
    """The examiner's PKCS#12 signing key."""

    path: Path
    password: str = ""


def data_uri(content: bytes, kind: str = "image/svg+xml") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def to_html(template: str, context: Mapping[str, object], templates: Path | None = None) -> str:
    """A file in the laboratory's folder replaces ours, and can extend it as ``fspk/NAME``."""
    folder = laboratory_folder(templates)
    own = jinja2.PackageLoader("fspk_templates", "")
    loaders = [jinja2.FileSystemLoader(folder or []), own, jinja2.PrefixLoader({"fspk": own})]
    environment = SandboxedEnvironment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "lr": number,
        "clock": clock,
        "condition": in_words,
        "plan": plan_in_words,
        "selection": selection_in_words,
        "trials": trials_in_words,
        "percent": lambda rate: "–" if rate is None else f"{rate:.1%}",
        "fixed": lambda value, places=2: "–" if value is None else f"{value:.{places}f}",
        "count": "{:,}".format,
    }
    logos = (
        data_uri((folder / n).read_bytes(), k)
        for n, k in LOGOS.items()
        if folder and (folder / n).is_file()
    )
    environment.globals |= {
        "wording": load_wording(folder),
        "logo": next(logos, ""),
        "version": __version__,
    }
    try:
        page = environment.get_template(template).render(context)
    except jinja2.TemplateError as error:
        raise FspkError(f"The template {template} cannot be rendered: {error}") from error
    return printable(page)


def weasyprint() -> Any:
    try:
        # Without Pango it prints a banner of its own before it raises.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError as error:
        raise FspkError(PANGO) from error
    return weasyprint


def to_pdf(html: str, attachments: Mapping[str, bytes]) -> bytes:
    """PDF/A-3b, with the JSON `attachments` as its data."""
    library = weasyprint()
    fetcher = library.urls.URLFetcher(allowed_protocols=("data",))
    attached = [
        library.Attachment(
            url=data_uri(content, "application/json"),
            name=name,
            description=name,
            relationship="Data",
            url_fetcher=fetcher,
        )
        for name, content in attachments.items()
    ]
    pdf: bytes = library.HTML(string=html, url_fetcher=fetcher).write_pdf(
        pdf_variant="pdf/a-3b", attachments=attached
    )
    return pdf


def signed(pdf: bytes, key: Key) -> bytes:
    """The PDF with a PAdES signature. No time-stamp or revocation service is asked."""
    try:
        from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
        from pyhanko.sign import fields, signers
    except ImportError as error:
        raise FspkError("Signing needs the sign extra, which installs pyHanko.") from error
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(
            key.path.read_bytes(), [], key.password.encode() or None
        )
    except ValueError as error:
        raise FspkError(f"{key.path.name} is no PKCS#12 key, or the password is wrong.") from error
    metadata = signers.PdfSignatureMetadata("Examiner", subfilter=fields.SigSeedSubFilter.PADES)
    output = signers.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), metadata, signer)
    return bytes(output.getbuffer())


def check_output(output: Path | None, paper: str) -> str:
    """The suffix of the document to make, once it is clear that it can be made."""
    files.require_new(output)
    suffix = output.suffix.lower() if output else ".pdf"
    if suffix not in (".pdf", ".html") or paper not in PAPERS:
        raise FspkError("Name the report .pdf or .html, and give a4 or letter as the paper.")
    if suffix == ".pdf":
        weasyprint()
    return suffix
