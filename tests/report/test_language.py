import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po, write_po

import forensic_spk as fspk
from forensic_spk.casework.records import PARTICULARS
from forensic_spk.report import catalogue
from forensic_spk.report.language import load_language
from forensic_spk.report.wording import load_wording

HEADER = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=utf-8\\n"\n\n'


def laboratory(text, encoding="utf-8"):
    Path("lab").mkdir(exist_ok=True)
    Path("lab/messages.po").write_bytes(text.encode(encoding))
    return Path("lab")


def test_every_remark_and_every_sentence_of_a_template_is_a_literal():
    unknown = {(place, name) for place, name, texts in catalogue.calls() if None in texts}
    assert unknown <= {("language.py", "gettext"), ("language.py", "ngettext")}


def test_a_translated_report_holds_no_english_sentence(case, run, read):
    def masked(text):
        return re.sub(r"(\{\w+\})|[A-Za-z]", lambda found: found[1] or "ж", text)

    assert run("report", "--catalogue", "new.po").status == 0
    with Path("new.po").open("rb") as file:
        own = read_po(file, locale="ru")
    for one in filter(lambda one: one.id, own):
        one.string = (masked(one.id[1]),) * 3 if one.pluralizable else masked(one.id)
    Path("lab").mkdir()
    with Path("lab/messages.po").open("wb") as file:
        write_po(file, own)
    case.set(**dict.fromkeys(PARTICULARS, "ж"))
    case.note("ж", bench=True)
    read(case)
    fspk.withdraw(case, "R2", "ж")
    fspk.compare(case)
    report = read(case, templates=Path("lab"))
    names = ("", "references", "checking", "settings")
    text = " ".join(words for name, words in report.items() if name not in names)
    # Only names remain, and of those only an option's, on the trail, has three words.
    assert set(re.findall(r"\b[a-z]+ [a-z]+ [a-z]+\b", text)) == {"range of opinion"}
    assert 'lang="ru"' in Path("1.html").read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_and_dates_follow_the_language(encoding):
    entry = 'msgid "weak support"\nmsgstr "schwache Stütze"\n'
    language = load_language(laboratory((HEADER + entry).replace("\n", "\r\n"), encoding))
    wording = load_wording(None, language)
    assert (wording.number(3), wording.number(-0.66)) == ("1.000", "1/4,5")
    assert wording.support(0.5).startswith("schwache Stütze")
    assert language.day("2026-03-04T10:00:00") == "4. März 2026"


def test_a_translation_is_text_and_what_it_lacks_is_counted(case, run, plots):
    folder = laboratory(HEADER + 'msgid "Limits"\nmsgstr "<i>{{ 7*7 }}"\n')
    issued = fspk.issue_report(case, "a.html", templates=folder)
    assert "7. &lt;i&gt;{{ 7*7 }}" in Path("a.html").read_text("utf-8")
    assert "stay in English" in issued.notes[-1]
    assert run("report", "--catalogue", "new.po", "--templates", folder).status == 0
    updated = Path("new.po").read_text("utf-8")
    assert "7*7" in updated and "Language: de" in updated and 'msgid "Sensitivity"' in updated


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + 'msgid "{lr} (capped)"\nmsgstr "{LR} (begrenzt)"\n', r"differ in \{LR\}, \{lr\}"),
        ('msgid "Limits"\nmsgstr "Grenzen"\n', "names no known language"),
        (HEADER.replace(": de", ": zz"), "names no known language"),
        (HEADER + "Limits = Grenzen\n", "cannot be used"),
    ],
)
def test_a_catalogue_that_would_mislead_is_refused(text, cause):
    with pytest.raises(fspk.FspkError, match=cause):
        load_language(laboratory(text))
