import json
import math
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pypdf import PdfReader

import forensic_spk as fspk
from forensic_spk.casework.records import PARTICULARS
from forensic_spk.report import pdf as pdfs
from forensic_spk.report.wording import load_wording, number

NAMES = ['<img src="x">&amp;', "[bold]=1+1[/bold]", "{{ 7*7 }}", "Işık Çağrı", "Пётр", "محمد"]


def html_of(case, **options):
    return Path(fspk.issue_report(case, f"{len(case.reports)}.html", **options).path).read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    ("lr", "shown", "words"),
    [
        (1.0, "1", "no support"),
        (2, "2", "no support"),
        (2.19, "2.1", "weak"),
        (10, "10", "weak"),
        (109, "100", "moderate support"),
        (999, "990", "moderately strong"),
        (10_000, "10,000", "strong"),
        (1e6, "1,000,000", "very strong"),
        (1.27e6, "1,200,000", "extremely strong"),
    ],
)
def test_the_scale_gives_an_edge_the_weaker_band_and_mirrors_it(lr, shown, words):
    value = math.log10(lr)
    assert number(value) == shown
    assert number(-value) == (f"1/{shown}" if lr > 1 else "1")
    assert all(load_wording().support(sign * value).startswith(words) for sign in (1, -1))


def test_a_report_is_a_draft_until_the_examiner_has_spoken(case, run):
    refused = run("report", "--final", "--case", case.folder)
    assert refused.status == 1 and "--declaration" in refused.err
    assert "DRAFT" in html_of(case)
    case.set(**dict.fromkeys(PARTICULARS, "Words."))
    page = re.sub(r'"data:[^"]*"', "", html_of(case, final=True))
    assert "DRAFT" not in page
    assert not any(word in page.lower() for word in ("match", "admissible", "compliant"))
    assert [path.name for path in sorted(case.folder.glob("reports/*"))] == [
        "report-001.html",
        "report-002.html",
    ]
    with pytest.raises(fspk.FspkError, match="overwrites nothing"):
        fspk.issue_report(case, "0.html")


def test_the_pdf_is_pdfa_with_its_results_and_names_as_typed(case):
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
    Path("a.pdf").write_bytes(pdfs.to_pdf(html, {}).content)
    assert not asked and not PdfReader("a.pdf").attachments


def test_a_changed_exhibit_supersedes_only_its_own_results(case):
    fspk.withdraw(case, "R2", "Wrong file")
    page = html_of(case)
    assert page.count("This comparison is superseded: R2 was withdrawn") == 1
    assert "support for the same speaker" in page and "R2 changed after" in page


def test_another_system_is_listed_and_leads_only_with_a_reason(case):
    fspk.compare(case, fspk.Plan(population="builtin"))
    page = html_of(case)
    assert "additional, investigative" in page and "<h1>Speaker comparison" in page
    with pytest.raises(fspk.FspkError, match="--reason"):
        case.choose(fspk.Plan(population="builtin"))
    fspk.compare(case, fspk.Plan(population="builtin"), reason="To see")
    page = html_of(case)
    assert (
        "<h1>Investigative" in page and "primary at the time" in page and "Reason: To see" in page
    )


def test_a_laboratory_replaces_scale_logo_and_sections(case):
    Path("lab/sections").mkdir(parents=True)
    Path("lab/wording.toml").write_text(
        'scale = [{up_to = 1.1, words = "nil"}, {words = "some backing"}]'
    )
    Path("lab/logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    Path("lab/sections/limits.html").write_text(
        '{% include "fspk/sections/limits.html" %}Our own limit.'
    )
    page = html_of(case, templates=Path("lab"))
    assert all(
        text in page
        for text in ("some backing for the same", 'class="logo"', "Our own limit.", "Relatives")
    )


def test_a_signed_report_validates_and_still_verifies(case):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import pkcs12
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign.validation import validate_pdf_signature
    from pyhanko_certvalidator import ValidationContext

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
    with pytest.raises(fspk.FspkError, match="password"):
        pdfs.signed(b"", pdfs.Key(Path("key.p12"), "wrong"))
    path = Path(fspk.issue_report(case, key=pdfs.Key(Path("key.p12"), "right")).path)
    with path.open("rb") as file:
        (signature,) = PdfFileReader(file).embedded_signatures
        status = validate_pdf_signature(
            signature, ValidationContext(trust_roots=[signature.signer_cert])
        )
    assert status.intact and status.valid
    assert fspk.verify(case, report=path).ok
