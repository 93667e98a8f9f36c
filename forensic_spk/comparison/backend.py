"""The stages that learn from a population: centring, adaptation and score normalisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from forensic_spk.api import Array, Arrays, Modeler, VectorModeler
from forensic_spk.lr.fit import Measure
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Side
from forensic_spk.storage import arrays, files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems import gauge
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.scoring import enrol, raw_scores
from forensic_spk.systems.system import System

LEAST_COHORT = 5
ODDITIES = {
    "leading": Measure.ODD_VOICE,
    "trailing": Measure.ODD_SOUND,
    "envelope": Measure.ODD_SPECTRUM,
}
"""What the gauge gives that is measured from the centre of a sex."""
SIDES = ("questioned", "known")


@dataclass(frozen=True)
class TrialData:
    """All that a validation needs of a population. It holds neither audio nor names.

    Each pair is of the questioned side and the known one.
    """

    female: Array
    """For each speaker number."""
    speakers: tuple[Array, Array]
    sessions: tuple[Array, Array]
    pieces: tuple[Pieces, Pieces]
    scores: dict[int, Array]
    """The (questioned, known) raw scores of each part that gives no vectors, in place of them."""
    mirrored: bool
    """Whether both sides are in one condition, so that A against B is B against A."""
    quick: bool = False
    """As in `cross_validate`."""

    @classmethod
    def of(
        cls, system: System, questioned: Side, known: Side, *, quick: bool = False
    ) -> "TrialData":
        assert questioned.pieces and known.pieces
        # Numbered by their audio, so that renaming speakers or files cannot move an LR.
        by_audio = sorted([*questioned.members, *known.members], key=lambda m: m.file.sha256)
        sexes = {member.speaker: member.sex for member in by_audio}
        speakers = {name: number for number, name in enumerate(sexes)}
        sessions = {(m.speaker, m.session): number for number, m in enumerate(by_audio)}
        scores = {}
        for n, part in enumerate(system.parts):
            if not part.gives_vectors:
                own = (questioned.pieces.parts[n], known.pieces.parts[n])
                key = files.digest("scores", questioned.key, known.key, n)
                make = partial(_population_scores, part.modeler, *own)
                scores[n] = Cache.shared().fetch(key, type(None), make)[1]["scores"]

        def described(side: Side, pieces: Pieces) -> tuple[Array, Array, Pieces]:
            return (
                np.array([speakers[m.speaker] for m in side.members]),
                np.array([sessions[m.speaker, m.session] for m in side.members]),
                replace(
                    pieces, parts=[[] if n in scores else p for n, p in enumerate(pieces.parts)]
                ),
            )

        (a, b, c), (x, y, z) = (
            described(questioned, questioned.pieces),
            described(known, known.pieces),
        )
        first, second = questioned.match.cell, known.match.cell
        mirrored = (first.condition, first.label) == (second.condition, second.label)
        female = np.array([sex == "F" for sex in sexes.values()])
        return cls(female, (a, x), (b, y), (c, z), scores, mirrored, quick)

    def stored(self) -> Arrays:
        stored = {
            "female": self.female,
            "mirrored": np.array(self.mirrored),
            "quick": np.array(self.quick),
        }
        stored |= {f"scores/{part}": scores for part, scores in self.scores.items()}
        for n, side in enumerate(SIDES):
            own = {"speakers": self.speakers[n], "sessions": self.sessions[n]}
            stored |= arrays.prefixed(side, {**own, **self.pieces[n].stored()})
        return stored

    @classmethod
    def restored(cls, stored: Arrays) -> "TrialData":
        first, second = (arrays.under(side, stored) for side in SIDES)
        return cls(
            stored["female"],
            (first["speakers"], second["speakers"]),
            (first["sessions"], second["sessions"]),
            (Pieces.restored(first), Pieces.restored(second)),
            {int(part): scores for part, scores in arrays.under("scores", stored).items()},
            bool(stored["mirrored"]),
            bool(stored["quick"]),
        )

    @cached_property
    def vectors(self) -> dict[int, tuple[Array, Array]]:
        """Of each part that gives them, as matrices."""
        return {
            n: (np.array(first), np.array(second))
            for n, (first, second) in enumerate(zip(*(p.parts for p in self.pieces), strict=True))
            if n not in self.scores
        }


class Stage:
    """One vector part's back end, fitted on the rows `kept` of each side's vectors.

    Its centres and cohorts are of the rows `weighted`, and `speakers` numbers the kept ones.
    """

    def __init__(
        self,
        modeler: VectorModeler[Any],
        sides: Sequence[Array],
        kept: Sequence[Array],
        weighted: Sequence[Array],
        speakers: Array,
    ) -> None:
        self.means = [side[rows].mean(axis=0) for side, rows in zip(sides, weighted, strict=True)]
        centred = [side - mean for side, mean in zip(sides, self.means, strict=True)]
        self.cohorts = [side[rows] for side, rows in zip(centred, kept, strict=True)]
        self.places = [np.searchsorted(*rows) for rows in zip(kept, weighted, strict=True)]
        self.modeler = modeler.adapt(np.vstack(self.cohorts), speakers)

    def scores(self, questioned: Array, known: Array) -> Array:
        """(questioned, known) scores, by adaptive symmetric normalisation (Matejka et al. 2017).

        Each side's score is measured against its own best scores with the other side's cohort.
        """
        tests, speakers = questioned - self.means[0], known - self.means[1]
        every = self.modeler.score_vectors(
            np.vstack([speakers, self.cohorts[1]]), np.vstack([tests, self.cohorts[0]])
        )
        raw = every[: len(speakers), : len(tests)].T
        test_mean, test_spread = self._of_best(
            every[len(speakers) + self.places[1], : len(tests)].T
        )
        speaker_mean, speaker_spread = self._of_best(
            every[: len(speakers), len(tests) + self.places[0]]
        )
        both: Array = (raw - speaker_mean) / speaker_spread + ((raw.T - test_mean) / test_spread).T
        return both / 2

    def _of_best(self, scores: Array) -> tuple[Array, Array]:
        top = max(round(self.modeler.cohort_share * scores.shape[1]), LEAST_COHORT)
        best = np.sort(scores, axis=1)[:, -top:]
        return best.mean(axis=1), best.std(axis=1) + 1e-9


class Scorer:
    """Gives pairs their features (see `lr.fit`), with nothing fitted on the speakers in `held`.

    The pairs are of `sex`, or of either if that is empty.
    """

    def __init__(
        self, system: System, data: TrialData, sex: str, held: Array | None = None
    ) -> None:
        self.system, self.data = system, data
        held = np.zeros(len(data.female), bool) if held is None else held
        kept = [np.flatnonzero(~held[speakers]) for speakers in data.speakers]
        weighted = [_weighted(data.female[own], held[own]) for own in data.speakers]
        speakers = np.concatenate([own[k] for own, k in zip(data.speakers, kept, strict=True)])

        def fitted(number: int) -> Stage:
            modeler = system.parts[number].modeler
            assert isinstance(modeler, VectorModeler)
            return Stage(modeler, data.vectors[number], kept, weighted, speakers)

        numbers = list(data.vectors)
        self._stages = dict(zip(numbers, pmap(fitted, numbers, local=True), strict=True))
        self._centres = []
        for pieces, own in zip(data.pieces, data.speakers, strict=True):
            among = ~held[own] & ((data.female[own] == (sex == "F")) | (not sex))
            shares = (among / among.sum()).astype(np.float32)
            self._centres.append(
                {name: shares @ pieces.gauged[name] for name in (*ODDITIES, "voice")}
            )
        self._own_centres = [
            gauge.position(system, pieces.parts)[rows].mean(axis=0)
            for pieces, rows in zip(data.pieces, weighted, strict=True)
            if system.is_network
        ]

    def __call__(self, questioned: Pieces, known: Pieces) -> Array:
        """(questioned, known, features)."""
        raw = {
            n: _one_by_one(self.system.parts[n].modeler, questioned.parts[n], known.parts[n])
            for n in self.data.scores
        }
        return self._features(questioned, known, raw)

    def among(self, rows: Array, columns: Array) -> Array:
        """The same, for some of the population's own recordings."""
        raw = {n: scores[np.ix_(rows, columns)] for n, scores in self.data.scores.items()}
        return self._features(
            self.data.pieces[0].take(rows), self.data.pieces[1].take(columns), raw
        )

    def _features(self, questioned: Pieces, known: Pieces, raw: dict[int, Array]) -> Array:
        features = np.zeros((len(questioned), len(known), len(self.system.parts) + len(Measure)))
        for n in range(len(self.system.parts)):
            sides = (
                (np.array(questioned.parts[n]), np.array(known.parts[n])) if n not in raw else ()
            )
            features[..., n] = raw[n] if n in raw else self._stages[n].scores(*sides)
        for measure, values in self._measures(questioned.gauged, known.gauged).items():
            features[..., measure] = values
        if self.system.is_network:
            own = (gauge.position(self.system, one.parts) for one in (questioned, known))
            first, second = (one - mean for one, mean in zip(own, self._own_centres, strict=True))
            features[..., Measure.OWN_NEARNESS] = -_log_distance(first, second)
        return features

    def _measures(self, questioned: Arrays, known: Arrays) -> dict[Measure, Array]:
        def mean(name: str) -> Array:
            both: Array = (questioned[name][:, None] + known[name]) / 2
            return both

        first, second = (
            {name: own[name] - centre for name, centre in centres.items()}
            for own, centres in zip((questioned, known), self._centres, strict=True)
        )
        spread, size = np.moveaxis(mean("spreads"), -1, 0)
        return {
            Measure.NEARNESS: -_log_distance(first["leading"], second["leading"]),
            Measure.OVER_HALVES: spread - _log_distance(first["voice"], second["voice"]),
            Measure.SEX_AXIS: mean("sex"),
            Measure.SPREAD: spread,
            Measure.SIZE: size,
            Measure.PITCH: mean("pitch"),
            Measure.SHRILL: np.log(mean("shrill") + 0.01),
            Measure.MISFIT: mean("misfit"),
            **{m: np.log(_sizes(first[name], second[name]) + 1e-9) for name, m in ODDITIES.items()},
            Measure.SHARED_RIPPLES: questioned["ripples"] @ known["ripples"].T,
            Measure.SHARED_SOUND: first["trailing"] @ second["trailing"].T,
        }


def _weighted(female: Array, held: Array) -> Array:
    """The rows that are not held, repeated so that each sex keeps its share of the whole.

    A fold holds out one sex only. Otherwise the other would draw the centre to itself.
    """
    sexes = [own for own in (female, ~female) if (own & ~held).any()]
    share = max((own & ~held).sum() / own.sum() for own in sexes)
    return np.concatenate(
        [np.resize(np.flatnonzero(own & ~held), round(share * own.sum())) for own in sexes]
    )


def _sizes(first: Array, second: Array) -> Array:
    """Each pair's squared distances from the origin, added."""
    sizes: Array = np.vecdot(first, first)[:, None] + np.vecdot(second, second)
    return sizes


def _log_distance(first: Array, second: Array) -> Array:
    logs: Array = np.log(np.maximum(_sizes(first, second) - 2 * first @ second.T, 1e-6))
    return logs


def _one_by_one(
    modeler: Modeler[Any], questioned: Sequence[Array], known: Sequence[Array], label: str = ""
) -> Array:
    return raw_scores(modeler, enrol(modeler, [[one] for one in known]), questioned, label)


def _population_scores(
    modeler: Modeler[Any], questioned: Sequence[Array], known: Sequence[Array]
) -> tuple[None, Arrays]:
    return None, {"scores": _one_by_one(modeler, questioned, known, "Scoring the population")}
