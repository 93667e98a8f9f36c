"""Measuring systems side by side."""

import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from forensic_spk.research.evaluation import identification_rates
from forensic_spk.testing import Speaker, write_population


def test_a_sweep_writes_one_table_with_plots_and_a_report(run, population):
    background = write_population(Path("background"), [Speaker(n) for n in range(200, 206)], 1, 7)
    options = [
        "--sweep",
        "modeler.components=2,8",
        "--train-data",
        background,
        "--output",
        "out",
        "--report",
        "v.pdf",
    ]
    rows = run("evaluate", population, "--system", "plp+gmm-ubm", *options, "--json").json[
        "systems"
    ]
    table = list(csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["eer"]) for row in table] == [row["eer"] for row in rows]
    assert len(rows) == 2 and rows[0]["sha256"] != rows[1]["sha256"]
    assert {"det.png", "2-validation.png", "2-scores.csv", "2-errors.csv"} <= {
        p.name for p in Path("out").iterdir()
    }
    assert Path("v.pdf").read_bytes().startswith(b"%PDF")


def test_identification_rates_agree_with_scikit_learn():
    truth, guesses = np.random.default_rng(0).integers(6, size=(2, 60))
    rates = identification_rates(truth, guesses)
    assert rates["precision"] == pytest.approx(precision_score(truth, guesses, average="macro"))
    assert rates["recall"] == pytest.approx(recall_score(truth, guesses, average="macro"))
    assert rates["micro_f1"] == pytest.approx(f1_score(truth, guesses, average="micro"))


def test_unusable_recordings_are_named_before_any_training_or_else_recorded(run, listing):
    rows = listing.read_text("utf-8-sig").replace("\nsynthetic", f"\n{listing.parent}/synthetic")
    Path("list.csv").write_text(f"{rows}gone.wav,x,1,M\nlist.csv,x,2,M\n")
    done = run("evaluate", "list.csv", "--system", "plp+svm", "--train-data", "absent")
    assert done.status == 1 and "gone.wav" in done.err and "line 47" in done.err
    done = run("evaluate", "list.csv", "--system", "classic", "--skip-unusable", "--json").json
    assert len(done["unusable"]) == 2 and "line 46" in done["notes"][0]
