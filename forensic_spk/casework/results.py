"""The results that a case has stored, and whether they still speak for it."""

import msgspec

from forensic_spk.casework.case import Case
from forensic_spk.casework.questions import members, tasks
from forensic_spk.casework.records import Exhibit, Run
from forensic_spk.comparison.results import FORMAT, Comparison, Examined, Result
from forensic_spk.errors import CaseError
from forensic_spk.remarks import Remark, remark

NAMED = 8


def read_result(case: Case, run: Run) -> Result:
    try:
        result = msgspec.json.decode(case.checked(run.result).read_bytes(), type=Result)
    except msgspec.DecodeError as error:
        raise CaseError(f"{run.result} cannot be read by this release of fspk: {error}.") from error
    if result.format > FORMAT:
        raise CaseError(f"{run.result} was written by a later fspk. Upgrade to read it.")
    return result


def obstacles(case: Case, result: Result) -> list[Remark]:
    """Why a final report cannot rest on this result. A new comparison removes them all.

    The result is held against the case as it stands, so it does not matter when a change was made.
    """
    wanted = tasks(case)
    used = {one.id for task in wanted for one in (*task.exhibits, *task.references)}
    states = {one.id: one.state for one in result.recordings.values()}
    changed = [
        one.id
        for one in case.exhibits.values()
        if (one.id in used or one.id in states) and states.get(one.id) != one.state
    ]
    asked = {
        (t.question, t.evidence.id, t.evidence.name, frozenset(e.id for e in t.exhibits), t.speaker)
        for t in wanted
    }
    answered = {
        (c.question, c.evidence_id, c.evidence_name, frozenset(c.exhibit_ids), c.speaker)
        for c in result.comparisons
    }
    found = []
    if changed:
        names = ", ".join(changed[:NAMED]) + "…" * (len(changed) > NAMED)
        found.append(
            remark("exhibits-changed", "{exhibits} changed after the comparison.", exhibits=names)
        )
    elif asked != answered:
        found.append(
            remark("questions-changed", "The questions or groups changed after the comparison.")
        )
    if not result.has_fit_test:
        found.append(
            remark(
                "no-fit-test",
                "The comparison was made by fspk {release}, which did not test whether the "
                "recordings are like the population's. Its LRs may be far too high.",
                release=result.versions.get("fspk", ""),
            )
        )
    return found


def supersession(case: Case, result: Result, comparison: Comparison) -> Remark | None:
    """Why a comparison no longer speaks for the case, if it does not."""
    used = [*comparison.exhibit_ids, *(one.reference_id for one in comparison.references)]
    for one in used:
        if case.exhibits[one].state != result.recordings[one].state:
            return _change(result.recordings[one], case.exhibits[one])
    for exhibit in case.active("reference"):
        if exhibit.speaker == comparison.speaker and exhibit.id not in used:
            return remark("exhibit-added", "{exhibit} was added", exhibit=exhibit.id)
    group = case.groups.get(comparison.evidence_id)
    if group and {one.id for one in members(case, group)} != set(comparison.exhibit_ids):
        return remark("group-changed", "the group {group} was changed", group=group.name)
    if comparison.question and case.questions[comparison.question].withdrawn:
        return remark(
            "question-withdrawn", "{question} was withdrawn", question=comparison.question
        )
    return None


def superseded(case: Case, result: Result, comparison: Comparison) -> str:
    return why.message if (why := supersession(case, result, comparison)) else ""


def _change(then: Examined, now: Exhibit) -> Remark:
    if now.withdrawn:
        return remark("exhibit-withdrawn", "{exhibit} was withdrawn", exhibit=now.id)
    if now.speaker != then.speaker:
        return remark("speaker-renamed", "the speaker of {exhibit} was renamed", exhibit=now.id)
    if now.selection == then.selection and now.description.revision != then.description.revision:
        return remark("exhibit-measured", "{exhibit} was measured again", exhibit=now.id)
    return remark("exhibit-selected", "{exhibit} was selected anew", exhibit=now.id)
