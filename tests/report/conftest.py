import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

import forensic_spk as fspk
from forensic_spk.casework.records import REQUIRED
from forensic_spk.report import figures
from forensic_spk.report.contents import answers


@pytest.fixture
def plots(monkeypatch):
    """Plots take most of a report's time. This keeps what they were asked to draw."""
    asked = []

    def panels(_lrs, limits=None, marks=None, **_):
        asked.append((limits, marks))
        return b'<svg xmlns="http://www.w3.org/2000/svg"/>'

    monkeypatch.setattr(figures, "validation_panels", panels)
    return asked


@pytest.fixture
def read(plots):
    """Issue a report, and give its text: the whole under "", and each section under its id."""

    def text(page):
        page = re.sub(r"<(style|nav)\b.*?</\1>|</?(b|bdi|span)\b[^>]*>", "", page, flags=re.S)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())

    def read(case, **options):
        path = fspk.issue_report(case, f"{len(case.reports)}.html", **options).path
        page = Path(path).read_text("utf-8")
        top, *rest = re.split(r'<h2 id="([\w-]+)"[^>]*>', page)
        sections = dict(zip(rest[::2], map(text, rest[1::2]), strict=True))
        return sections | {"": text(page), "summary": f"{text(top)} {sections['summary']}"}

    return read


@pytest.fixture
def complete(case):
    case.set(**dict.fromkeys(REQUIRED, "Words."))
    return case


@pytest.fixture
def pretend(monkeypatch):
    """Read every stored result as `change` makes it, or with these fields in each comparison."""

    def pretend(change=lambda result: result, **fields):
        def changed(case, run):
            result = real(case, run)
            own = tuple(replace(one, **fields) for one in result.comparisons)
            return change(replace(result, comparisons=own))

        monkeypatch.setattr(answers, "read_result", changed)

    real = answers.read_result
    return pretend
