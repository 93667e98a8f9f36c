"""Templates to HTML. Users' text and a laboratory's translations are always escaped."""

import base64
import io
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from forensic_spk.audio.conditions import UNTOUCHED, Cell, described
from forensic_spk.audio.facts import clock
from forensic_spk.audio.simulate import Degradation
from forensic_spk.casework.summary import plan_in_words
from forensic_spk.errors import FspkError
from forensic_spk.remarks import fill
from forensic_spk.report.language import ENGLISH, Language
from forensic_spk.report.wording import laboratory_folder, load_wording
from forensic_spk.systems import networks
from forensic_spk.text import printable
from forensic_spk.version import __version__


def data_uri(content: bytes, kind: str = "image/svg+xml") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def to_html(
    template: str,
    context: Mapping[str, object],
    templates: Path | None = None,
    language: Language = ENGLISH,
) -> str:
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
    wording = load_wording(folder, language)
    environment.filters |= {
        "lr": wording.number,
        "clock": clock,
        "condition": partial(_condition, language),
        "cell": partial(_cell, language),
        "plan": partial(plan_in_words, translate=language.translations.gettext),
        "worded": language.worded,
        "percent": language.percent,
        "fixed": language.fixed,
        "count": lambda value: language.fixed(value, 0),
        "day": language.day,
        "name": _isolated,
        "sentence": lambda text: text[:1].upper() + text[1:],
    }
    environment.globals |= {
        "_": _in_markup(language.gettext),
        "ngettext": _in_markup(language.ngettext),
        "language": language,
        "wording": wording,
        "logo": _logo(folder) if folder else "",
        "untouched": UNTOUCHED,
        "campplus": networks.PINNED[networks.DEFAULT],
        "version": __version__,
    }
    try:
        page = environment.get_template(template).render(context)
    except jinja2.TemplateError as error:
        raise FspkError(f"The template {template} cannot be rendered: {error}") from error
    return printable(page)


def _in_markup(translate: Callable[..., str]) -> Callable[..., Markup]:
    """The sentence is escaped before its arguments go in, so that they may be markup."""

    def say(*texts: object, **arguments: object) -> Markup:
        values = {name: str(escape(value)) for name, value in arguments.items()}
        return Markup(fill(str(escape(translate(*texts))), values))

    return say


def _condition(language: Language, steps: Degradation) -> str:
    return ", ".join(map(language.worded, described(steps)))


def _cell(language: Language, cell: Cell) -> str:
    label = language.gettext("labelled “{label}”", label=cell.label) if cell.label else ""
    is_label_only = cell.label and cell.condition == UNTOUCHED
    return ", ".join(
        filter(None, [label, "" if is_label_only else _condition(language, cell.condition)])
    )


def _isolated(name: str) -> Markup:
    """A name in a right-to-left script must not reorder the words around it."""
    return escape(name) if name.isascii() else Markup("<bdi>{}</bdi>").format(name)


def _logo(folder: Path) -> str:
    from PIL import Image, ImageOps

    if (folder / "logo.svg").is_file():
        return data_uri((folder / "logo.svg").read_bytes())
    found = (folder / name for name in ("logo.png", "logo.jpg"))
    if not (path := next((one for one in found if one.is_file()), None)):
        return ""
    content = io.BytesIO()
    try:
        with Image.open(path) as image:
            # A printer's logo is often CMYK, which PDF/A forbids beside the report's sRGB.
            logo = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise FspkError(f"{path.name} cannot be read as a picture. Save it again.") from error
    logo.thumbnail((1200, 400))
    logo.save(content, "PNG", icc_profile=None)
    return data_uri(content.getvalue(), "image/png")
