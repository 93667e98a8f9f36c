"""Each audit entry in a line of words."""

from collections.abc import Callable

import msgspec

from forensic_spk.audio.facts import Selection, clock
from forensic_spk.casework.case import Case
from forensic_spk.casework.records import (
    Approval,
    ExhibitChange,
    Group,
    Issued,
    Note,
    PlanChange,
    Question,
    QuickLook,
    Renaming,
    Run,
)
from forensic_spk.comparison.plan import Plan
from forensic_spk.remarks import Remark, remark
from forensic_spk.storage.chain import Entry

LISTED_RANGES = 6
Translate = Callable[[str], str]
Part = Remark | str | None
"""A phrase of ours, which is translated, or the examiner's text, which is not."""


def summarise(case: Case, entry: Entry, translate: Translate = str, *, bench: bool = False) -> str:
    """The text of a bench note is given only with `bench`."""
    parts, reason = _parts(case, entry, translate, bench)
    words = _joined(parts, "; ", translate)
    if not reason:
        return words
    return remark("trail", "{what}. Reason: {reason}", what=words, reason=reason).worded(translate)


def selection_in_words(selection: Selection, translate: Translate = str) -> str:
    parts: list[Part] = []
    if selection.track:
        parts.append(remark("trail", "track {number}", number=selection.track))
    if selection.channel:
        parts.append(remark("trail", "channel {number}", number=selection.channel))
    parts += [f"{clock(start)}–{clock(end)}" for start, end in selection.ranges[:LISTED_RANGES]]
    if (more := len(selection.ranges) - LISTED_RANGES) > 0:
        parts.append(remark("trail", "and {count} more ranges", count=more))
    if selection.one_voice:
        parts.append(remark("trail", "one voice, as the examiner states"))
    return _joined(parts, ", ", translate)


def plan_in_words(plan: Plan, translate: Translate = str) -> str:
    # A folder's path says more of the examiner's machine than of the population.
    population = plan.population.replace("\\", "/").rpartition("/")[2]
    questioned = ", ".join(filter(None, [plan.questioned_condition, *plan.questioned_as]))
    known = ", ".join(filter(None, [plan.known_condition, *plan.known_as]))
    parts = [
        remark("trail", "system {value}", value=plan.system),
        remark("trail", "population {value}", value=population),
        remark("trail", "where {value}", value=", ".join(plan.where)),
        remark("trail", "questioned condition {value}", value=questioned),
        remark("trail", "known condition {value}", value=known),
    ]
    return _joined([one for one in parts if one.arguments["value"]], "; ", translate)


def _joined(parts: list[Part], separator: str, translate: Translate) -> str:
    return separator.join(p.worded(translate) if isinstance(p, Remark) else p for p in parts if p)


def _parts(case: Case, entry: Entry, translate: Translate, bench: bool) -> tuple[list[Part], str]:
    """What was done, and the examiner's reason."""
    match entry.action:
        case "case.new":
            return [str(case.details(entry, dict)["title"])], ""
        case "case.set":
            return [", ".join(case.details(entry, dict)).replace("_", " ")], ""
        case "case.plan" | "compare":
            change = case.details(entry, Run) if entry.files else case.details(entry, PlanChange)
            return [plan_in_words(change.plan, translate)], change.reason
        case action if action.startswith("exhibit."):
            event = case.details(entry, ExhibitChange)
            one, chosen = event.exhibit, selection_in_words(event.exhibit.selection, translate)
            return [
                f"{one.id} {one.name}",
                one.speaker,
                one.mark,
                one.recorded,
                chosen,
            ], event.reason
        case "speaker.rename":
            names = case.details(entry, Renaming)
            return [
                remark("trail", "{old} is now {new}", old=names.old, new=names.new)
            ], names.reason
        case "group.set" | "group.withdraw":
            group = case.details(entry, Group)
            words = f"{group.id} {group.name}: {', '.join(group.exhibits)}"
            return [words], group.withdrawn or group.reason
        case "question.add" | "question.withdraw":
            asked = case.details(entry, Question)
            return [f"{asked.id}: {asked.evidence}, {asked.speaker}"], asked.withdrawn
        case "bench" if not bench:
            return [remark("trail", "a bench note, kept on the audit trail")], ""
        case "note" | "custody" | "bench":
            note = case.details(entry, Note)
            return [f"{note.exhibit}: {note.text}" if note.exhibit else note.text], ""
        case "approve":
            approval = case.details(entry, Approval)
            return [approval.by, approval.note], ""
        case "quick-look":
            look = case.details(entry, QuickLook)
            names_ = ", ".join([look.questioned, *look.known])
            return [names_, plan_in_words(look.plan, translate)], ""
        case "link":
            linked = case.details(entry, dict)
            plan = plan_in_words(msgspec.convert(linked["plan"], Plan), translate)
            groups = (", ".join(one) for one in linked["groups"])
            return [
                plan,
                remark("trail", "{count} recordings", count=len(linked["recordings"])),
                *(remark("trail", "proposed group {ids}", ids=one) for one in groups),
            ], ""
        case "report":
            return _report(case.details(entry, Issued)), ""
        case "export" | "case.import":
            bundle = case.details(entry, dict)
            parts: list[Part] = [f"{bundle['name']}, SHA-256 {bundle['sha256'][:12]}"]
            if bundle.get("population_audio"):
                parts.append(remark("trail", "with the population's audio"))
            return parts, ""
        case _:
            return [f"{name} {value}" for name, value in case.details(entry, dict).items()], ""


def _report(issued: Issued) -> list[Part]:
    final = remark("trail", "number {number}, final", number=issued.number)
    draft = remark("trail", "number {number}, draft", number=issued.number)
    replaces = remark("trail", "replaces number {number}", number=issued.replaces)
    return [final if issued.final else draft, replaces if issued.replaces else None]
