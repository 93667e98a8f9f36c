import shutil
import warnings

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from forensic_spk.report import figures


def test_no_legend_covers_a_plot_and_no_trial_lies_beyond_the_caps(monkeypatch):
    drawn = []

    def keep(paint, size, _kind):
        paint(figure := Figure(size, layout="constrained"))
        FigureCanvasAgg(figure).draw()
        drawn.append(figure)

    monkeypatch.setattr(figures, "draw", keep)
    rng = np.random.default_rng(0)
    lrs = {"same": rng.normal(3, 2, 80), "different": rng.normal(-3, 2, 900)}
    figures.validation_panels(lrs, (-1.3, 2.6), {"E1–R1": 2.6})
    figures.threshold_panels(lrs, None)
    figures.det_of_systems([("a", lrs), ("b", lrs)])
    for figure in drawn:
        boxes = [legend.get_window_extent() for legend in figure.findobj(Legend)]
        assert boxes and not any(box.overlaps(axes.bbox) for box in boxes for axes in figure.axes)
    heights, edges, _ = drawn[0].axes[0].patches[1].get_data()
    assert (edges[0], edges[-1]) == (-1.3, 2.6) and heights[-1] >= 100 * np.mean(lrs["same"] > 2.6)


def test_a_picture_of_an_oddly_named_file_warns_of_nothing(voices, run):
    name = shutil.copy(voices["same"], "通话 $a^{$ \U0010fffd.wav")
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert run("inspect", name, "--picture", "a.png").status == 0
