"""fspk case ..."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.casework.compare import Unset
from forensic_spk.cli.casework.overview import list_cases, log, show

Words = str | None
Text = Annotated[str, Argument(metavar="TEXT")]
About = Annotated[str, Option(metavar="ID", help="The exhibit that it is about.")]


def _words(meaning: str) -> object:
    return Option(metavar="TEXT", help=meaning, rich_help_panel="The examiner's words")


def _duty(meaning: str) -> object:
    return Option(metavar="TEXT", help=meaning, rich_help_panel="What court rules ask of an expert")


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    title: Annotated[str, Option(metavar="TEXT", help="Default: the folder's name.")] = "",
    examiner: Annotated[str, Option(metavar="NAME", help="Who signs the report.")] = "",
    json: o.Json = False,
) -> None:
    """Start a case.

    Example: fspk case new cases/2027-014 --title "Threatening calls"
    """
    from forensic_spk.casework.case import Case

    case = Case.create(folder, title, examiner)
    if json:
        return terminal.emit({"case": str(case.folder)})
    terminal.say(f"Started the case in {case.folder}.")
    return terminal.suggest("cd {}, then fspk evidence add FILE", folder)


def set_fields(
    context: Context,
    title: Annotated[Words, _words("The case's name on every page.")] = None,
    examiner: Annotated[Words, _words("Who signs the report.")] = None,
    qualifications: Annotated[Words, _words("What makes the examiner an expert.")] = None,
    laboratory: Annotated[Words, _words("Optional.")] = None,
    reviewer: Annotated[Words, _words("Who checked the work. Optional.")] = None,
    instructions: Annotated[Words, _words("What the examiner was asked to do.")] = None,
    assumptions: Annotated[Words, _words("What was taken as given. Optional.")] = None,
    same_speaker: Annotated[Words, _words("The same-speaker proposition.")] = None,
    different_speaker: Annotated[Words, _words("The different-speaker proposition.")] = None,
    population_reason: Annotated[
        Words, _words("Why the population stands for that other speaker.")
    ] = None,
    declaration: Annotated[Words, _words("The words above the signature.")] = None,
    addressee: Annotated[Words, _words("Whom the report is for. Optional.")] = None,
    reference: Annotated[Words, _words("Their number for the matter. Optional.")] = None,
    conclusion: Annotated[Words, _words("Your opinion. It leads page 1. Optional.")] = None,
    observations: Annotated[Words, _words("Auditory and phonetic. Optional.")] = None,
    reliance: Annotated[Words, _duty("Whose work or opinion you relied on.")] = None,
    range_of_opinion: Annotated[
        Words, _duty("Where experts differ, and why you hold yours.")
    ] = None,
    literature: Annotated[Words, _duty("The literature that you relied on.")] = None,
    publications: Annotated[Words, _duty("Yours, of the last ten years.")] = None,
    testimony: Annotated[Words, _duty("Your cases as a witness, of the last four years.")] = None,
    source: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="A text file with a '# field' line above each text."),
    ] = None,
    system: o.System = "",
    population: o.Population = "",
    unset: Unset = None,
    reason: o.Reason = "",
    case_dir: o.CaseDir = None,
) -> None:
    """Record the examiner's words, or the primary system and population.

    Example: fspk case set --same-speaker "The caller is the suspect."
    """
    from forensic_spk.casework.records import PARTICULARS
    from forensic_spk.casework.statement import read_statement
    from forensic_spk.comparison.plan import Plan

    case = o.open_case(case_dir)
    words = read_statement(source) if source else {}
    words |= {
        name: context.params[name] for name in PARTICULARS if context.params[name] is not None
    }
    if not (words or system or population or unset):
        raise BadParameter("Give something to set. See: fspk case set --help")
    if system or population or unset:
        from forensic_spk.casework.plans import choose

        choose(case, Plan(system=system, population=population), reason, unset or ())
    if words and (emptied := case.set(**words)):
        names = ", ".join(emptied).replace("_", " ")
        terminal.say(f"A new examiner starts without the last one's: {names}.", "yellow")
    terminal.say("Recorded.")
    if missing := case.missing():
        options = (f"--{name.replace('_', '-')} TEXT" for name in missing)
        terminal.suggest(f"fspk case set {' '.join(options)}")
    else:
        terminal.suggest("fspk report --final" if case.primary_run else "fspk compare")


def note(
    text: Text,
    exhibit: About = "",
    bench: Annotated[
        bool, Option("--bench", help="Keep it out of the report. A bundle still holds it.")
    ] = False,
    case_dir: o.CaseDir = None,
) -> None:
    """Put a note on the audit trail.

    Example: fspk case note "Listened to E1." --bench
    """
    o.open_case(case_dir).note(text, exhibit, bench=bench)
    terminal.say("Recorded.")


def custody(text: Text, exhibit: About = "", case_dir: o.CaseDir = None) -> None:
    """Record a custody event.

    Example: fspk case custody "Received sealed, bag 41." --exhibit E1
    """
    o.open_case(case_dir).note(text, exhibit, custody=True)
    terminal.say("Recorded.")


def approve(
    by: Annotated[
        str,
        Option(
            metavar="NAME", help="Default: FSPK_USER, else the case's reviewer, else the login."
        ),
    ] = "",
    note: Annotated[str, Option(metavar="TEXT", help="What was checked.")] = "",
    case_dir: o.CaseDir = None,
) -> None:
    """Record a second examiner's check of the case as it stands. Any later change ends it.

    Example: fspk case approve --by "Second examiner"
    """
    approval = o.open_case(case_dir).approve(by, note)
    terminal.say(f"Approved by {approval.by}, at head {approval.head[:16]}.")
    terminal.suggest("fspk report --final")


def export(
    output: Annotated[Path, Option(metavar="FILE.zip", help="The bundle to write.")],
    population_audio: Annotated[
        bool,
        Option(
            "--population-audio", help="Include the population's recordings. They are not parties."
        ),
    ] = False,
    case_dir: o.CaseDir = None,
) -> None:
    """Write one archive from which another expert can verify and re-run the case.

    Example: fspk case export --output 2027-014.zip
    """
    from forensic_spk.disclosure.export import export

    case = o.open_case(case_dir)
    with terminal.working():
        export(case, output, population_audio=population_audio)
    terminal.say(f"Wrote {output}.")
    if not case.writable:
        terminal.say("The case is read-only, so its audit trail does not record this export.")
    terminal.suggest("fspk verify {} --rerun", output)


def import_case(
    bundle: Annotated[Path, Argument(metavar="BUNDLE", help="An exported case.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    json: o.Json = False,
) -> None:
    """Verify a bundle, and turn it into a working case.

    Example: fspk case import 2027-014.zip cases/2027-014
    """
    from forensic_spk.casework.case import LISTING
    from forensic_spk.disclosure.importing import import_case

    with terminal.working():
        case = import_case(bundle, folder)
    if json:
        return terminal.emit({"case": str(case.folder), "head": case.chain.head})
    terminal.say(f"Verified, and imported to {case.folder}.")
    if (listing := case.folder / LISTING).exists():
        terminal.say(f"It has its population's recordings, listed in {listing}.")
    return terminal.suggest("cd {}, then fspk verify --rerun", folder)


COMMANDS: dict[str, Callable[..., None]] = {
    "new": new,
    "show": show,
    "list": list_cases,
    "set": set_fields,
    "log": log,
    "note": note,
    "custody": custody,
    "approve": approve,
    "export": export,
    "import": import_case,
}
