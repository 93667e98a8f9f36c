"""Plots of validation results. Lines differ in pattern, so that they survive greyscale."""

import io
from collections.abc import Callable, Sequence
from itertools import cycle
from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_spk.api import Array, Arrays
from forensic_spk.lr import metrics

INK, GREY = "#17406b", "#6b6b6b"
STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e2e2e2",
    "grid.linewidth": 0.5,
    "legend.fontsize": 6.5,
    "legend.framealpha": 0.9,
    "legend.edgecolor": "none",
    "lines.linewidth": 1.2,
    "text.parse_math": False,
    "svg.hashsalt": "fspk",
}
PATTERNS = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
COLOURS = (INK, "#b4531f", "#1f7a4d", "#000000", "#8a4f9e", GREY, "#a68a00")
DET_PERCENTS = (0.1, 1, 5, 20, 50)
_probit = np.vectorize(NormalDist().inv_cdf)


def draw(paint: Callable[[Figure], object], size: tuple[float, float], kind: str = "svg") -> bytes:
    """The figure that `paint` fills, `size` inches large, as SVG or PNG."""
    with rc_context(STYLE):
        figure = Figure(size, layout="constrained")
        paint(figure)
        buffer = io.BytesIO()
        figure.savefig(
            buffer, format=kind, dpi=170, metadata={"Date": None} if kind == "svg" else None
        )
    return buffer.getvalue()


def validation_panels(lrs: Arrays, marks: Sequence[float] = (), kind: str = "svg") -> bytes:
    """Distributions, Tippett, DET, ECE and PAV. `marks` are a case's log10 LRs."""

    def paint(figure: Figure) -> None:
        axes = figure.subplot_mosaic("aaabbb\nccddee")
        same, different = lrs["same"], lrs["different"]
        _distributions(axes["a"], same, different)
        _tippett(axes["b"], same, different)
        for one in (axes["a"], axes["b"]):
            if len(marks):
                # Many lines would hide the plot, so they shrink to ticks along its top.
                bottom, width = (0, 1.8) if len(marks) <= 4 else (0.94, 0.5)
                place = one.get_xaxis_transform()
                one.vlines(
                    marks,
                    bottom,
                    1,
                    "black",
                    linestyles=":" if bottom == 0 else "-",
                    linewidth=width,
                    transform=place,
                    label="This case",
                )
            one.legend(loc="upper left" if one is axes["a"] else "lower left")
        det(axes["c"], [("", lrs)])
        _ece(axes["d"], same, different)
        _pav(axes["e"], same, different)

    return draw(paint, (6.7, 4.3), kind)


def det(axes: Axes, systems: Sequence[tuple[str, Arrays]]) -> None:
    limits = _probit(np.array([0.0005, 0.6]))
    for (name, lrs), pattern, colour in zip(systems, cycle(PATTERNS), cycle(COLOURS)):
        thresholds = np.quantile(lrs["same"], np.linspace(0, 1, min(len(lrs["same"]), 400)))
        thresholds = np.sort(
            np.r_[thresholds, np.quantile(lrs["different"], np.linspace(0, 1, 100))]
        )
        accepts, rejects = np.clip(
            metrics.error_rates(lrs["same"], lrs["different"], thresholds), 1e-5, 1 - 1e-5
        )
        axes.plot(_probit(accepts), _probit(rejects), linestyle=pattern, color=colour, label=name)
    axes.plot(limits, limits, color="#bbbbbb", linewidth=0.6)
    ticks, labels = _probit(np.array(DET_PERCENTS) / 100), [f"{p:g}" for p in DET_PERCENTS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(
        xlim=limits, ylim=limits, title="DET", xlabel="False accepts, %", ylabel="False rejects, %"
    )
    axes.grid()


def det_of_systems(systems: Sequence[tuple[str, Arrays]], kind: str = "svg") -> bytes:
    def paint(figure: Figure) -> None:
        det(axes := figure.subplots(), systems)
        axes.set_box_aspect(1)
        figure.legend(loc="outside right upper")

    return draw(paint, (6.7, 3.6), kind)


def threshold_panels(lrs: Arrays, scores: Array | None, kind: str = "svg") -> bytes:
    """Error rates against threshold, and the matrix of identification scores."""

    def paint(figure: Figure) -> None:
        panels = iter(figure.subplots(1, bool(lrs) + (scores is not None), squeeze=False)[0])
        if lrs:
            axes, thresholds = next(panels), _span(lrs["same"], lrs["different"])
            accepts, rejects = metrics.error_rates(lrs["same"], lrs["different"], thresholds)
            axes.plot(thresholds, 100 * accepts, "--", color=GREY, label="False accepts (FAR)")
            axes.plot(thresholds, 100 * rejects, color=INK, label="False rejects (FRR)")
            axes.set(title="Errors against threshold", xlabel="Threshold, log10 LR", ylabel="%")
            axes.legend(loc="center left")
            axes.grid()
        if scores is not None:
            axes = next(panels)
            figure.colorbar(
                axes.imshow(scores, cmap="Greys", aspect="auto", interpolation="nearest"), ax=axes
            )
            axes.set(title="Score matrix", xlabel="Enrolled speaker", ylabel="Test")

    return draw(paint, (6.7, 2.5), kind)


def _span(same: Array, different: Array, count: int = 240) -> Array:
    low, high = np.quantile(different, 0.005), np.quantile(same, 0.995)
    return np.linspace(max(min(low, -1), -12) - 0.3, min(max(high, 1), 12) + 0.3, count)


def _distributions(axes: Axes, same: Array, different: Array) -> None:
    edges = _span(same, different, 37)
    kinds: tuple[tuple[Array, dict[str, Any]], ...] = (
        (different, {"fill": True, "color": "#c9c9c9", "label": "Different speakers"}),
        (same, {"color": INK, "linewidth": 1.3, "label": "Same speaker"}),
    )
    for values, style in kinds:
        axes.stairs(
            100 * np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] / len(values),
            edges,
            **style,
        )
    axes.margins(y=0.45)
    axes.set(title="Score distributions", xlabel="Calibrated score, log10 LR", ylabel="Trials, %")


def _tippett(axes: Axes, same: Array, different: Array) -> None:
    values = _span(same, different)
    accepts, rejects = metrics.error_rates(same, different, values)
    axes.plot(values, 100 * accepts, "--", color=GREY, label="Different speakers")
    axes.plot(values, 100 * (1 - rejects), color=INK, label="Same speaker")
    axes.set(
        title="Tippett plot", ylim=(-3, 112), xlabel="log10 LR", ylabel="Trials at or above, %"
    )
    axes.grid()


def _ece(axes: Axes, same: Array, different: Array) -> None:
    priors, neutral = np.linspace(-3, 3, 41), np.zeros(1)
    for pair, pattern, colour, label in (
        ((neutral, neutral), ":", GREY, "LR = 1"),
        ((same, different), "-", INK, "System"),
        (metrics.pav_log10_lrs(same, different), "--", "black", "After PAV"),
    ):
        curve = [metrics.cross_entropy(pair[0], pair[1], prior) for prior in priors]
        axes.plot(priors, curve, pattern, color=colour, label=label, linewidth=1)
    axes.set(title="ECE", xlabel="Prior log10 odds", ylabel="Bits", ylim=(0, 1.45))
    axes.legend(loc="upper left", labelspacing=0.2)


def _pav(axes: Axes, same: Array, different: Array) -> None:
    given, best = np.r_[same, different], np.concatenate(metrics.pav_log10_lrs(same, different))
    order = np.argsort(given)
    order = order[np.isfinite(best[order])]
    if len(order):
        corners = order[
            np.r_[True, np.diff(best[order]) != 0] | np.r_[np.diff(best[order]) != 0, True]
        ]
        axes.plot(given[corners], best[corners], color=INK)
    else:
        axes.text(0.5, 0.9, "The trials do not overlap", ha="center", transform=axes.transAxes)
    reach = max(np.abs(given[order]).max(initial=0), 2) + 0.3
    axes.plot([-reach, reach], [-reach, reach], color="#bbbbbb", linewidth=0.6)
    axes.set(title="PAV", xlabel="log10 LR", ylabel="Best log10 LR")
    axes.grid()
