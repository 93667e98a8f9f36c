"""What differs between two runs, and what changed since the report that a new one replaces."""

from collections.abc import Sequence
from dataclasses import dataclass

from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Issued
from forensic_spk.casework.summary import summarise
from forensic_spk.comparison.results import Result
from forensic_spk.remarks import Remark, remark
from forensic_spk.report.contents.answers import Answer, RunView
from forensic_spk.report.language import Language
from forensic_spk.report.wording import number
from forensic_spk.storage.chain import Entry

ACTIONS = {
    one.code: one
    for one in (
        remark("approve", "Approved"),
        remark("bench", "Note"),
        remark("case.import", "Case imported"),
        remark("case.new", "Case opened"),
        remark("case.plan", "Method chosen"),
        remark("case.set", "Examiner’s words set"),
        remark("compare", "Compared"),
        remark("custody", "Custody"),
        remark("exhibit.add", "Exhibit added"),
        remark("exhibit.mark", "Mark or date set"),
        remark("exhibit.measure", "Exhibit measured again"),
        remark("exhibit.select", "Speech selected"),
        remark("exhibit.withdraw", "Exhibit withdrawn"),
        remark("export", "Case exported"),
        remark("group.set", "Group formed"),
        remark("group.withdraw", "Group withdrawn"),
        remark("link", "Recordings linked"),
        remark("note", "Note"),
        remark("question.add", "Question asked"),
        remark("question.withdraw", "Question withdrawn"),
        remark("quick-look", "Quick look"),
        remark("report", "Report issued"),
        remark("review", "Listening page made"),
        remark("speaker.rename", "Speaker renamed"),
    )
}


@dataclass(frozen=True)
class Earlier:
    """The last final report or, if there is none, the last draft."""

    entry: Entry
    issued: Issued
    run: RunView
    changes: list[Entry]
    withdrawn: list[str]
    """The exhibits that were withdrawn since."""
    moved: list[tuple[Answer | None, Answer | None]]
    """The answers that read otherwise now, as they were and as they are."""


def earlier_report(case: Case, main: RunView, runs: Sequence[RunView]) -> Earlier | None:
    if not case.reports:
        return None
    entry, issued = max(case.reports, key=lambda pair: (pair[1].final, pair[1].number))
    run = runs[case.run_behind(issued) - 1]
    withdrawn = [e.id for e in case.exhibits.values() if e.withdrawn and e.state > issued.entries]
    changes = case.changes_after(issued.entries)
    return Earlier(entry, issued, run, changes, withdrawn, moved(run, main))


def conclusion_is_older(case: Case, main: RunView, runs: Sequence[RunView]) -> bool:
    """Whether the examiner concluded before the answers that the report gives were known."""
    if not case.particulars.conclusion:
        return False
    written = case.written["conclusion"].number
    return all(moved(one, main) for one in runs if one.entry.number < written)


def moved(then: RunView, now: RunView) -> list[tuple[Answer | None, Answer | None]]:
    old, new = ({one.key: one for one in view.answers} for view in (then, now))
    pairs = ((old.get(key), new.get(key)) for key in new | old)
    return [(before, after) for before, after in pairs if _reading(before) != _reading(after)]


def differences(first: Result, second: Result) -> list[Remark]:
    """Everything that went into two runs and is not the same."""
    old, new = ({r.id: r.state for r in one.recordings.values()} for one in (first, second))
    exhibits = [one for one in old | new if old.get(one) != new.get(one)]
    asked = [{(c.question, c.evidence_id) for c in one.comparisons} for one in (first, second)]
    conditions = [
        (p.questioned_condition, p.known_condition, p.questioned_as, p.known_as)
        for p in (first.plan, second.plan)
    ]
    people = [(one.population.sha256, one.plan.where) for one in (first, second)]
    found = (
        (first.system_record.sha256 != second.system_record.sha256, remark("run", "the system")),
        (people[0] != people[1], remark("run", "the population")),
        (conditions[0] != conditions[1], remark("run", "the stated conditions")),
        (exhibits, remark("run", "the exhibits ({exhibits})", exhibits=", ".join(exhibits))),
        (asked[0] != asked[1] and not exhibits, remark("run", "the questions or groups")),
        (first.revisions != second.revisions, remark("run", "the revision of the method")),
        (first.versions != second.versions, remark("run", "the software’s versions")),
    )
    return [words for differs, words in found if differs]


def trail_line(case: Case, entry: Entry, language: Language) -> str:
    action = language.worded(ACTIONS[entry.action]) if entry.action in ACTIONS else entry.action
    return f"{action}: {summarise(case, entry, language.translations.gettext)}"


def _reading(answer: Answer | None) -> tuple[object, ...]:
    if not answer:
        return ()
    one = answer.comparison
    # A hidden answer always counts as moved: to call it unchanged would give its figure away.
    return None if one.log10_lr is None else number(one.log10_lr), one.bound_hit, answer.hidden
