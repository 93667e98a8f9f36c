"""Every sentence that a report can hold, as a gettext catalogue for a laboratory to translate."""

import ast
import io
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import jinja2
from babel.messages import Catalog
from babel.messages.pofile import write_po

from forensic_spk.report.language import read_catalogue
from forensic_spk.report.wording import FILE, default_sentences, laboratory_folder
from forensic_spk.storage import files
from forensic_spk.version import __version__

SENTENCES = {"_": slice(1), "gettext": slice(1), "ngettext": slice(2), "remark": slice(1, 2)}
"""Which arguments of which calls are sentences."""
Call = tuple[str, str, tuple[object, ...]]
"""A file, the name called in it, and its sentences. None stands for one that is no literal."""


def calls() -> Iterator[Call]:
    """From the installed source, so that the catalogue is never out of date."""
    for path in sorted(Path(str(resources.files("fspk_templates"))).rglob("*.html")):
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
            if (name := getattr(call.node, "name", "")) in SENTENCES:
                texts = (getattr(one, "value", None) for one in call.args[SENTENCES[name]])
                yield path.name, name, tuple(texts)
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call):
                name = getattr(node.func, "id", "") or getattr(node.func, "attr", "")
                if name in SENTENCES:
                    given = node.args[SENTENCES[name]]
                    texts = (one.value if isinstance(one, ast.Constant) else None for one in given)
                    yield path.name, name, tuple(texts)


def extract() -> Catalog:
    catalogue = Catalog(project="fspk", version=__version__, header_comment="", fuzzy=False)
    for place, _name, texts in (*((FILE, "", (one,)) for one in default_sentences()), *calls()):
        if None not in texts:
            forms = tuple(map(str, texts))
            catalogue.add(forms if len(forms) > 1 else forms[0], locations=[(place, 1)])
    return catalogue


def write_catalogue(output: Path, templates: Path | None = None) -> int:
    """Write it with the laboratory's translations so far, and count the entries left to do."""
    files.require_new(output)
    catalogue = extract()
    if (own := read_catalogue(laboratory_folder(templates))) is not None:
        own.update(catalogue, no_fuzzy_matching=True)
        catalogue = own
    content = io.BytesIO()
    write_po(content, catalogue, width=100, include_lineno=False)
    files.write(output, content.getvalue())
    return sum(1 for one in catalogue if one.id and (one.fuzzy or not any(one.string or ())))
