"""fspk population ..."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.unusable import Skip, offering_to_skip

if TYPE_CHECKING:
    from forensic_spk.populations.population import Overview

Name = Annotated[str, Argument(metavar="NAME")]
Source = Annotated[str, Argument(metavar="SOURCE", help="A registered name, a CSV or a folder.")]


def add(
    name: Name,
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE", help="A CSV (path, speaker, session), or speaker/session/files."
        ),
    ],
    each_file_is_a_session: o.EachFile = False,
    skip_unusable: Skip = False,
    scheduler: o.Scheduler = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Register recordings as a population. In a case that has none, it becomes the case's.

    Example: fspk population add callers recordings.csv
    """
    from forensic_spk.casework.plans import choose
    from forensic_spk.comparison.plan import Plan
    from forensic_spk.populations.store import add_population

    case = o.case_at_hand(case_dir)
    with terminal.working(scheduler):
        population = offering_to_skip(
            lambda skip: add_population(
                name, source, each_file_is_a_session=each_file_is_a_session, skip_unusable=skip
            ),
            skip_unusable,
        )
    adopted = case is not None and not case.plan.population
    if case and adopted:
        choose(case, Plan(population=name))
    _show(population.overview(), json)
    if json:
        return
    terminal.say("Check its labels once, before a case rests on it.", stderr=True)
    terminal.suggest("fspk population check {}", name)
    if adopted:
        terminal.suggest("fspk compare (this is now the case's population)")
    else:
        terminal.suggest("fspk compare --population {}" if case else "fspk case new DIR", name)


def check(
    source: Source,
    system: o.System = "",
    each_file_is_a_session: o.EachFile = False,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Look for wrong labels and several voices, and give the largest LR that it could support.

    Example: fspk population check recordings.csv
    """
    from forensic_spk.research.population_check import check_population

    with terminal.working(scheduler):
        found = check_population(source, system, each_file_is_a_session=each_file_is_a_session)
    if json:
        return terminal.emit(found)
    from forensic_spk.report.wording import number

    rows = [
        (
            s.sex,
            s.speakers,
            s.with_two_sessions,
            number(s.largest_log10_lr) if s.largest_log10_lr else "none",
        )
        for s in found.support
    ]
    terminal.table(("Sex", "Speakers", "With two sessions", "Largest LR, at best"), rows)
    for note in found.notes:
        terminal.say(note)
    for finding in found.findings:
        terminal.say(f"- {finding.message}", "yellow")
    return terminal.say(
        f"Listen before you change a label: {found.system} can mishear."
        if any(finding.speakers for finding in found.findings)
        else f"{found.system} heard no wrong label."
    )


def prepare(
    source: Source,
    system: o.System = "",
    each_file_is_a_session: o.EachFile = False,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Work out a population's usual conditions ahead, so that cases need not wait for them.

    Example: fspk population prepare callers --system neural
    """
    from forensic_spk.audio.conditions import in_words
    from forensic_spk.research.preparation import prepare_population

    with terminal.working(scheduler):
        done = prepare_population(source, system, each_file_is_a_session=each_file_is_a_session)
    if json:
        return terminal.emit(done)
    terminal.say(f"Prepared {done.population} for {done.system}:")
    rows = [(f"up to {cell.speech_s:g} s", in_words(cell.condition)) for cell in done.cells]
    return terminal.table(("Speech", "Condition"), rows)


def draft(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Recordings such as s01_march.wav.")],
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Default: recordings.csv in the folder.")
    ] = None,
    pattern: Annotated[
        str,
        Option(
            metavar="P", help="Default: {speaker}_{session}. Any {column} may stand in it, or *."
        ),
    ] = "",
    json: o.Json = False,
) -> None:
    """Write the CSV for a flat folder, from the names of its files.

    Example: fspk population draft recordings/ --pattern '{speaker}-{sex}-{session}'
    """
    from forensic_spk.populations.draft import draft_list

    written = draft_list(folder, output or folder / "recordings.csv", pattern)
    if json:
        return terminal.emit(written)
    terminal.say(
        f"Wrote {written.path}: {written.recordings} recordings of {written.speakers} speakers, "
        f"{written.with_two_sessions} of them with two sessions. Its first row:"
    )
    terminal.table(("", ""), written.first.items())
    return terminal.suggest("fspk population add NAME {}", written.path)


def fetch(
    name: Annotated[
        str, Argument(metavar="NAME", help="librispeech, or librispeech-extra to train on.")
    ] = "librispeech",
    json: o.Json = False,
) -> None:
    """Download about 650 MB of read English speech from openslr.org, and register it.

    Example: fspk population fetch librispeech
    """
    from forensic_spk.populations.fetch import fetch_population

    with terminal.working():
        _show(fetch_population(name).overview(), json)
    if not json:
        terminal.suggest("fspk compare --population {}", name)


def list_populations(json: o.Json = False) -> None:
    """List the registered populations.

    Example: fspk population list
    """
    from forensic_spk.populations.overview import registered_overviews

    rows = registered_overviews()
    if json:
        return terminal.emit({"populations": rows})
    return terminal.table(
        ("Name", "Speakers", "Recordings", "Source"),
        [(r.name, r.speakers, r.recordings, r.source) for r in rows],
    )


def show(name: Name, json: o.Json = False) -> None:
    """Describe a population.

    Example: fspk population show builtin
    """
    from forensic_spk.populations.overview import overview_of

    with terminal.working():
        _show(overview_of(name), json)


def remove(name: Name) -> None:
    """Forget a population. Its audio and the cases that used it stay whole.

    Example: fspk population remove callers
    """
    from forensic_spk.populations.store import remove_population

    remove_population(name)
    terminal.say(f"Removed {name}.")


def _show(overview: "Overview", json: bool) -> None:
    from forensic_spk.populations.population import LEAST_SPEAKERS

    if json:
        return terminal.emit(overview)
    rows: list[tuple[str, object]] = [
        ("Population", overview.name),
        ("Source", overview.source),
        ("Speakers", overview.speakers),
        ("Recordings", f"{overview.recordings}, in {overview.sessions} sessions"),
    ]
    for sex, count in overview.with_two_sessions.items():
        few = f" (an LR needs {LEAST_SPEAKERS})" * (count < LEAST_SPEAKERS)
        rows.append((f"{sex}, two sessions", f"{count}{few}"))
    rows += [(column, ", ".join(values)) for column, values in overview.columns.items()]
    rows += [("Note", note) for note in overview.notes]
    return terminal.table(("", ""), [*rows, *(("Left out", one) for one in overview.unusable)])


COMMANDS: dict[str, Callable[..., None]] = {
    "add": add,
    "check": check,
    "prepare": prepare,
    "draft": draft,
    "list": list_populations,
    "show": show,
    "fetch": fetch,
    "remove": remove,
}
