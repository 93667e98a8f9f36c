"""What an evaluation writes: tables and plots in a folder, or a validation report."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from forensic_spk.api import Arrays
from forensic_spk.lr import metrics
from forensic_spk.report import figures, pdf, rendering
from forensic_spk.report.pdf import check_output
from forensic_spk.research.evaluation import Evaluation
from forensic_spk.storage import files
from forensic_spk.storage.tables import to_csv

COLUMNS = (
    "system",
    "eer",
    "cllr",
    "cllr_min",
    "min_dcf",
    "accuracy",
    "precision",
    "recall",
    "micro_f1",
    "speakers",
    "tests",
)


def write_evaluation(evaluation: Evaluation, folder: str | Path) -> None:
    """Files of one system start with the number of its row in results.csv."""
    folder = Path(folder)
    files.require_new(folder)
    rows = [[getattr(row, column) for column in COLUMNS] for row in evaluation.systems]
    written = {
        "results.csv": to_csv([COLUMNS, *rows]),
        "results.json": files.to_json(evaluation.summary()),
    }
    if curves := _curves(evaluation):
        written["det.png"] = figures.det_of_systems(curves, "png")
    for number, detail in enumerate(evaluation.details, 1):
        written[f"{number}-errors.png"] = figures.threshold_panels(detail.lrs, detail.scores, "png")
        if detail.lrs:
            written[f"{number}-validation.png"] = figures.validation_panels(detail.lrs, kind="png")
            thresholds = np.arange(-60, 61) / 10
            rates = metrics.error_rates(detail.lrs["same"], detail.lrs["different"], thresholds)
            table = np.column_stack([thresholds, *rates]).tolist()
            written[f"{number}-errors.csv"] = to_csv([("log10_lr_threshold", "far", "frr"), *table])
        if detail.scores is not None:
            table = [
                [name, *row]
                for name, row in zip(detail.tests, detail.scores.round(4).tolist(), strict=True)
            ]
            written[f"{number}-scores.csv"] = to_csv([("test_speaker", *detail.enrolled), *table])
    for name, content in written.items():
        files.write(folder / name, content)


def validation_report(
    evaluation: Evaluation, output: str | Path, *, paper: str = "a4", templates: Path | None = None
) -> None:
    """A laboratory's validation report, from the case report's templates."""
    suffix, curves = check_output(Path(output), paper), _curves(evaluation)
    plots = [
        [figures.validation_panels(d.lrs), figures.threshold_panels(d.lrs, d.scores)]
        if d.lrs
        else [figures.threshold_panels(d.lrs, d.scores)]
        for d in evaluation.details
    ]
    context = {
        "evaluation": evaluation,
        "det": rendering.data_uri(figures.det_of_systems(curves)) if len(curves) > 1 else "",
        "plots": [list(map(rendering.data_uri, own)) for own in plots],
        "paper": paper,
        "date": datetime.now(UTC),
    }
    html = rendering.to_html("validation.html", context, templates)
    results = {"results.json": files.to_json(evaluation.summary())}
    files.write(
        Path(output), pdf.to_pdf(html, results).content if suffix == ".pdf" else html.encode()
    )


def _curves(evaluation: Evaluation) -> list[tuple[str, Arrays]]:
    pairs = zip(evaluation.systems, evaluation.details, strict=True)
    return [(row.system, detail.lrs) for row, detail in pairs if detail.lrs]
