"""A validation for each pair of conditions that a run meets, made once."""

from functools import partial

from forensic_spk.audio.conditions import Cell
from forensic_spk.comparison import validation
from forensic_spk.comparison.backend import TrialData
from forensic_spk.comparison.results import Basis
from forensic_spk.comparison.weighing import Scales
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.population import LEAST_SPEAKERS, repeat_speakers
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache

SEXES = {"F": "female", "M": "male"}


class Validator:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.made: dict[tuple[Cell, Cell, str], Scales] = {}
        """By the cells and the sex of the trials, which is empty where they are pooled."""
        self._answers: dict[tuple[Cell, Cell, str], Scales | str] = {}

    def scales(self, questioned: Cell, known: Cell, sex: str) -> Scales | str:
        """The validated system for a questioned speaker of that sex, or why there is none."""
        if (key := (questioned, known, sex)) not in self._answers:
            self._answers[key] = self._validate(*key)
        return self._answers[key]

    def _validate(self, questioned: Cell, known: Cell, sex: str) -> Scales | str:
        matcher, system = self.matcher, self.matcher.system
        # Counted first from the list, so that a hopeless population is never prepared.
        if (count := repeat_speakers(matcher.included)[sex]) < LEAST_SPEAKERS:
            return self._too_few(count, sex)
        first, second = matcher.side(questioned), matcher.side(known)
        if not (first.members and second.members):
            return self._too_few(0, sex)
        data = TrialData.of(system, first, second)
        if (count := validation.speakers_with_trials(data, sex)) < LEAST_SPEAKERS:
            return self._too_few(count, sex)
        sex = sex if count >= validation.POOLED_BELOW else ""
        if (questioned, known, sex) not in self.made:
            method = (validation.REVISION, validation.RESAMPLES, system.sha256)
            make = partial(validation.validate, system, data, sex)
            key = files.digest(method, first.key, second.key, sex)
            figures, lrs = Cache.shared().fetch(key, validation.Validation, make)
            basis = Basis(first.match, second.match, sex, figures)
            self.made[questioned, known, sex] = Scales(system, len(self.made), basis, data, lrs)
        return self.made[questioned, known, sex]

    def _too_few(self, count: int, sex: str) -> str:
        excluded = len(self.matcher.excluded)
        left_out = f" ({excluded} were left out)" if excluded else ""
        return (
            f"The population has {count} {SEXES[sex]} speakers with two usable sessions"
            f"{left_out}, and an LR needs {LEAST_SPEAKERS}."
        )
