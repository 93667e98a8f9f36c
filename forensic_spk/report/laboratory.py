"""What an evaluation writes: tables and plots in a folder, or a validation report."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from forensic_spk.api import Arrays
from forensic_spk.comparison.results import SystemRecord
from forensic_spk.libraries import software_versions
from forensic_spk.lr import metrics
from forensic_spk.report import figures, pdf, rendering
from forensic_spk.report.language import Language, load_language
from forensic_spk.report.rendering import data_uri
from forensic_spk.report.wording import laboratory_folder
from forensic_spk.research import accreditation
from forensic_spk.research.accreditation import Outcome, Tested
from forensic_spk.research.evaluation import Detail, Evaluation, Figures
from forensic_spk.research.study import Study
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


@dataclass(frozen=True)
class SystemView:
    figures: Figures
    record: SystemRecord | None
    by_sex: list[Outcome]
    plots: list[str]
    conditions: list[tuple[Tested, list[str]]]
    """Each of the study's, with a plot for each sex."""


def validation_report(
    evaluation: Evaluation,
    output: str | Path,
    *,
    study: Study | None = None,
    paper: str = "a4",
    templates: Path | None = None,
) -> tuple[str, ...]:
    """Write a laboratory's validation report, and give what its author should look at.

    With a `study`, each system is also validated as a case does it, in the study's conditions.
    """
    suffix, curves = pdf.check_output(Path(output), paper), _curves(evaluation)
    language = load_language(laboratory_folder(templates))
    views = [
        _view(evaluation, row, detail, study, language)
        for row, detail in zip(evaluation.systems, evaluation.details, strict=True)
    ]
    det = data_uri(figures.det_of_systems(curves, language=language)) if len(curves) > 1 else ""
    context: dict[str, object] = {
        "evaluation": evaluation,
        "study": study,
        "systems": views,
        "det": det,
    }
    context |= {"paper": paper, "date": datetime.now(UTC), "versions": software_versions()}
    html = rendering.to_html("validation.html", context, templates, language)
    if suffix == ".html":
        files.write(Path(output), html.encode())
        return language.notes
    outcomes = [
        {"by_sex": one.by_sex, "conditions": [tested.outcomes for tested, _ in one.conditions]}
        for one in views
    ]
    results = evaluation.summary() | {"study": study, "outcomes": outcomes}
    document = pdf.to_pdf(html, {"results.json": files.to_json(results)})
    files.write(Path(output), document.content)
    return *document.notes, *language.notes


def _view(
    evaluation: Evaluation, row: Figures, detail: Detail, study: Study | None, language: Language
) -> SystemView:
    def panels(lrs: Arrays, limits: tuple[float, float] | None = None) -> str:
        return data_uri(figures.validation_panels(lrs, limits, language=language)) if lrs else ""

    system, record, conditions = detail.system, None, []
    if system:
        spec = system.spec
        record = SystemRecord(system.sha256, spec.parts, spec.models, spec.trained_on)
    if system and study and evaluation.population and evaluation.protocol:
        where = evaluation.protocol.where
        for tested in accreditation.in_conditions(system, evaluation.population, where, study):
            bounds = (o.basis.validation.log10_bounds if o.basis else None for o in tested.outcomes)
            conditions.append((tested, list(map(panels, tested.lrs, bounds))))
    errors = data_uri(figures.threshold_panels(detail.lrs, detail.scores, language=language))
    by_sex = accreditation.by_sex(detail.lrs) if system and detail.lrs else []
    return SystemView(
        row, record, by_sex, [*filter(None, [panels(detail.lrs), errors])], conditions
    )


def _curves(evaluation: Evaluation) -> list[tuple[str, Arrays]]:
    pairs = zip(evaluation.systems, evaluation.details, strict=True)
    return [(row.system, detail.lrs) for row, detail in pairs if detail.lrs]
