"""fspk question ..., fspk evidence group and ungroup"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.casework.case import Case
    from forensic_spk.casework.records import Group


def show_groups(groups: Sequence["Group"]) -> None:
    for one in groups:
        state = " (withdrawn)" if one.withdrawn else ""
        terminal.say(f"{one.id}{state}: {one.name} is {', '.join(one.exhibits)}. {one.reason}")


def show_questions(case: "Case") -> None:
    from forensic_spk.casework.questions import evidence, tasks

    answerable = {task.question for task in tasks(case)} if case.open_questions else set()
    for one in case.questions.values():
        state = "" if one.id in answerable else " (its recordings are withdrawn)"
        state = " (withdrawn)" if one.withdrawn else state
        name = evidence(case, one.evidence).name
        terminal.say(f"{one.id}{state}: {one.evidence}, {name}, against {one.speaker}", "bold")
        terminal.say(f"  Same speaker: {one.same_speaker}")
        terminal.say(f"  Different speaker: {one.different_speaker}")


def group(
    name: Annotated[str, Argument(metavar="NAME", help="A name in use gets these members.")],
    exhibits: Annotated[list[str], Argument(metavar="EXHIBIT", help="Ids, or file names.")],
    reason: o.Reason,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Weigh recordings that you take to be of one speaker together, for one LR.

    Example: fspk evidence group "The caller" E1 E2 --reason "He names himself in both."
    """
    from forensic_spk.casework.questions import add_group

    made = add_group(o.open_case(case_dir), name, exhibits, reason)
    if json:
        return terminal.emit(made)
    show_groups([made])
    return terminal.suggest(f"fspk question add {made.id} SPEAKER, or fspk compare")


def ungroup(
    name: Annotated[str, Argument(metavar="GROUP", help="Its id or name.")],
    reason: o.Reason,
    case_dir: o.CaseDir = None,
) -> None:
    """Weigh a group's recordings one by one again.

    Example: fspk evidence ungroup G1 --reason "E2 is of his brother."
    """
    from forensic_spk.casework.questions import withdraw_group

    show_groups([withdraw_group(o.open_case(case_dir), name, reason)])
    terminal.suggest("fspk compare")


def add(
    evidence: Annotated[str, Argument(metavar="EVIDENCE", help="An exhibit or a group.")],
    speaker: Annotated[str, Argument(metavar="SPEAKER", help="A known speaker.")],
    same_speaker: Annotated[str, Option(metavar="TEXT", help="The same-speaker proposition.")],
    different_speaker: Annotated[
        str, Option(metavar="TEXT", help="The different-speaker proposition.")
    ],
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Ask a question. Once a case has any, compare and the report answer only those.

    Example: fspk question add E1 Suspect --same-speaker "It is he." --different-speaker "Not he."
    """
    from forensic_spk.casework.questions import add_question

    case = o.open_case(case_dir)
    asked = add_question(
        case, evidence, speaker, same_speaker=same_speaker, different_speaker=different_speaker
    )
    if json:
        return terminal.emit(asked)
    show_questions(case)
    return terminal.suggest("fspk compare")


def list_questions(case_dir: o.CaseDir = None, json: o.Json = False) -> None:
    """List them.

    Example: fspk question list
    """
    case = o.open_case(case_dir)
    if json:
        terminal.emit({"questions": list(case.questions.values())})
    elif case.questions:
        show_questions(case)
    else:
        terminal.say("None, so compare weighs every evidence against every speaker.")


def withdraw(
    name: Annotated[str, Argument(metavar="QUESTION", help="Its id.")],
    reason: o.Reason,
    case_dir: o.CaseDir = None,
) -> None:
    """Retire a question. Nothing is deleted.

    Example: fspk question withdraw Q1 --reason "No longer asked."
    """
    from forensic_spk.casework.questions import withdraw_question

    case = o.open_case(case_dir)
    withdraw_question(case, name, reason)
    show_questions(case)
    terminal.suggest("fspk compare")


COMMANDS: dict[str, Callable[..., None]] = {
    "add": add,
    "list": list_questions,
    "withdraw": withdraw,
}
