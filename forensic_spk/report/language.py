"""The language of a report: its sentences from a gettext catalogue, its numbers and its dates."""

import io
import re
from dataclasses import dataclass, field
from datetime import date
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING

from forensic_spk.errors import FspkError
from forensic_spk.remarks import Remark, fill
from forensic_spk.storage.tables import read_text

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

FILE = "messages.po"


class _English(NullTranslations):
    """Stands behind a catalogue, and remembers what that left to it."""

    def __init__(self) -> None:
        super().__init__()
        self.asked: set[str] = set()

    def gettext(self, message: str) -> str:
        self.asked.add(message)
        return message

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        self.asked.add(msgid1)
        return super().ngettext(msgid1, msgid2, n)


@dataclass(frozen=True)
class Language:
    """Sentences are literals with ``{name}`` for each argument, so that extraction finds them."""

    locale: str = "en_GB"
    direction: str = "ltr"
    decimal_mark: str = "."
    group_mark: str = ","
    translations: NullTranslations = field(default_factory=NullTranslations)
    untranslated: set[str] = field(default_factory=set)
    """The sentences that were asked of a laboratory's catalogue so far, and that it lacks."""

    @property
    def notes(self) -> tuple[str, ...]:
        """For the examiner, once a document is written."""
        if not self.untranslated:
            return ()
        return (
            f"{FILE} lacks {len(self.untranslated)} of this report's sentences, which stay in "
            "English. Bring it up to date with: fspk report --catalogue NEW.po",
        )

    def gettext(self, text: str, /, **arguments: object) -> str:
        return _filled(self.translations.gettext(text), arguments)

    def ngettext(self, one: str, many: str, count: int, /, **arguments: object) -> str:
        """``{count}`` needs no argument."""
        text = self.translations.ngettext(one, many, count)
        return _filled(text, {"count": self.fixed(count, 0)} | arguments)

    def worded(self, remark: Remark) -> str:
        return remark.worded(self.translations.gettext)

    def marks(self, figures: str) -> str:
        """English figures with this language's marks: 1,000 is one in much of the world."""
        return figures.translate({ord("."): self.decimal_mark, ord(","): self.group_mark})

    def fixed(self, value: float | None, places: int = 2) -> str:
        return "–" if value is None else self.marks(f"{value:,.{places}f}")

    def percent(self, rate: float | None) -> str:
        """A rate above zero is never shown as zero."""
        if rate is None:
            return "–"
        figure = f"<{self.fixed(0.1, 1)}" if 0 < rate < 0.0005 else self.fixed(100 * rate, 1)
        return self.gettext("{figure}%", figure=figure)

    def day(self, when: date | str) -> str:
        """Such as 4 March 2026, from a date or from a time as the trail writes it."""
        from babel.dates import format_date

        day = date.fromisoformat(when[:10]) if isinstance(when, str) else when
        return format_date(day, "long", self.locale)


ENGLISH = Language()


def load_language(folder: Path | None) -> Language:
    """That of the laboratory's catalogue, or English if it has none."""
    if (catalogue := read_catalogue(folder)) is None:
        return ENGLISH
    from babel.messages.mofile import write_mo
    from babel.numbers import get_decimal_symbol, get_group_symbol

    if not (locale := catalogue.locale):
        raise FspkError(
            f'{FILE} names no known language. Its header needs, say, "Language: de\\n".'
        )
    compiled, english = io.BytesIO(), _English()
    write_mo(compiled, catalogue)
    translations = GNUTranslations(io.BytesIO(compiled.getvalue()))
    translations.add_fallback(english)
    marks = get_decimal_symbol(locale), get_group_symbol(locale)
    return Language(str(locale), locale.text_direction, *marks, translations, english.asked)


def read_catalogue(folder: Path | None) -> "Catalog | None":
    if not folder or not (folder / FILE).exists():
        return None
    from babel.messages.pofile import PoFileError, read_po

    try:
        catalogue = read_po(io.StringIO(read_text(folder / FILE), None), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise FspkError(f"{FILE} cannot be used: {error}.") from error
    catalogue.charset = "utf-8"
    for message in catalogue:
        if message.id and not message.fuzzy:
            _check_arguments(message)
    return catalogue


def _check_arguments(message: "Message") -> None:
    """A translation that dropped an argument would drop an LR or a name from the report."""
    source = message.id if isinstance(message.id, str) else message.id[-1]
    forms = [message.string] if isinstance(message.string, str) else message.string or ()
    wanted = _arguments(source)
    # A language may say "one" in a word.
    spare = {"{count}"} if message.pluralizable else set()
    for form in filter(None, forms):
        if wrong := (_arguments(form) - wanted) | (wanted - spare - _arguments(form)):
            raise FspkError(
                f"{FILE}, line {message.lineno}: the translation and its English differ in "
                f"{', '.join(sorted(wrong))}. Copy each name in braces as it stands."
            )


def _arguments(text: str) -> set[str]:
    return set(re.findall(r"\{\w+\}", text))


def _filled(text: str, arguments: dict[str, object]) -> str:
    return fill(text, {name: str(value) for name, value in arguments.items()})
