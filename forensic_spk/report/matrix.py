"""The picture of a `link`: every pair's LR, with the proposed groups along the diagonal."""

from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from forensic_spk.casework.link import Links
from forensic_spk.errors import FspkError
from forensic_spk.report.drawing import draw, drawable
from forensic_spk.report.wording import number
from forensic_spk.storage import files

KINDS = ("png", "svg")
WITH_FIGURES = 16
WITH_NAMES = 60
"""The most recordings whose LRs, and whose names, can still be read."""
NAME_LENGTH = 28
OUTLINE: dict[str, Any] = {"fill": False, "edgecolor": "#00b050", "linewidth": 2}
WITHHELD = "#a8a8a8"


def check_picture(path: Path) -> None:
    files.require_new(path)
    if path.suffix.lower()[1:] not in KINDS:
        raise FspkError("Name the picture .png or .svg.")


def write_matrix(links: Links, path: Path) -> None:
    side = float(np.clip(3.2 + 0.38 * len(links.recordings), 5.5, 11))
    picture = draw(
        lambda figure: _paint(figure, links), (side + 1, side - 0.7), path.suffix.lower()[1:]
    )
    files.write(path, picture)


def _paint(figure: Figure, links: Links) -> None:
    axes, matrix = figure.subplots(), links.matrix()
    reach = int(np.ceil(np.abs(np.nan_to_num(matrix)).max(initial=2)))
    colours = colormaps["PuOr"].with_extremes(bad=WITHHELD)
    image = axes.imshow(matrix, colours, vmin=-reach, vmax=reach, interpolation="nearest")
    bar = figure.colorbar(image, shrink=0.6, label="LR: above 1, it supports the same speaker")
    bar.set_ticks(ticks := range(-reach, reach + 1), labels=[number(tick) for tick in ticks])
    for index in range(len(matrix)):
        axes.add_patch(Rectangle((index - 0.5, index - 0.5), 1, 1, color="black", linewidth=0))
    _name(axes, links)
    if len(matrix) <= WITH_FIGURES:
        _figures(axes, links, reach)
    start = -0.5
    for group in links.groups:
        axes.add_patch(Rectangle((start, start), len(group), len(group), clip_on=False, **OUTLINE))
        start += len(group)
    keys = [Patch(label="Proposed group", **OUTLINE), Patch(color=WITHHELD, label="LR withheld")]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
    heading = "Investigative. " * links.investigative + "Which recordings share a speaker?"
    basis = f"System {links.system}, population {links.population}."
    if unlike := sum(pair.fit == "unlike" for pair in links.pairs):
        basis += f" {unlike} of {len(links.pairs)} pairs are unlike it, and have cautious LRs."
    if any(pair.bound_hit for pair in links.pairs) and len(matrix) <= WITH_FIGURES:
        basis += " * Capped."
    figure.suptitle(heading, weight="bold")
    axes.set_title(fill(drawable(basis), 60), weight="normal")


def _name(axes: Axes, links: Links) -> None:
    """Past `WITH_NAMES`, only some of the ids."""
    ids, step = list(links.recordings), (len(links.recordings) - 1) // WITH_NAMES + 1
    names = [f"{_short(name)}  {one}" for one, name in links.recordings.items()]
    places = range(0, len(ids), step)
    axes.set_xticks(places, ids[::step], rotation=90 * (len(ids) > WITH_FIGURES))
    axes.set_yticks(places, names if step == 1 else ids[::step])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _short(name: str) -> str:
    """Calls' names mostly differ at their ends."""
    return drawable(name if len(name) <= NAME_LENGTH else f"{name[:9]}…{name[10 - NAME_LENGTH :]}")


def _figures(axes: Axes, links: Links, reach: int) -> None:
    place = {one: index for index, one in enumerate(links.recordings)}
    for pair in links.pairs:
        if pair.log10_lr is not None:
            words = number(pair.log10_lr) + "*" * pair.bound_hit
            colour = "white" if abs(pair.log10_lr) > 0.6 * reach else "black"
            first, second = place[pair.first_id], place[pair.second_id]
            for x, y in ((first, second), (second, first)):
                axes.text(x, y, words, color=colour, ha="center", va="center", size=6.5)
