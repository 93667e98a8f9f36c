import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

import forensic_spk as fspk
from forensic_spk.report import laboratory, rendering
from forensic_spk.report.pdf import Key, signed, to_pdf

NAMES = ['<img src="x">&amp;', "[bold]=1+1[/bold]", "{{ 7*7 }}", "Işık Çağrı", "Пётр", "محمد"]
NO_FONT_HAS = "\U0010fffd"
"""For private use."""


@pytest.fixture
def key():
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import pkcs12

    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=Test"),
        datetime.now(UTC),
    )
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    ).sign(key, hashes.SHA256())
    secret = serialization.BestAvailableEncryption(b"right")
    Path("key.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"", key, certificate, None, secret)
    )
    return Key(Path("key.p12"), "right")


def test_the_pdf_is_pdfa_with_its_results_and_names_as_typed(case, plots):
    case.set(instructions="\n".join(NAMES), title=NAMES[0])
    head = case.chain.head
    pdf = PdfReader(path := Path(fspk.issue_report(case, paper="letter").path))
    pages = [page.extract_text() for page in pdf.pages]
    assert all(
        f"Page {n} of {len(pages)}" in text and NAMES[0] in text for n, text in enumerate(pages, 1)
    )
    assert all(name in pages[1] for name in [*NAMES, case.exhibit("E1").sha256])
    assert head in "".join(pages)
    assert (
        pdf.xmp_metadata.pdfaid_part,
        pdf.xmp_metadata.pdfaid_conformance,
        pdf.pages[0].mediabox.width,
    ) == ("3", "B", 612)
    assert json.loads(pdf.attachments["result-1.json"][0])["comparisons"][0]["speaker"] == "Same"
    assert NAMES[0] not in path.with_suffix(".html").read_text("utf-8")


def test_the_renderer_fetches_nothing(server):
    address, folder, asked = server
    (folder / "secret").write_text("secret")
    html = (
        f'<link rel=attachment href="{(folder / "secret").as_uri()}"><img src="{address}/secret">'
    )
    Path("a.pdf").write_bytes(to_pdf(html, {}).content)
    assert not asked and not PdfReader("a.pdf").attachments


def test_a_character_without_a_font_is_never_a_box():
    made = to_pdf(f"<p>A{NO_FONT_HAS}B</p>", {}, final=True)
    Path("a.pdf").write_bytes(made.content)
    assert "A[U+10FFFD]B" in PdfReader("a.pdf").pages[0].extract_text()
    assert "U+10FFFD" in made.notes[0]


def test_a_final_report_refuses_a_letter_that_it_cannot_print():
    # Of a script for which few machines have a font.
    page = "<p>\U00016e40</p>"
    if not to_pdf(page, {}).notes:
        pytest.skip("a font for Medefaidrin is installed")
    with pytest.raises(fspk.FspkError, match=r"No report was issued.*U\+16E40"):
        to_pdf(page, {}, final=True)


def test_a_signed_report_validates_and_prints_no_warning(case, key, monkeypatch):
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign.validation import validate_pdf_signature
    from pyhanko_certvalidator import ValidationContext

    with pytest.raises(fspk.FspkError, match="password"):
        signed(b"", Key(key.path, "wrong"))
    monkeypatch.setenv("FSPK_KEY_PASSWORD", key.password)
    words = ["report", "--case", case.folder, "--sign", key.path, "--output", "a.pdf", "--json"]
    done = subprocess.run([sys.executable, "-m", "forensic_spk", *words], capture_output=True)
    assert done.returncode == 0
    assert [line for line in done.stderr.splitlines() if not line.endswith(b"...")] == []
    with Path("a.pdf").open("rb") as file:
        (signature,) = PdfFileReader(file).embedded_signatures
        status = validate_pdf_signature(
            signature, ValidationContext(trust_roots=[signature.signer_cert])
        )
    assert status.intact and status.valid
    assert fspk.verify(case.folder, report=Path("a.pdf")).ok


def test_a_logo_that_is_no_picture_is_named(case, plots):
    Path("lab").mkdir()
    Path("lab/logo.png").write_text("no picture")
    with pytest.raises(fspk.FspkError, match=r"logo\.png cannot be read"):
        fspk.issue_report(case, templates=Path("lab"))
    assert not case.reports


@pytest.mark.skipif(not shutil.which("verapdf"), reason="needs veraPDF on the PATH")
def test_verapdf_passes_both_reports_with_any_logo_and_a_signature(case, population, key):
    for mode, name in (("CMYK", "logo.jpg"), ("LA", "logo.png"), ("P", "logo.png")):
        Path(mode).mkdir()
        Image.new(mode, (60, 20)).save(Path(mode, name))
    case.set(title=f"{NAMES[3]} {NO_FONT_HAS}")
    fspk.issue_report(case, "case.pdf", templates=Path("CMYK"), key=key)
    evaluation = fspk.evaluate(population, ["classic"])
    laboratory.validation_report(evaluation, "validation.pdf", templates=Path("LA"))
    Path("P/page.html").write_text('<img src="{{ logo }}">')
    Path("logo.pdf").write_bytes(to_pdf(rendering.to_html("page.html", {}, Path("P")), {}).content)
    made = ["case.pdf", "validation.pdf", "logo.pdf"]
    done = subprocess.run(
        ["verapdf", "--flavour", "3b", "--format", "text", "-v", *made],
        capture_output=True,
        text=True,
    )
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["PASS"] * 3, done.stdout
