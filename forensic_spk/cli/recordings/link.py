"""fspk link"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.casework.link import Links

LISTED = 30


def link(
    system: o.System = "",
    population: o.Population = "",
    where: o.Where = None,
    questioned_condition: o.QuestionedCondition = "",
    each_file_is_a_session: o.EachFile = False,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help=".png or .svg. Default: link.png in the case.")
    ] = None,
    scheduler: o.Scheduler = None,
    case_dir: o.CaseDir = None,
    json: o.Json = False,
) -> None:
    """Ask which questioned recordings share a speaker: LRs for all pairs, and proposed groups.

    Example: fspk link --population librispeech
    """
    from forensic_spk.casework.link import link
    from forensic_spk.comparison.plan import Plan
    from forensic_spk.report.matrix import check_picture, write_matrix

    if picture:
        check_picture(picture)
    case = o.open_case(case_dir)
    choices = Plan(
        system, population, tuple(where or ()), each_file_is_a_session, questioned_condition
    )
    with terminal.working(scheduler):
        links = link(case, choices)
    write_matrix(links, picture := picture or case.folder / "link.png")
    if json:
        return terminal.emit(links)
    _show_pairs(links)
    for number, group in enumerate(links.group_ids, 1):
        names = ", ".join(f"{one} {links.recordings[one]}" for one in group)
        terminal.say(f"Proposed group {number}: {names}", "bold cyan")
    terminal.say(links.notice if links.groups else "No group is proposed.", "yellow")
    terminal.say(f"Wrote {picture}.")
    for group in links.group_ids[:1]:
        terminal.suggest(f"listen, then fspk evidence group NAME {' '.join(group)} --reason TEXT")
    return None


def _show_pairs(links: "Links") -> None:
    from forensic_spk.report.wording import load_wording, number

    wording = load_wording()
    if links.investigative:
        terminal.say(f"Investigative. {wording.phrases['investigative']}", "bold yellow")
    terminal.say(f"System {links.system}, population {links.population}")
    given = sorted(
        ((pair.log10_lr, pair) for pair in links.pairs if pair.log10_lr is not None),
        key=lambda both: -both[0],
    )
    rows = [
        (
            f"{pair.first_id} {pair.first}",
            f"{pair.second_id} {pair.second}",
            number(log10_lr) + " (capped)" * pair.bound_hit,
            wording.support(log10_lr),
            ", ".join(["unlike the population"] * (pair.fit == "unlike") + list(pair.remarks)),
        )
        for log10_lr, pair in given[:LISTED]
    ]
    terminal.table(("First", "Second", "LR", "Meaning", ""), rows)
    if len(given) > LISTED:
        terminal.say(f"These are the highest of {len(given)} LRs. --json lists them all.")
    withheld = Counter(pair.withheld for pair in links.pairs if pair.withheld)
    for reason, count in withheld.most_common(LISTED):
        terminal.say(f"No LR for {count} of the pairs. {reason}", "yellow")
    for code, sentence in links.remarks.items():
        terminal.say(f"{code}: {sentence}", "yellow")
    if unlike := sum(pair.fit == "unlike" for pair in links.pairs):
        terminal.say(
            f"{unlike} of the pairs are unlike the population's recordings, as calls from one line "
            "can be. Their LRs are cautious, and its error rates do not hold for them.",
            "yellow",
        )
    for note in links.notes:
        terminal.say(note, "yellow")
    terminal.say()
