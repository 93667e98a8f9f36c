"""HTML to PDF/A, and its signature. Nothing is fetched, and no character is printed as a box."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forensic_spk.errors import FspkError
from forensic_spk.storage import files
from forensic_spk.text import spelled

PAPERS = ("a4", "letter")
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


@dataclass(frozen=True)
class Pdf:
    content: bytes
    notes: tuple[str, ...] = ()


def check_output(output: Path | None, paper: str) -> str:
    """The suffix of the document to make, once it is clear that it can be made."""
    files.require_new(output)
    suffix = output.suffix.lower() if output else ".pdf"
    if suffix not in (".pdf", ".html") or paper not in PAPERS:
        raise FspkError("Name the report .pdf or .html, and give a4 or letter as the paper.")
    if suffix == ".pdf":
        _weasyprint()
    return suffix


def to_pdf(html: str, attachments: Mapping[str, bytes], *, final: bool = False) -> Pdf:
    """PDF/A-3b, with the JSON `attachments` as its data.

    A character that no font has is printed as its number. A `final` document refuses that for a
    letter, which may be part of a name.
    """
    content, missing = _typeset(html, attachments)
    if not missing:
        return Pdf(content)
    if not (final and any(one.isalpha() for one in missing)):
        numbers = {ord(one): spelled(one) for one in missing}
        content, in_pictures = _typeset(html.translate(numbers), attachments)
        if not in_pictures:
            return Pdf(content, (f"{_font_advice(missing)} Until then, the PDF has the numbers.",))
    raise FspkError(f"No report was issued. {_font_advice(missing)}")


def signed(pdf: bytes, key: Key) -> bytes:
    """The PDF with a PAdES signature. No time-stamp or revocation service is asked."""
    try:
        # It imports names that the cryptography package has deprecated, and that are not used here.
        with warnings.catch_warnings(action="ignore"):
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


def _font_advice(characters: str) -> str:
    listed = ", ".join(f"{one} {spelled(one)}" for one in characters[:8])
    return (
        f"No installed font has {listed}{' and others' * (len(characters) > 8)}. Install one "
        "that does, such as Noto (Debian or Ubuntu: fonts-noto-core, fonts-noto-cjk)."
    )


def _weasyprint() -> Any:
    try:
        # Without Pango it prints a banner of its own before it raises.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError as error:
        raise FspkError(PANGO) from error
    return weasyprint


def _typeset(html: str, attachments: Mapping[str, bytes]) -> tuple[bytes, str]:
    """The PDF, and the characters for which it has no glyph."""
    library = _weasyprint()
    fetcher = library.urls.URLFetcher(allowed_protocols=("data",))
    attached = [
        library.Attachment(string=content, name=name, description=name, relationship="Data")
        for name, content in attachments.items()
    ]
    with _missing_glyphs(library.LOGGER) as missing:
        content = library.HTML(string=html, url_fetcher=fetcher).write_pdf(
            pdf_variant="pdf/a-3b", attachments=attached, finisher=_without_smoothing
        )
    return content, "".join(sorted(missing))


@contextlib.contextmanager
def _missing_glyphs(logger: logging.Logger) -> Iterator[set[str]]:
    """WeasyPrint tells of them only in its log, with the character as the first argument."""
    missing: set[str] = set()

    def note(record: logging.LogRecord) -> bool:
        if is_glyph := str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            missing.add(str(next(iter(record.args or ()))))
        return not is_glyph

    logger.addFilter(note)
    try:
        yield missing
    finally:
        logger.removeFilter(note)


def _without_smoothing(_document: object, pdf: Any) -> None:
    """PDF/A forbids interpolated images, and CSS does not reach those inside an SVG."""
    for one in pdf.objects:
        if (image := getattr(one, "extra", {})).get("Subtype") == "/Image":
            for layer in filter(None, (one, image.get("SMask"))):
                if hasattr(layer, "extra"):
                    layer.extra["Interpolate"] = "false"
