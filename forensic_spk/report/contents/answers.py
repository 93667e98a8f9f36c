"""A case's runs, and each comparison in them as an answer that stands or no longer does."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Question, Run
from forensic_spk.casework.results import read_result, supersession
from forensic_spk.comparison.results import Comparison, Result
from forensic_spk.errors import CaseError
from forensic_spk.lr.caution import LOWEST_UNLIKE
from forensic_spk.populations import builtin
from forensic_spk.remarks import Remark
from forensic_spk.report.wording import Wording
from forensic_spk.storage.chain import Entry


@dataclass(frozen=True)
class Answer:
    comparison: Comparison
    question: Question | None
    superseded: Remark | None
    """Why it no longer stands, if it does not."""
    hidden: bool
    """It rests on a withdrawn exhibit whose figures the examiner leaves out."""
    limits: frozenset[float]
    """The log10 LRs at which anything in its run is capped."""

    @property
    def key(self) -> tuple[str, ...]:
        """The same for the answers that two runs give to one question."""
        one = self.comparison
        return (one.question,) if one.question else (one.evidence_id, one.speaker)

    @property
    def is_given(self) -> bool:
        return self.comparison.log10_lr is not None and not self.superseded

    @property
    def error_rates_hold(self) -> bool:
        return bool(self.comparison.fit and self.comparison.fit.error_rates_hold)

    @property
    def references(self) -> list[str]:
        return list(dict.fromkeys(one.reference_id for one in self.comparison.references))

    @property
    def not_weighed(self) -> list[str]:
        """The exhibits that it names, and that have no part in its LR."""
        used = (one for one in self.comparison.references if one.log10_lr is not None)
        weighed = {name for one in used for name in (one.evidence_id, one.reference_id)}
        return [
            one for one in (*self.comparison.exhibit_ids, *self.references) if one not in weighed
        ]

    def is_capped(self, log10_lr: float) -> bool:
        """For its halves, pairs and interval, which were stored within limits and with no flag."""
        return log10_lr in self.limits or log10_lr in (self.comparison.log10_bounds or ())


@dataclass(frozen=True)
class RunView:
    number: int
    entry: Entry
    run: Run
    result: Result
    answers: list[Answer]

    @property
    def given(self) -> list[Answer]:
        return [one for one in self.answers if one.is_given]


def run_views(case: Case, left_out: Collection[str] = ()) -> tuple[RunView, list[RunView]]:
    """The run that the report leads with, and all of them."""
    if not (primary := case.primary_run):
        raise CaseError("The case has no result to report yet. Run: fspk compare")
    views = []
    for number, (entry, run) in enumerate(case.runs, 1):
        result = read_result(case, run)
        views.append(RunView(number, entry, run, result, _answers(case, result, set(left_out))))
    return next(view for view in views if view.entry is primary[0]), views


def unanswered(case: Case, main: RunView) -> list[Question]:
    answered = {one.comparison.question for one in main.answers}
    return [one for one in case.open_questions if one.id not in answered]


def tally(answers: Sequence[Answer], wording: Wording) -> list[tuple[str, int]]:
    """How many answers fall in each verbal band, from the same speaker's end down."""

    def place(answer: Answer) -> tuple[float, str]:
        if answer.superseded or (value := answer.comparison.log10_lr) is None:
            return math.inf, wording.language.gettext("No answer")
        band = wording.scale.index(wording.band(value))
        return -math.copysign(band, value), wording.support(value)

    return [(words, count) for (_, words), count in sorted(Counter(map(place, answers)).items())]


def _answers(case: Case, result: Result, left_out: set[str]) -> list[Answer]:
    """Questions keep their order. Without them, each speaker's evidence comes in rank order."""
    limits = {edge for basis in result.bases for edge in basis.validation.log10_bounds}
    limits |= {LOWEST_UNLIKE, *((-builtin.LIMIT, builtin.LIMIT) if result.investigative else ())}
    answers = [
        Answer(
            one,
            case.questions.get(one.question),
            supersession(case, result, one),
            bool(left_out & {*one.exhibit_ids, *(p.reference_id for p in one.references)}),
            frozenset(limits),
        )
        for one in result.comparisons
    ]
    speakers = list(dict.fromkeys(one.speaker for one in result.comparisons))

    def rank(answer: Answer) -> tuple[float, ...]:
        one = answer.comparison
        if one.log10_lr is None or answer.hidden:
            return speakers.index(one.speaker), math.inf
        return speakers.index(one.speaker), -one.log10_lr, -(one.log10_lr_unbounded or 0)

    return answers if any(one.question for one in answers) else sorted(answers, key=rank)
