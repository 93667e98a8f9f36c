"""Validated, bounded LRs for another system's scores."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic_spk.comparison.validation import summarise
from forensic_spk.errors import SourceError
from forensic_spk.lr import calibration
from forensic_spk.lr.folds import Trials, assign_folds, cross_validate
from forensic_spk.populations.population import LEAST_SPEAKERS
from forensic_spk.remarks import remark
from forensic_spk.research.evaluation import Detail, Evaluation, Figures
from forensic_spk.sources.lists import label_key, parse_sex
from forensic_spk.storage.tables import Row, read_table

SCORE_ALIASES = {
    **dict.fromkeys(("speaker1", "speaker_1", "speaker_a", "test_speaker"), "questioned_speaker"),
    **dict.fromkeys(
        ("speaker2", "speaker_2", "speaker_b", "enrol_speaker", "enroll_speaker"), "known_speaker"
    ),
}


@dataclass(frozen=True)
class Calibrated:
    score: float
    log10_lr: float | None
    withheld: str | None = None
    bound_hit: bool = False


def calibrate(path: Path, case_scores: list[float]) -> tuple[Evaluation, list[Calibrated]]:
    """Validate another system's trial scores, and give the bounded LR of each case score."""
    if not np.isfinite(case_scores).all():
        raise SourceError("A --score is not a number, or not a finite one. Give one such as 0.61.")
    every = read_table(path, ("questioned_speaker", "known_speaker", "score"), SCORE_ALIASES)
    speakers: dict[str, int] = {}
    first, second = np.array(
        [
            [
                speakers.setdefault(label_key(row.text(f"{side}_speaker")), len(speakers))
                for side in ("questioned", "known")
            ]
            for row in every
        ]
    ).T
    kept = np.flatnonzero(
        [_is_allowed(row, bool(same)) for row, same in zip(every, first == second, strict=True)]
    )
    remarks = []
    if left_out := len(every) - len(kept):
        remarks.append(
            remark(
                "trials-left-out",
                "{count} trials within a session or across sexes were left out.",
                count=left_out,
            )
        )
    trials = Trials(kept, kept, first[kept], second[kept])
    scores = np.array([[every[index].number("score")] for index in kept])
    female = np.zeros(len(speakers), bool)
    _, log10_lrs, fitted = cross_validate(
        trials, assign_folds(trials, female), lambda _, wanted: scores[wanted], calibration.fit
    )
    validation, lrs = summarise(trials, female, log10_lrs, fitted, by_sex=False)
    repeats = len(np.unique(trials.first[trials.same]))
    withheld = None
    if repeats < LEAST_SPEAKERS:
        withheld = (
            f"{repeats} speakers have a same-speaker trial, and an LR needs {LEAST_SPEAKERS}."
        )
    elif validation.cllr >= 1 or not validation.calibration.weights[0]:
        withheld = "The scores give no information. Higher must mean more alike."
    results = []
    for score in case_scores:
        unbounded = float(validation.calibration(np.array([score])))
        bounded = float(np.clip(unbounded, *validation.log10_bounds))
        results.append(
            Calibrated(score, None, withheld)
            if withheld
            else Calibrated(score, bounded, None, bounded != unbounded)
        )
    figures = Figures(path.stem, speakers=len(speakers)).with_validation(validation, lrs)
    return Evaluation(path.name, None, (figures,), (Detail(lrs),), tuple(remarks)), results


def _is_allowed(row: Row, same: bool) -> bool:
    """Rules 2 and 3, as far as the table's columns show."""
    session, other_session, sex, other_sex = (
        row.cells.get(f"{side}_{column}", "")
        for column in ("session", "sex")
        for side in ("questioned", "known")
    )
    if same:
        return not session or label_key(session) != label_key(other_session)
    return {parse_sex(sex), parse_sex(other_sex)} != {"F", "M"}
