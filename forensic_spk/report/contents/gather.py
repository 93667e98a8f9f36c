"""The variables of a case report's templates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from forensic_spk.casework.case import Case
from forensic_spk.casework.records import STATEMENTS
from forensic_spk.disclosure.verify import SEAL
from forensic_spk.errors import CaseError
from forensic_spk.remarks import Remark
from forensic_spk.report.contents import answers, history
from forensic_spk.report.contents.answers import RunView
from forensic_spk.report.contents.exhibits import exhibit_views
from forensic_spk.report.contents.phonetics import phonetics_figure
from forensic_spk.report.contents.validations import validation_views
from forensic_spk.report.wording import Wording


@dataclass(frozen=True)
class Standing:
    """Where a case stands. It is quick to find, and decides whether a report can be final."""

    main: RunView
    runs: list[RunView]
    left_out: tuple[str, ...]
    unset: list[str]
    """The commands for the particulars that a final report needs."""
    obstacles: list[Remark]
    unstated: list[str]
    """The commands for what the rules of court ask of an expert besides."""
    earlier: history.Earlier | None
    conclusion_is_older: bool

    @property
    def missing(self) -> tuple[str, ...]:
        return *self.unset, *(f"fspk compare ({one.message})" for one in self.obstacles)


def standing(case: Case, leave_out: Sequence[str] | None) -> Standing:
    if leave_out is None:
        leave_out = case.reports[-1][1].left_out if case.reports else ()
    named = {one.name: one for one in case.exhibits.values() if one.withdrawn}
    chosen = [named.get(name) or case.exhibit(name) for name in leave_out if name]
    if in_use := [one.id for one in chosen if not one.withdrawn]:
        raise CaseError(f"Only a withdrawn exhibit can be left out, and {in_use[0]} is in use.")
    left_out = tuple(dict.fromkeys(one.id for one in chosen))
    main, runs = answers.run_views(case, left_out)
    return Standing(
        main,
        runs,
        left_out,
        [_command(name) for name in case.missing()],
        case.obstacles(main.entry, main.run),
        [_command(name) for name in STATEMENTS if not getattr(case.particulars, name)],
        history.earlier_report(case, main, runs),
        history.conclusion_is_older(case, main, runs),
    )


def variables(case: Case, state: Standing, wording: Wording, phonetics: bool) -> dict[str, object]:
    main, language, entries = state.main, wording.language, case.chain.entries
    exhibits = exhibit_views(case, main.result, state.left_out)
    in_use = {one.sha256 for one in case.exhibits.values() if one.id not in state.left_out}
    hidden = {case.exhibits[one].sha256 for one in state.left_out} - in_use
    return {
        "case": case.particulars,
        "synthetic": case.synthetic,
        "state": state,
        "missing": state.missing,
        "main": main,
        "result": main.result,
        "others": [
            (one, history.differences(one.result, main.result), bool(history.moved(one, main)))
            for one in state.runs
            if one is not main
        ],
        "quick_looks": [
            (entry, look, not hidden.isdisjoint(look.sha256)) for entry, look in case.quick_looks
        ],
        "links": [entry for entry in entries if entry.action == "link"],
        "unanswered": answers.unanswered(case, main),
        "questions": list(case.questions.values()),
        "groups": case.groups,
        "marks": {one.id: one.mark for one in case.exhibits.values()},
        "tally": answers.tally(main.answers, wording),
        "ticks": [math.log10(band.up_to) for band in wording.scale[:-1]],
        "exhibits": exhibits,
        "screened": any(
            v.compared and v.left_out.keys() & {"overlap", "not-speech"} for v in exhibits
        ),
        "phonetics": phonetics_figure(case, exhibits, language) if phonetics else "",
        "notes": [pair for pair in case.notes if not pair[1].exhibit],
        "written": case.written,
        "approval": case.approval,
        "approvals": case.approvals,
        "validations": validation_views(case, main, language),
        "trail": [
            (e, history.trail_line(case, e, language), case.chain.hash_of(e.number))
            for e in entries
        ],
        "head": case.chain.head,
        "seal": SEAL.format(entries=len(entries), head=case.chain.head),
    }


def _command(particular: str) -> str:
    return f"fspk case set --{particular.replace('_', '-')} TEXT"
