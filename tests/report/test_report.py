import math
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader

import forensic_spk as fspk
from forensic_spk.audio.facts import LeftOut
from forensic_spk.casework import questions
from forensic_spk.casework.results import read_result
from forensic_spk.comparison.results import Fit
from forensic_spk.remarks import remark
from forensic_spk.report.wording import number
from forensic_spk.systems import networks
from forensic_spk.testing import Speaker


def fit(verdict):
    said = remark(verdict, "The verdict is {verdict}.", verdict=verdict)
    return Fit(verdict, verdict == "fits", 1.0, said.message, said)


def with_fit(verdict):
    def change(result):
        own = [
            replace(
                c,
                fit=fit(verdict),
                references=tuple(replace(p, fit=fit(verdict)) for p in c.references),
            )
            for c in result.comparisons
        ]
        return replace(result, comparisons=tuple(own))

    return change


def with_description(**fields):
    def change(result):
        first = result.recordings["E1"]
        first = replace(first, description=replace(first.description, **fields))
        return replace(result, recordings=result.recordings | {"E1": first})

    return change


def test_a_report_is_a_draft_until_the_examiner_has_spoken(case, run, read):
    refused = run("report", "--final", "--case", case.folder)
    assert refused.status == 1 and "--declaration" in refused.err
    draft = read(case)
    assert "DRAFT" in draft["summary"]
    assert "Rules 19.4" in draft["declaration"] and "Procedure 16" in draft["declaration"]
    case.set(**dict.fromkeys(case.missing(), "Words."), testimony="No earlier case.")
    final = read(case, final=True)
    assert "DRAFT" not in final[""] and "To state" not in final[""]
    assert "Publications Not stated. Past testimony No earlier case." in final["declaration"]
    assert not re.search("match|admissible|compliant", final[""].lower())
    stored = [path.name for path in sorted(case.folder.glob("reports/*"))]
    assert stored == ["report-001.html", "report-002.html"]
    assert "--publications" in run("report", "--case", case.folder, "--output", "a.html").out


def test_page_one_is_for_a_judge(complete, read, pretend):
    pretend(with_fit("fits"))
    complete.set(addressee="The court", reference="T/41", conclusion="My conclusion.")
    complete.set(observations="A creaky voice.")
    complete.note("For my eyes.", bench=True)
    report = read(complete)
    first = report["summary"]
    assert re.search(r"To The court Reference T/41 .* Number 1, \d+ \w+ 20\d\d", first)
    assert first.index("My conclusion.") < first.index("LR") and "holds 22 men" in first
    assert "The verdict is fits. In tests under these conditions, the method misled" in first
    assert not re.search("Cllr|EER|highest|calibrat|trial", first)
    assert "A creaky voice." in report["exhibits"] and "For my eyes" not in report[""]
    assert "later comparison" not in first


def test_error_rates_are_not_shown_as_holding_for_recordings_that_do_not_fit(
    case, read, pretend, plots
):
    pretend(with_fit("unlike"))
    report = read(case)
    assert "The verdict is unlike." in report["summary"] and "%" not in report["summary"]
    assert report["validation"].count("They do not hold") == report["validation"].count("EER") > 0
    assert not any(marks for _, marks in plots)


def test_a_capped_lr_says_so_everywhere_and_is_marked_on_its_own_scale(case, read, pretend, plots):
    cap = math.log10(840)

    def change(result):
        one = with_fit("fits")(result).comparisons[0]
        pairs = tuple(replace(p, log10_lr=cap) for p in one.references)
        return replace(result, comparisons=(replace(one, references=pairs),))

    held = {"log10_bounds": (-1, cap), "log10_interval": (cap, cap), "log10_halves": (cap, 1.0)}
    pretend(change, log10_lr=cap, log10_lr_unbounded=5.6, bound_hit=True, **held)
    report = read(case)
    assert "LR 840 (capped)" in report["summary"] and "840 to 840" not in report[""]
    assert report["sensitivity"].count("840") == report["sensitivity"].count("840 (capped)") == 3
    assert plots == [((-1, cap), {"E1–R1": cap})]


def test_many_comparisons_come_in_rank_order(case, read, pretend):
    def change(result):
        one = result.comparisons[0]
        own = [replace(one, log10_lr=n * 7 % 10 / 5, evidence_name=f"call{n}") for n in range(10)]
        return replace(result, comparisons=tuple(own))

    pretend(change)
    assert re.findall(r"call(\d)", read(case)["summary"]) == list("7418529630")


def test_a_group_answers_its_questions_under_their_own_propositions(complete, read):
    fspk.add_evidence(complete, [Speaker(101).write(Path("second.wav"), 10, 3)], sex="M")
    questions.add_group(complete, "Caller", ["E1", "E2"], "One number.")
    for name in ("Same", "Other"):
        ask = {"same_speaker": f"It is {name}.", "different_speaker": f"It is not {name}."}
        questions.add_question(complete, "Caller", name, **ask)
    assert "Nothing was compared" in read(complete)["summary"]
    fspk.compare(complete)
    report = read(complete, final=True)
    assert (
        "Q1. “Caller”: E1, E2, compared with Same (R1) Same speaker It is Same."
        in report["summary"]
    )
    assert "It is not Other." in report["summary"] and "One number." in report["exhibits"]
    assert "E2–R1" in report["sensitivity"] and "In place of E1, E2" in report["validation"]


def test_the_method_names_a_network_only_if_its_file_is_the_pinned_one(case, read, pretend):
    for sha256, pinned in ((networks.PINNED["campplus"].sha256, True), ("0" * 64, False)):
        models = {"campplus": sha256}
        pretend(lambda r, m=models: replace(r, system_record=replace(r.system_record, models=m)))
        report = read(case)
        assert ("3D-Speaker" in report["method"]) == ("CAM++" in report["references"]) == pinned
        assert ("not the one that fspk pins" in report["method"]) != pinned
        assert sha256 in report["settings"] and "floor_db" not in report["method"]


def test_an_exhibit_is_shown_as_the_run_stored_it(case, read, pretend):
    stored = {"speech": ((0.0, 5.0),), "left_out": (LeftOut("music", 6, 7.5),)}
    pretend(with_description(**stored, tags={"encoder": "<Lavf>"}))
    exhibits = read(case)["exhibits"]
    assert "for music and left out, 1.5 s: 0:06.0–0:07.5" in exhibits and "“<Lavf>”" in exhibits
    right = re.search(
        r'"M0.0,0H([\d.]+)v100H0.0z" fill="#c3d1e2"', Path("0.html").read_text("utf-8")
    )
    seconds = case.exhibit("E1").description.format.duration_s
    assert float(right[1]) == pytest.approx(600 * 5 / seconds, abs=0.1)
    pretend(with_description(speech=()))
    assert "did not store where it found speech" in read(case)["exhibits"]
    assert Path("1.html").read_text("utf-8").count('fill="#c3d1e2"') == 2


def test_every_selected_range_is_listed(case, read):
    ranges = tuple((n, n + 0.9) for n in range(9))
    fspk.add_evidence(
        case, [Speaker(101).write(Path("b.wav"), 10, 3)], fspk.Selection(ranges=ranges)
    )
    exhibits = read(case)["exhibits"]
    assert all(f"0:0{n}.0–0:0{n}.9" in exhibits for n in range(9))


def test_a_changed_exhibit_supersedes_only_its_own_results(case, read):
    fspk.withdraw(case, "R2", "Wrong file")
    first = read(case)["summary"]
    assert first.count("This comparison is superseded: R2 was withdrawn") == 1
    assert "support for the same speaker" in first and "R2 changed after" in first


def test_a_later_report_says_what_it_replaces_and_can_leave_figures_out(complete, read, run):
    case = complete
    case.set(conclusion="Both.")
    assert run("case", "approve", "--by", "Checker", "--case", case.folder).status == 0
    assert "Checked by Checker" in read(case)["summary"]
    old = number(read_result(case, case.runs[0][1]).comparisons[1].log10_lr)
    with pytest.raises(fspk.FspkError, match="Only a withdrawn"):
        read(case, leave_out=["R2"])
    fspk.withdraw(case, "R2", "Excluded.")
    assert "stands until a final report" in read(case)["summary"]
    fspk.compare(case)
    report = read(case)
    assert case.reports[-1][1].replaces == 1 and "replaces report 1" in report["summary"]
    assert "from a later comparison" in report["summary"]
    assert "Checked by No one" in report["summary"] and "no longer stands" in report["declaration"]
    assert f"Other {old}" in report["other-runs"] and "Excluded." in report["other-runs"]
    assert "differs from run 2 in the exhibits (R2)" in report["other-runs"]

    hidden = read(case, leave_out=["R2"])
    assert "has left out every figure" in hidden["summary"] and old not in hidden["other-runs"]
    later = fspk.issue_report(case)
    assert list(PdfReader(later.path).attachments) == ["result-2.json"]
    assert old in read(case, leave_out=[])["other-runs"]


def test_another_population_is_listed_and_leads_only_with_a_reason(case, read):
    fspk.compare(case, fspk.Plan(population="builtin"))
    report = read(case)
    assert "additional, investigative" in report[""] and "Investigative" not in report["summary"]
    assert "differs from run 1 in the population" in report["other-runs"]
    fspk.compare(case, fspk.Plan(population="builtin"), reason="To see")
    report = read(case)
    assert "Investigative speaker comparison" in report["summary"]
    assert "primary at the time" in report[""] and "Reason: To see" in report[""]


def test_a_failed_output_says_whether_the_report_was_issued(case, run, plots):
    Path("file").touch()
    Path("file.html").touch()
    for output in ("file/a.html", "file.html"):
        assert (
            "No report was issued" in run("report", "--case", case.folder, "--output", output).err
        )
    Path("folder.html").mkdir()
    failed = run("report", "--case", case.folder, "--output", "folder.html")
    assert failed.status == 1 and "Report 1 was issued" in failed.err
    assert (case.folder / "reports/report-001.html").exists()


def test_pitch_and_formants_are_drawn_on_request_and_claim_no_lr(case, read):
    pytest.importorskip("parselmouth")
    assert "formants" not in read(case)[""]
    report = read(case, phonetics=True)
    assert "gives no LR" in report["exhibits"] and "Parselmouth" in report["references"]
