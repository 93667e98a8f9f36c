from dataclasses import replace
from pathlib import Path

import pytest

import forensic_spk as fspk
from forensic_spk.casework import compare, plans
from forensic_spk.casework.records import REQUIRED
from forensic_spk.errors import CaseError
from forensic_spk.testing import Speaker


@pytest.mark.parametrize(
    "change",
    [
        lambda case: fspk.withdraw(case, "R2", "Wrong man."),
        lambda case: fspk.add_evidence(case, [Speaker(7).write(case.folder / "late.wav", 4)]),
    ],
)
def test_a_change_made_during_compare_bars_a_final_report(case, monkeypatch, change):
    def run_while_a_colleague_works(*arguments, run=compare.run, **options):
        change(fspk.Case(case.folder))
        return run(*arguments, **options)

    case.set(**dict.fromkeys(REQUIRED, "Words."))
    monkeypatch.setattr(compare, "run", run_while_a_colleague_works)
    fspk.compare(case)
    with pytest.raises(CaseError, match="changed after the comparison began"):
        fspk.issue_report(case, "report.html", final=True)


def test_a_filter_or_a_stated_condition_can_be_taken_back(case, run, monkeypatch):
    monkeypatch.chdir(case.folder)
    plain = case.plan
    case.choose(replace(plain, where=("sex=F",), known_as=("snr_db=10",)), "By mistake.")
    assert "These can: where" in run("compare", "--unset", "system").err
    run("case", "set", "--unset", "known-as", "--reason", "Not so.")
    assert run("compare", "--unset", "where", "--reason", "Men.", "--json").json["comparisons"]
    assert fspk.Case(case.folder).primary_run[1].plan == plain


def test_a_case_keeps_its_system_until_the_examiner_names_it_anew(case, monkeypatch):
    own = plans.installed_system(case.plan, None)
    changed = {name: 2 * array for name, array in own.parameters.items()}
    newer = replace(own, parameters=changed)
    monkeypatch.setattr(plans, "open_or_train", lambda *_, **__: newer)
    assert plans.settle(case, fspk.Plan())[1].system.sha256 == own.sha256
    assert plans.settle(case, fspk.Plan("classic"))[1].system.sha256 == newer.sha256


def test_a_quick_look_inside_a_case_is_recorded_and_one_outside_is_not(
    case, voices, run, monkeypatch
):
    words = ["compare", voices["questioned"], voices["other"], "--population", "men", "--json"]
    assert run(*words).json and not fspk.Case(case.folder).quick_looks
    monkeypatch.chdir(case.folder / "results")
    (shown,) = run(*words).json["comparisons"]
    case.refresh()
    ((_, look),) = case.quick_looks
    assert (look.known, look.log10_lr) == (("other.wav",), shown["log10_lr"])
    assert "questioned.wav, other.wav" in run("case", "log").out


@pytest.mark.parametrize(
    ("set_up", "system", "population"),
    [(False, "", "builtin"), (True, "", "librispeech"), (True, "classic", "builtin")],
)
def test_after_setup_a_quick_look_uses_the_practice_population(
    monkeypatch, set_up, system, population
):
    monkeypatch.setattr(plans, "is_set_up", lambda: set_up)
    assert plans.quick_plan(fspk.Plan(system)).population == population


def test_a_population_that_nobody_chose_gives_an_investigative_result(
    population, voices, monkeypatch
):
    monkeypatch.setattr(plans, "is_set_up", lambda: True)
    monkeypatch.setattr(plans, "PRACTICE", population)
    files = voices["questioned"], [voices["same"]]
    assert fspk.quick_look(*files).investigative
    assert not fspk.quick_look(*files, fspk.Plan(population=population)).investigative


def test_an_imported_case_compares_with_the_population_that_came_with_it(case, compared_case):
    fspk.export(case, "case.zip", population_audio=True)
    imported = fspk.import_case("case.zip", "imported")
    assert plans.population_source(imported, imported.plan).startswith(str(imported.folder))
    again = fspk.compare(imported)
    assert imported.primary_run == imported.runs[1]
    assert again.comparisons == compared_case[1].comparisons


def test_a_population_that_is_not_on_this_machine_is_named(case, empty_home):
    with pytest.raises(CaseError, match="men, is not on this machine"):
        fspk.compare(case)


def test_a_filter_and_labelled_conditions_choose_the_populations_recordings(case, listing):
    rows = ["path,speaker,session,sex,accent,condition"]
    for number, row in enumerate(listing.read_text("utf-8-sig").splitlines()[1:]):
        labels = "south" if number < 2 else "north", ("call", "interview")[number % 2]
        rows.append(f"{listing.parent}/{row},{','.join(labels)}")
    Path("labelled.csv").write_text("\n".join(rows))
    conditions = {"questioned_condition": "call", "known_condition": "interview"}
    plan = fspk.Plan(population="labelled.csv", where=("accent=north",), **conditions)
    result = fspk.compare(case, plan)
    basis = result.bases[result.comparisons[0].basis]
    assert (basis.questioned.cell.label, basis.known.cell.label) == ("call", "interview")
    assert (basis.validation.same_trials, basis.validation.different_trials) == (21, 21 * 20)
    assert not case.runs[-1][1].primary
