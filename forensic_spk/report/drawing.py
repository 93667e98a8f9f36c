"""The look that every plot shares, and fonts for whatever names it holds."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text

from forensic_spk.text import printable, spelled

INK, GREY = "#17406b", "#6b6b6b"
FONT = "DejaVu Sans"
STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e2e2e2",
    "grid.linewidth": 0.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "text.parse_math": False,
    "svg.hashsalt": "fspk",
}


def draw(paint: Callable[[Figure], object], size: tuple[float, float], kind: str = "svg") -> bytes:
    """The figure that `paint` fills, `size` inches large, as SVG or PNG."""
    with rc_context(STYLE):
        figure = Figure(size, layout="constrained")
        paint(figure)
        for text in figure.findobj(Text):
            text.set_text(_spelled_out(text.get_text()))
            families = dict.fromkeys([FONT, *filter(None, map(_family, text.get_text()))])
            text.set_fontfamily(list(families))
        buffer = io.BytesIO()
        figure.savefig(
            buffer, format=kind, dpi=170, metadata={"Date": None} if kind == "svg" else None
        )
    return buffer.getvalue()


def drawable(name: str) -> str:
    """A user's text on one line, with its number for each character that no font has."""
    return _spelled_out(" ".join(printable(name).split()))


def _spelled_out(text: str) -> str:
    return "".join(one if _family(one) else spelled(one) for one in text)


@cache
def _family(character: str) -> str:
    """The first installed font that has the character, or nothing."""
    if character.isascii():
        return FONT
    # Matplotlib's "Last Resort" font has a box for every character.
    fonts = (one for one in font_manager.fontManager.ttflist if "Last Resort" not in one.name)
    for font in sorted(fonts, key=lambda one: (one.name != FONT, one.name)):
        is_plain = font.style == "normal" and font.weight == 400
        if is_plain and font_manager.get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return ""
