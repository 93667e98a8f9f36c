"""Plots of validation results. Lines differ in pattern, so that they survive greyscale.

Legends stand outside the axes, where they can cover no curve.
"""

from collections.abc import Mapping, Sequence
from itertools import cycle
from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_spk.api import Array, Arrays
from forensic_spk.lr import metrics
from forensic_spk.report.drawing import GREY, INK, draw, drawable
from forensic_spk.report.language import ENGLISH, Language
from forensic_spk.report.wording import number

PATTERNS = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
COLOURS = (INK, "#b4531f", "#1f7a4d", "#000000", "#8a4f9e", GREY, "#a68a00")
DET_PERCENTS = (0.1, 1, 5, 20, 50)
NAMED_MARKS = 4
"""More lines than these would hide the plot, so they shrink to ticks along its top."""
_probit = np.vectorize(NormalDist().inv_cdf)


def validation_panels(
    lrs: Arrays,
    limits: tuple[float, float] | None = None,
    marks: Mapping[str, float] | None = None,
    kind: str = "svg",
    language: Language = ENGLISH,
) -> bytes:
    """Distributions, Tippett, DET, ECE and PAV.

    The first two show the LRs capped at `limits`, which is the scale of a case's `marks`.
    """

    def paint(figure: Figure) -> None:
        top, bottom = figure.subfigures(2, squeeze=False, height_ratios=(1.1, 1)).flat
        same, different = lrs["same"], lrs["different"]
        capped = [np.clip(one, *limits) if limits else one for one in (same, different)]
        ends = limits or _span(same, different)
        bars, curves = top.subplots(1, 2)
        _distributions(bars, capped[0], capped[1], ends, language)
        _tippett(curves, capped[0], capped[1], ends, language)
        for axes in (bars, curves):
            _lr_axis(axes, ends, language)
            _mark(axes, limits, marks or {}, language)
        columns = 2 if 2 < len(marks or ()) <= NAMED_MARKS else 4
        top.legend(*curves.get_legend_handles_labels(), loc="outside lower center", ncols=columns)
        left, middle, right = bottom.subplots(1, 3)
        _det(left, [("", lrs)], language)
        _ece(middle, same, different, language)
        _pav(right, same, different, language)
        bottom.legend(loc="outside lower center", ncols=3)

    return draw(paint, (6.7, 4.2), kind)


def det_of_systems(
    systems: Sequence[tuple[str, Arrays]], kind: str = "svg", language: Language = ENGLISH
) -> bytes:
    def paint(figure: Figure) -> None:
        _det(axes := figure.subplots(), systems, language)
        axes.set_box_aspect(1)
        figure.legend(loc="outside right upper")

    return draw(paint, (6.7, 3.6), kind)


def threshold_panels(
    lrs: Arrays, scores: Array | None, kind: str = "svg", language: Language = ENGLISH
) -> bytes:
    """Error rates against threshold, and the matrix of identification scores."""
    _ = language.gettext

    def paint(figure: Figure) -> None:
        panels = iter(figure.subplots(1, bool(lrs) + (scores is not None), squeeze=False)[0])
        if lrs:
            axes, thresholds = next(panels), np.linspace(*_span(lrs["same"], lrs["different"]), 240)
            accepts, rejects = metrics.error_rates(lrs["same"], lrs["different"], thresholds)
            axes.plot(thresholds, 100 * accepts, "--", color=GREY, label=_("False accepts, %"))
            axes.plot(thresholds, 100 * rejects, color=INK, label=_("False rejects, %"))
            axes.set(title=_("Errors against threshold"), xlabel=_("log10 LR"))
            axes.grid()
            figure.legend(loc="outside lower left", ncols=2)
        if scores is not None:
            axes = next(panels)
            image = axes.imshow(scores, cmap="Greys", aspect="auto", interpolation="nearest")
            figure.colorbar(image, ax=axes)
            axes.set(title=_("Score matrix"), xlabel=_("Enrolled speaker"), ylabel=_("Test"))

    return draw(paint, (6.7, 2.6), kind)


def _span(same: Array, different: Array) -> tuple[float, float]:
    low, high = np.quantile(different, 0.005), np.quantile(same, 0.995)
    return float(np.clip(low, -12, -1)), float(np.clip(high, 1, 12))


def _lr_axis(axes: Axes, ends: tuple[float, float], language: Language) -> None:
    low, high = ends[0] - 0.3, ends[1] + 0.3
    if max(-low, high) < 5:
        step = 1 if high - low < 6.5 else 2
        ticks = [tick for tick in range(-4, 5, step) if low <= tick <= high]
        axes.set_xticks(ticks, [language.marks(number(tick)) for tick in ticks])
        axes.set(xlabel=language.gettext("LR"))
    else:
        axes.set(xlabel=language.gettext("log10 LR"))
    axes.set(xlim=(low, high))


def _mark(
    axes: Axes, limits: tuple[float, float] | None, marks: Mapping[str, float], language: Language
) -> None:
    _ = language.gettext
    if limits:
        left, right = axes.get_xlim()
        axes.axvspan(left, limits[0], color="#f3e6da", zorder=0, label=_("Beyond the cap"))
        axes.axvspan(limits[1], right, color="#f3e6da", zorder=0)
    if marks:
        few, ordered = len(marks) <= NAMED_MARKS, sorted(marks, key=marks.__getitem__)
        label = _("This case, from the left: {pairs}", pairs=", ".join(ordered))
        axes.vlines(
            list(marks.values()),
            0 if few else 0.94,
            1,
            "black",
            linestyles=":" if few else "-",
            linewidth=1.8 if few else 0.5,
            transform=axes.get_xaxis_transform(),
            label=label if few and len(marks) > 1 else _("This case"),
        )


def _distributions(
    axes: Axes, same: Array, different: Array, ends: tuple[float, float], language: Language
) -> None:
    _, edges = language.gettext, np.linspace(min(ends[0], -0.1), max(ends[1], 0.1), 25)
    kinds: tuple[tuple[Array, dict[str, Any]], ...] = (
        (different, {"fill": True, "fc": "#dddddd", "ec": GREY, "linestyle": "--", "linewidth": 1}),
        (same, {"color": INK, "linewidth": 1.3}),
    )
    for values, style in kinds:
        counts = np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0]
        axes.stairs(100 * counts / len(values), edges, **style)
    axes.set(title=_("LRs in the tests"), ylabel=_("Trials, %"))


def _tippett(
    axes: Axes, same: Array, different: Array, ends: tuple[float, float], language: Language
) -> None:
    _, values = language.gettext, np.linspace(*ends, 160)
    accepts, rejects = metrics.error_rates(same, different, values)
    axes.plot(values, 100 * accepts, "--", color=GREY, label=_("Different speakers"))
    axes.plot(values, 100 * (1 - rejects), color=INK, label=_("Same speaker"))
    axes.set(title=_("Tippett plot"), ylim=(-3, 108), ylabel=_("Trials at or above, %"))
    axes.grid()


def _det(axes: Axes, systems: Sequence[tuple[str, Arrays]], language: Language) -> None:
    _, limits = language.gettext, _probit(np.array([0.0005, 0.6]))
    for (name, lrs), pattern, colour in zip(systems, cycle(PATTERNS), cycle(COLOURS)):
        thresholds = np.quantile(lrs["same"], np.linspace(0, 1, min(len(lrs["same"]), 400)))
        thresholds = np.sort(
            np.r_[thresholds, np.quantile(lrs["different"], np.linspace(0, 1, 100))]
        )
        rates = np.clip(metrics.error_rates(lrs["same"], lrs["different"], thresholds), 1e-5, 0.999)
        axes.plot(*_probit(rates), linestyle=pattern, color=colour, label=drawable(name))
    axes.plot(limits, limits, color="#bbbbbb", linewidth=0.6)
    ticks = _probit(np.array(DET_PERCENTS) / 100)
    labels = [language.marks(f"{percent:g}") for percent in DET_PERCENTS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=limits, ylim=limits, title=_("DET"))
    axes.set(xlabel=_("False accepts, %"), ylabel=_("False rejects, %"))
    axes.grid()


def _ece(axes: Axes, same: Array, different: Array, language: Language) -> None:
    _, priors, neutral = language.gettext, np.linspace(-3, 3, 41), np.zeros(1)
    for pair, pattern, colour, label in (
        ((neutral, neutral), ":", GREY, _("ECE: ignoring the recordings")),
        ((same, different), "-", INK, _("the method")),
        (metrics.pav_log10_lrs(same, different), "--", "black", _("after PAV")),
    ):
        curve = [metrics.cross_entropy(pair[0], pair[1], prior) for prior in priors]
        axes.plot(priors, curve, pattern, color=colour, label=label, linewidth=1)
    axes.set(title=_("ECE"), xlabel=_("Prior log10 odds"), ylabel=_("Bits"))
    axes.set_ylim(bottom=0)


def _pav(axes: Axes, same: Array, different: Array, language: Language) -> None:
    _ = language.gettext
    given, best = np.r_[same, different], np.concatenate(metrics.pav_log10_lrs(same, different))
    order = np.argsort(given)
    order = order[np.isfinite(best[order])]
    steps = np.diff(best[order]) != 0
    if len(order):
        corners = order[np.r_[True, steps] | np.r_[steps, True]]
        axes.plot(given[corners], best[corners], color=INK)
    else:
        axes.text(0.04, 0.88, _("No overlap"), transform=axes.transAxes)
    reach = max(np.abs(given[order]).max(initial=0), 2) + 0.3
    axes.plot([-reach, reach], [-reach, reach], color="#bbbbbb", linewidth=0.6)
    axes.set(title=_("PAV"), xlabel=_("log10 LR"), ylabel=_("Best log10 LR"))
    axes.grid()
