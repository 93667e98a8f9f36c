"""What a case asks: groups of evidence, questions, and the comparisons that answer them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from forensic_spk.casework.case import Case, name_key, required
from forensic_spk.casework.records import Exhibit, Group, Question
from forensic_spk.comparison.plan import Task
from forensic_spk.errors import CaseError


def tasks(case: Case) -> list[Task]:
    """One for each question that can be answered, or without questions for every pair.

    A group then stands in for its members.
    """
    speakers: dict[str, tuple[str, ...]] = {}
    for one in case.active("reference"):
        speakers[one.speaker] = (*speakers.get(one.speaker, ()), one.id)
    if case.open_questions:
        asked = [(evidence(case, q.evidence), q.speaker, q.id) for q in case.open_questions]
    else:
        grouped = {member: group for group in _groups(case) for member in group.exhibits}
        sides = {(side := grouped.get(e.id, e)).id: side for e in case.active("evidence")}
        asked = [(side, speaker, "") for side in sides.values() for speaker in speakers]
    return [
        Task(side.id, side.name, ids, speaker, speakers[speaker], question)
        for side, speaker, question in asked
        if (ids := tuple(one.id for one in members(case, side))) and speaker in speakers
    ]


def evidence(case: Case, name: str) -> Exhibit | Group:
    """The group or the questioned recording with this id or name."""
    return _group(case, name) or case.exhibit(name, "evidence")


def members(case: Case, side: Exhibit | Group) -> tuple[Exhibit, ...]:
    """The recordings that are weighed for it: none that is withdrawn."""
    ids = () if side.withdrawn else side.exhibits if isinstance(side, Group) else (side.id,)
    return tuple(case.exhibits[one] for one in ids if not case.exhibits[one].withdrawn)


def add_group(case: Case, name: str, exhibits: Sequence[str], reason: str) -> Group:
    """Weigh these questioned recordings together. A name in use gives its group new members."""
    name = " ".join(name.split())
    with case.writing():
        old = next((g for g in _groups(case) if name_key(g.name) == name_key(name)), None)
        taken = {name_key(one.name) for one in case.active("evidence")}
        if not name or name_key(name) in taken or re.fullmatch(r"(?i)[EGR]\d+", name):
            raise CaseError(
                f"{name!r} cannot name a group, as it could be taken for an exhibit. "
                'Give the name first: fspk evidence group "The caller" E1 E2'
            )
        chosen = {(one := case.exhibit(each, "evidence")).id: one for each in exhibits}
        _check_members(list(chosen.values()), [g for g in _groups(case) if g is not old])
        number = old.id if old else f"G{len(case.groups) + 1}"
        group = Group(number, name, tuple(chosen), required(reason))
        case.record("group.set", group)
    return group


def withdraw_group(case: Case, name: str, reason: str) -> Group:
    """Weigh its members one by one again."""
    with case.writing():
        if not (group := _group(case, name)) or group.withdrawn:
            raise CaseError(f"No group {name} is in use in this case. See: fspk case show")
        group = replace(group, withdrawn=required(reason))
        case.record("group.withdraw", group)
    return group


def add_question(
    case: Case, about: str, speaker: str, *, same_speaker: str, different_speaker: str
) -> Question:
    """Ask whether an exhibit or a group is of a known speaker, under these two propositions."""
    if not (same_speaker.strip() and different_speaker.strip()):
        raise CaseError("A question needs both --same-speaker and --different-speaker.")
    with case.writing():
        side, speaker = evidence(case, about), case.speaker(speaker)
        if not members(case, side):
            raise CaseError(f"{side.id} has been withdrawn.")
        for one in case.open_questions:
            if (one.evidence, one.speaker) == (side.id, speaker):
                raise CaseError(f"{one.id} already asks that. To reword it, withdraw it first.")
        number = f"Q{len(case.questions) + 1}"
        question = Question(
            number, side.id, speaker, same_speaker.strip(), different_speaker.strip()
        )
        case.record("question.add", question)
    return question


def withdraw_question(case: Case, name: str, reason: str) -> Question:
    """Retire a question. It stays on the trail, as does any answer that it had."""
    with case.writing():
        if not (question := case.questions.get(name.upper())) or question.withdrawn:
            raise CaseError(f"No question {name} is open in this case. See: fspk question list")
        question = replace(question, withdrawn=required(reason))
        case.record("question.withdraw", question)
    return question


def _groups(case: Case) -> list[Group]:
    return [one for one in case.groups.values() if not one.withdrawn]


def _group(case: Case, name: str) -> Group | None:
    named = (one for one in _groups(case) if name_key(one.name) == name_key(name))
    return case.groups.get(name.upper()) or next(named, None)


def _check_members(chosen: list[Exhibit], others: list[Group]) -> None:
    if len(chosen) < 2:
        raise CaseError("A group needs two or more questioned recordings.")
    if {"F", "M"} <= {one.sex for one in chosen}:
        raise CaseError("These recordings are stated to be of both sexes, so not of one speaker.")
    for one in chosen:
        if one.withdrawn:
            raise CaseError(f"{one.id} has been withdrawn.")
        if other := next((group for group in others if one.id in group.exhibits), None):
            raise CaseError(f"{one.id} is already in the group {other.name}.")
