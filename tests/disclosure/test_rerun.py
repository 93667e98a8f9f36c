import json
from dataclasses import replace

import pytest

import forensic_spk as fspk
from forensic_spk.comparison.run import REVISIONS
from forensic_spk.registry import registry
from forensic_spk.storage import arrays

TRAIL, AUDIO = "trail to result", "audio to vectors"
SCORES, FIGURES = "vectors to scores", "scores to figures"
FORGERIES = [
    ("comparisons/1/log10_lr", 2.0, FIGURES, "E1 against Other: the log10 LR is stored as 2,"),
    ("comparisons/0/log10_lr_unbounded", 55.6, SCORES, "unbounded log10 LR is stored as 55.6"),
    ("comparisons/0/validation/cllr", 0.987, FIGURES, "Cllr is stored as 0.987"),
    ("bases/0/validation/eer", 0.456, FIGURES, "EER is stored as 0.456"),
    ("comparisons/0/log10_interval", [-3.0, 3.0], FIGURES, "interval"),
    ("comparisons/0/log10_halves", [-3.0, 3.0], FIGURES, "halves"),
    ("comparisons/0/fit/verdict", "outside", FIGURES, "fit verdict"),
    ("comparisons/0/log10_lr", None, FIGURES, "log10 LR is stored as null"),
    ("comparisons/0/speaker", "Another", TRAIL, "against Another"),
    ("comparisons", [], TRAIL, "against Same is missing"),
    ("recordings/R1/speaker", "Another", TRAIL, "R1: the speaker"),
    ("recordings/E1/selection/one_voice", True, TRAIL, "selection one voice"),
    ("recordings/E1/description/quality/snr_db", 1.0, AUDIO, "snr db"),
    ("system_record/sha256", "0", TRAIL, "system record"),
]


def add_forged_run(case, place, value, stored=None):
    """With a chain and hashes that hold."""
    entry, run = case.runs[0]
    result = inner = json.loads(case.checked(run.result).read_bytes())
    *path, last = (int(one) if one.isdigit() else one for one in place.split("/"))
    for key in path:
        inner = inner[key]
    inner[last] = value
    with case.writing():
        file = case.store("results/{}.json", json.dumps(result).encode())
        run = replace(run, result=next(iter(file)))
        case.record("compare", run, file | (stored or {}), entry.versions)


def test_an_imported_bundle_reruns_in_an_empty_home_with_other_workers(
    case, empty_home, monkeypatch
):
    fspk.export(case, "case.zip")
    monkeypatch.setenv("FSPK_WORKERS", "3")
    verdict = fspk.verify("case.zip", rerun=True)
    assert [one.status for one in verdict.stages] == ["reproduced"] * 4
    assert not empty_home.exists()
    assert fspk.verify(fspk.import_case("case.zip", "imported"), rerun=True).ok


def test_every_forged_figure_and_name_is_found_at_its_stage(case):
    for place, value, _, _ in FORGERIES:
        add_forged_run(case, place, value)
    verdict = fspk.verify(case, rerun=True)
    stages = {(one.run, one.name): one for one in verdict.stages}
    assert not any(one.differences for one in verdict.stages if one.run == 1)
    for number, (place, _, stage, words) in enumerate(FORGERIES, 2):
        assert words in " ".join(stages[number, stage].differences), place


@pytest.mark.parametrize(("place", "stage"), [("file", AUDIO), ("bases/0/file", SCORES)])
def test_forged_vectors_or_trial_lrs_are_found(case, compared_case, run, place, stage):
    result = compared_case[1]
    path = result.file if place == "file" else result.bases[0].file
    content = arrays.load(case.checked(path), type(None))[1]
    forged = {n: own * 1.1 if own.dtype.kind == "f" else own for n, own in content.items()}
    stored = case.store("data/{}.npz", arrays.pack(None, forged))
    add_forged_run(case, place, next(iter(stored)), stored)
    done = run("verify", "--rerun", "--case", case.folder)
    assert (done.status, f"Run 2, {stage}." in done.err) == (1, True)


@pytest.mark.parametrize(
    ("revision", "passed"), [("audio", [AUDIO]), ("validation", [SCORES, FIGURES])]
)
def test_another_revision_is_no_forgery_and_the_other_stages_still_run(
    case, run, monkeypatch, revision, passed
):
    monkeypatch.setitem(REVISIONS, revision, 99)
    done = run("verify", "--rerun", "--json", "--case", case.folder)
    stages = json.loads(done.out)["stages"]
    assert done.status == 3
    assert [one["name"] for one in stages if one["status"] != "reproduced"] == passed
    add_forged_run(case, "comparisons/0/speaker", "Another")
    assert run("verify", "--rerun", "--case", case.folder).status == 1


def test_a_rerun_names_a_missing_plugin(case, monkeypatch):
    monkeypatch.delitem(registry().plugins, ("modeler", "supervector"))
    assert "Install the plugin forensic-spk" in fspk.verify(case, rerun=True).problems[0]
