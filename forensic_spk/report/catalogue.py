"""Every sentence that a report can hold, as a gettext catalogue for a laboratory to translate."""

import io
from importlib import resources
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from forensic_spk.report.language import read_catalogue
from forensic_spk.report.wording import default_sentences, laboratory_folder
from forensic_spk.storage import files
from forensic_spk.version import __version__

KEYWORDS = {"_": None, "gettext": None, "ngettext": (1, 2), "remark": (2,)}
SOURCES = (
    (Path(__file__).parents[1], "**.py", "python"),
    (Path(str(resources.files("fspk_templates"))), "**.html", "jinja2.ext:babel_extract"),
)


def extract() -> Catalog:
    """From the installed source, so that it is never out of date."""
    catalogue = Catalog(project="fspk", version=__version__, header_comment="", fuzzy=False)
    for words in default_sentences():
        catalogue.add(words, locations=[("wording.toml", 1)])
    for folder, pattern, method in SOURCES:
        found = extract_from_dir(folder, [(pattern, method)], {pattern: {"silent": "no"}}, KEYWORDS)
        for path, line, text, *_ in found:
            catalogue.add(text, locations=[(path, line)])
    return catalogue


def write_catalogue(output: Path, templates: Path | None = None) -> int:
    """Write it with the laboratory's translations so far, and count the entries left to do."""
    files.require_new(output)
    catalogue = extract()
    if own := read_catalogue(laboratory_folder(templates)):
        own.update(catalogue, no_fuzzy_matching=True)
        catalogue = own
    content = io.BytesIO()
    write_po(content, catalogue, width=100, include_lineno=False)
    files.write(output, content.getvalue())
    return sum(1 for one in catalogue if one.id and (one.fuzzy or not any(one.string or ())))
