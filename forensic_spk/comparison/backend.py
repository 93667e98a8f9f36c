"""The stages that learn from a population: centring, adaptation and score normalisation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from forensic_spk.api import Array, Arrays, Modeler, VectorModeler
from forensic_spk.errors import PluginError
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Side
from forensic_spk.storage import files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.system import System

LEAST_COHORT = 5
SCORING_BLOCK = 64


@dataclass(frozen=True)
class TrialData:
    """All that a validation needs of a population. It holds neither audio nor names.

    `arrays` has ``female`` for each speaker number, and ``<side>/speakers`` and ``<side>/sessions``
    for the sides ``questioned`` and ``known``. A part that gives vectors adds ``<side>/<part>``;
    any other adds its (questioned, known) raw scores as ``scores/<part>``.
    """

    arrays: Arrays

    @classmethod
    def of(cls, system: System, questioned: Side, known: Side) -> "TrialData":
        everyone = [*questioned.members, *known.members]
        # Numbered by their audio, so that renaming speakers or files cannot move an LR.
        by_audio = sorted(everyone, key=lambda member: member.file.sha256)
        sexes = {member.speaker: member.sex for member in by_audio}
        speakers = {name: number for number, name in enumerate(sexes)}
        sessions = {(m.speaker, m.session): number for number, m in enumerate(everyone)}
        arrays: dict[str, Array] = {"female": np.array([sex == "F" for sex in sexes.values()])}
        for name, side in (("questioned", questioned), ("known", known)):
            arrays[f"{name}/speakers"] = np.array([speakers[m.speaker] for m in side.members])
            arrays[f"{name}/sessions"] = np.array(
                [sessions[m.speaker, m.session] for m in side.members]
            )
        for n, part in enumerate(system.parts):
            if part.gives_vectors:
                arrays[f"questioned/{n}"] = np.stack(questioned.parts[n])
                arrays[f"known/{n}"] = np.stack(known.parts[n])
            else:
                key = files.digest("scores", questioned.key, known.key, n)
                make = partial(
                    _population_scores, part.modeler, questioned.parts[n], known.parts[n]
                )
                arrays[f"scores/{n}"] = Cache.shared().fetch(key, type(None), make)[1]["scores"]
        return cls(arrays)

    @property
    def female(self) -> Array:
        return self.arrays["female"]

    @property
    def speakers(self) -> tuple[Array, Array]:
        return self.arrays["questioned/speakers"], self.arrays["known/speakers"]

    def held_out_scores(self, system: System, held: Array) -> tuple[Array, Array, Array]:
        """Rows, columns and (rows, columns, parts) scores among the speakers marked in `held`.

        Every stage is fitted on the other speakers alone (rule 4).
        """
        rows, columns = (np.flatnonzero(held[speakers]) for speakers in self.speakers)
        scores = []
        for n, part in enumerate(system.parts):
            if isinstance(part.modeler, VectorModeler):
                stage = Stage(part.modeler, self, n, ~held)
                scores.append(
                    stage.scores(
                        self.arrays[f"questioned/{n}"][rows], self.arrays[f"known/{n}"][columns]
                    )
                )
            else:
                scores.append(self.arrays[f"scores/{n}"][np.ix_(rows, columns)])
        return rows, columns, np.stack(scores, axis=2).astype(float)


class Stage:
    """One vector part's back end, fitted on the speakers marked in `used`."""

    def __init__(
        self, modeler: VectorModeler[Any], data: TrialData, part: int, used: Array
    ) -> None:
        kept = [used[speakers] for speakers in data.speakers]
        sides = [
            data.arrays[f"{name}/{part}"][k]
            for name, k in zip(("questioned", "known"), kept, strict=True)
        ]
        self.means = [side.mean(axis=0) for side in sides]
        self.cohorts = [side - mean for side, mean in zip(sides, self.means, strict=True)]
        labels = np.concatenate(
            [speakers[k] for speakers, k in zip(data.speakers, kept, strict=True)]
        )
        self.modeler = modeler.adapt(np.vstack(self.cohorts), labels)
        self._known: dict[tuple[int, bytes], tuple[Array, Array]] = {}

    def scores(self, questioned: Array, known: Array) -> Array:
        """(questioned, known) scores, by adaptive symmetric normalisation (Matejka et al. 2017).

        Each side's score is measured against its own best scores with the other side's cohort.
        """
        tests, speakers = questioned - self.means[0], known - self.means[1]
        raw = self.modeler.score_vectors(speakers, tests)
        test_mean, test_spread = self._against_cohort(tests, 0)
        speaker_mean, speaker_spread = self._against_cohort(speakers, 1)
        both: Array = (raw.T - speaker_mean) / speaker_spread + ((raw - test_mean) / test_spread).T
        return both / 2

    def _against_cohort(self, vectors: Array, side: int) -> tuple[Array, Array]:
        """The mean and spread of each vector's best scores. A case asks again for each pairing."""
        if (key := (side, vectors.tobytes())) not in self._known:
            score, cohort = self.modeler.score_vectors, self.cohorts[1 - side]
            scores = score(vectors, cohort) if side else score(cohort, vectors).T
            top = max(round(self.modeler.cohort_share * len(cohort)), LEAST_COHORT)
            best = np.sort(scores, axis=1)[:, -top:]
            self._known[key] = best.mean(axis=1), best.std(axis=1) + 1e-9
        return self._known[key]


def raw_scores(
    modeler: Modeler[Any],
    speakers: Sequence[Array],
    tests: Sequence[Array],
    label: str = "",
) -> Array:
    """(tests, speakers) scores, each speaker enrolled from one representation."""

    def block(start: int) -> Array:
        models = [modeler.enrol([one]) for one in speakers[start : start + step]]
        return np.asarray(modeler.score(models, tests))

    # Even blocks of a fixed size, so that rounding does not depend on the number of workers.
    count = 2 * math.ceil(len(speakers) / (2 * SCORING_BLOCK))
    step = math.ceil(len(speakers) / count)
    scores = np.vstack(list(pmap(block, range(0, len(speakers), step), label, local=True))).T
    if not np.isfinite(scores).all():
        raise PluginError(f"{type(modeler).__name__} gave scores that are not finite numbers.")
    return scores


def _population_scores(
    modeler: Modeler[Any], questioned: list[Array], known: list[Array]
) -> tuple[None, Arrays]:
    return None, {"scores": raw_scores(modeler, known, questioned, "Scoring the population")}


class Scorer:
    """Scores a case's recordings, with every stage fitted on all speakers but `without`."""

    def __init__(self, system: System, data: TrialData, without: int = -1) -> None:
        used = np.arange(len(data.female)) != without

        def fitted(number: int) -> Stage | Modeler[Any]:
            modeler = system.parts[number].modeler
            if isinstance(modeler, VectorModeler):
                return Stage(modeler, data, number, used)
            return modeler

        self._parts = list(pmap(fitted, range(len(system.parts)), local=True))

    def __call__(
        self, questioned: Sequence[Sequence[Array]], known: Sequence[Sequence[Array]]
    ) -> Array:
        """(questioned, known, parts) scores, from each part's representations of the two sides."""
        scores = [
            part.scores(np.stack(tests), np.stack(speakers))
            if isinstance(part, Stage)
            else raw_scores(part, speakers, tests)
            for part, tests, speakers in zip(self._parts, questioned, known, strict=True)
        ]
        return np.stack(scores, axis=2).astype(float)
