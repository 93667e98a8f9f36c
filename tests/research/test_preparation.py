"""Preparing a population ahead of a case."""

import forensic_spk as fspk
from forensic_spk.audio.conditions import UNTOUCHED


def test_a_prepared_population_is_not_read_again_for_a_case(
    run, voices, empty_home, listing, monkeypatch
):
    monkeypatch.setattr("forensic_spk.populations.matching.USUAL", [UNTOUCHED])
    assert run("population", "prepare", listing, "--system", "classic", "--json").json["cells"]
    monkeypatch.delattr("forensic_spk.populations.source_files.File._excerpt")
    plan = fspk.Plan("classic", str(listing))
    (found,) = fspk.quick_look(voices["questioned"], [voices["same"]], plan, sex="M").comparisons
    assert found.log10_lr > 0
