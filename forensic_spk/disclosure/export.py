"""Exporting a case for another expert."""

from pathlib import Path

from forensic_spk.casework.case import Case
from forensic_spk.casework.plans import population_source
from forensic_spk.disclosure.bundle import write_bundle
from forensic_spk.errors import CaseError
from forensic_spk.populations.store import BUILTIN, open_population
from forensic_spk.storage import files
from forensic_spk.storage.tables import to_csv


def export(case: Case, output: str | Path, *, population_audio: bool = False) -> None:
    """Write the bundle, and record that unless the case is read-only.

    The population's speakers are no parties, so their audio stays out.
    """
    output = Path(output)
    case.refresh()
    write_bundle(case, output, *(_population(case) if population_audio else ({}, b"")))
    if case.writable:
        details = {"name": output.name, "sha256": files.file_sha256(output)}
        with case.writing():
            case.record("export", details | {"population_audio": population_audio})


def _population(case: Case) -> tuple[dict[str, Path], bytes]:
    """The primary population's files by their hashes, and a CSV that lists them."""
    if not case.primary_run or case.plan.population == BUILTIN:
        raise CaseError("The case's primary result rests on no population audio.")
    population = open_population(
        population_source(case, case.plan), case.plan.each_file_is_a_session
    )
    if population.sha256 != case.primary_run[1].population_sha256:
        raise CaseError(f"The population {population.name} has changed since the comparison.")
    columns = sorted({name for member in population.members for name in member.file.listed.columns})
    rows: list[list[object]] = [
        ["path", "speaker", "session", "sex", "channel", "start_s", "end_s", *columns]
    ]
    found = {}
    for member in population.members:
        listed, selection = member.file.listed, member.file.listed.selection
        found[member.file.sha256] = member.file.unchanged()
        times = selection.ranges[0] if selection.ranges else ("", "")
        labels = [member.speaker, member.session, member.sex, selection.channel or ""]
        rows.append([member.file.sha256, *labels, *times, *map(listed.value, columns)])
    return found, to_csv(rows)
