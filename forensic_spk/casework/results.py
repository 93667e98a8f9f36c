"""The results that a case has stored, and whether they still speak for it."""

from dataclasses import replace

import msgspec

from forensic_spk.casework.case import Case
from forensic_spk.casework.questions import members
from forensic_spk.casework.records import Exhibit, Run
from forensic_spk.comparison.results import FORMAT, Comparison, Examined, Result
from forensic_spk.errors import CaseError
from forensic_spk.remarks import Remark, remark
from forensic_spk.storage.files import Versioned

FORMAT_1_BUILTIN_LIMIT = 2.0


def read_result(case: Case, run: Run) -> Result:
    """As it was stored, in today's fields."""
    content = case.checked(run.result).read_bytes()
    try:
        if msgspec.json.decode(content, type=Versioned).format > FORMAT:
            raise CaseError(f"{run.result} was written by a later fspk. Upgrade to read it.")
        result = msgspec.json.decode(content, type=Result)
    except msgspec.DecodeError as error:
        raise CaseError(f"{run.result} cannot be read: {error}.") from error
    return _from_format_1(result) if result.format == 1 else result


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


def _from_format_1(result: Result) -> Result:
    """Format 1 kept its reasons and notes as sentences only, and named no limit."""

    def said(*sentences: str | None) -> tuple[Remark, ...]:
        return tuple(Remark("stored", one) for one in sentences if one)

    def comparison(old: Comparison) -> Comparison:
        builtin = result.investigative and abs(old.log10_lr or 0) == FORMAT_1_BUILTIN_LIMIT
        pairings = (
            replace(p, evidence_id=old.evidence_id, reason=next(iter(said(p.left_out)), None))
            for p in old.references
        )
        return replace(
            old,
            held_by="" if not old.bound_hit else "builtin" if builtin else "validation",
            reasons=said(old.withheld),
            references=tuple(pairings),
        )

    excluded = (
        remark("excluded", "{speaker} was left out, because {why}.", speaker=speaker, why=why)
        for speaker, why in result.population.excluded.items()
    )
    return replace(
        result,
        comparisons=tuple(map(comparison, result.comparisons)),
        population=replace(result.population, remarks=tuple(excluded)),
        remarks=said(*result.notes),
    )


def _change(then: Examined, now: Exhibit) -> Remark:
    if now.withdrawn:
        return remark("exhibit-withdrawn", "{exhibit} was withdrawn", exhibit=now.id)
    if now.speaker != then.speaker:
        return remark("speaker-renamed", "the speaker of {exhibit} was renamed", exhibit=now.id)
    if now.selection == then.selection and now.description.revision != then.description.revision:
        return remark("exhibit-measured", "{exhibit} was measured again", exhibit=now.id)
    return remark("exhibit-selected", "{exhibit} was selected anew", exhibit=now.id)
