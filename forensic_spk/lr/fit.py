"""The test of fit, and the rule that gives an LR in its light.

Centring on a population rewards two recordings for lying far from it in the same direction. That
is right for a rare voice, and wrong for anything else that both share and the population lacks.
The distance between the two recordings owes nothing to the centre, so LRs from it serve as
ceilings. They come down as a pair departs from the population's own trials.

A trial's features are its parts' scores, followed by the measures named in `Measure`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from forensic_spk.api import Array
from forensic_spk.lr import calibration
from forensic_spk.lr.calibration import Calibration


class Measure(IntEnum):
    """Logs are natural, and distances squared. All but the first come from the gauge."""

    OWN_NEARNESS = -9
    """Minus the log distance by the system itself, if it is a network. Else 0."""
    OVER_HALVES = -8
    """The log of the distance between a recording's halves, over that between the recordings."""
    OVER_WINDOWS = -7
    """The same, from neighbouring windows."""
    SEX_AXIS = -6
    REMOTENESS = -5
    """The log distance from the population's centre."""
    SPREAD = -4
    SIZE = -3
    COLOURING = -2
    """The covariance of the two recordings' spectral ripples."""
    LIKENESS = -1
    """The cosine between the two, as seen from the population's centre."""


GENERAL = slice(Measure.SEX_AXIS, Measure.COLOURING)
"""Any trial tells what is usual for these."""
SHARED = slice(Measure.COLOURING, None)
"""These are suspect where they are higher than between one speaker's two sessions."""
GENERAL_LIMIT, SHARED_LIMIT = 3.5, 2.5
"""In standard deviations: the departure that counts as 1, up to which recordings fit."""
OUTSIDE = 8.0
"""Beyond this general departure, the LR is withheld."""
LOWEST_UNLIKE = -1.0
"""Anger or shouting parts a voice from itself, and no trial shows by how much."""

# Each of these is interpolated between the four departures. All but the first are log10 LRs.
DEPARTURES = (0.6, 1.2, 2.0, 3.0)
TRUST = (1.0, 0.5, 0.5, 0.5)
"""The share of the gauge's support for the same speaker that is believed."""
HIGHEST = (9.0, 9.0, 2.0, 1.0)
HALVES_MARGIN = (1.5, 0.0, 0.0, 0.0)
STRONG_MARGIN = (0.25, 0.0, 0.0, 0.0)
"""Support above `STRONG_FLOOR` must be borne out by both of the gauge's LRs."""
OWN_MARGIN = (0.5, 0.0, 0.0, 0.0)
NETWORK_MARGIN = (1.5, 0.5, 0.25, 0.25)
"""How far a network, which is the better system, may exceed the gauge."""
HALVES_FLOOR = (0.25, 0.0, -1.0, -1.0)
OWN_FLOOR = (0.0, -0.25, -1.0, -1.0)
STRONG_FLOOR = (0.9, 0.0, 0.0, 0.0)
NETWORK_FLOOR = (1.0, 0.5, 0.0, 0.0)
"""No ceiling comes lower than its floor."""


@dataclass(frozen=True)
class Norms:
    """What the measures are in the population's own trials."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]
    whitener: tuple[tuple[float, ...], ...]
    """Makes the general measures independent, and of unit variance."""

    @classmethod
    def of(cls, features: Array, same: Array) -> "Norms":
        shares = np.where(same, 0.5 / same.sum(), 0.5 / (~same).sum())
        general, shared = features[:, GENERAL], features[same, SHARED]
        mean = shares @ general
        covariance = ((general - mean).T * shares) @ (general - mean) + 1e-9 * np.eye(len(mean))
        return cls(
            tuple(np.r_[mean, shared.mean(axis=0)].tolist()),
            tuple(np.r_[np.sqrt(np.diag(covariance)), shared.std(axis=0) + 1e-9].tolist()),
            tuple(map(tuple, np.linalg.inv(np.linalg.cholesky(covariance)).T.tolist())),
        )

    def departures(self, features: Array) -> Array:
        """(trials, 3): the general departure, by Mahalanobis, then that of each shared measure."""
        offsets = features[:, Measure.SEX_AXIS :] - self.means
        general = np.linalg.norm(offsets[:, GENERAL] @ np.array(self.whitener), axis=1)
        shared = offsets[:, SHARED] / self.deviations[SHARED]
        return np.column_stack([general / GENERAL_LIMIT, shared / SHARED_LIMIT])

    def cause(self, features: Array) -> Measure:
        """The measure in which one trial departs most."""
        if worst := int(self.departures(features[None])[0].argmax()):
            return Measure(Measure.SIZE + worst)
        sizes = np.abs(features[Measure.SEX_AXIS :] - self.means) / self.deviations
        return Measure(Measure.SEX_AXIS + int(sizes[GENERAL].argmax()))


@dataclass(frozen=True)
class Rule:
    """From a trial's features to its log10 LR. One that is withheld counts as 0."""

    calibrations: tuple[Calibration, ...]
    """Of the scores, and then of each ceiling, as `inputs` orders them."""
    norms: Norms

    @classmethod
    def fit(cls, features: Array, same: Array, start: "Rule | None" = None) -> "Rule":
        """`start` only saves time."""
        columns = inputs(features, network=bool(features[:, Measure.OWN_NEARNESS].any()))
        starts: Sequence[Calibration | None] = start.calibrations if start else [None] * 4
        fitted = (calibration.fit(own, same, at) for own, at in zip(columns, starts, strict=False))
        return cls(tuple(fitted), Norms.of(features, same))

    def __call__(self, features: Array) -> Array:
        columns = self.inputs(features)
        log10_lrs = [one(own) for one, own in zip(self.calibrations, columns, strict=True)]
        return combine(log10_lrs, self.norms.departures(features))

    def inputs(self, features: Array) -> list[Array]:
        return inputs(features, network=len(self.calibrations) > 3)


def inputs(features: Array, *, network: bool) -> list[Array]:
    """What each calibration takes: the scores, then the measure of each ceiling."""
    ceilings = [Measure.OVER_HALVES, Measure.OVER_WINDOWS] + [Measure.OWN_NEARNESS] * network
    return [features[:, : Measure.OWN_NEARNESS], *(features[:, [one]] for one in ceilings)]


def combine(log10_lrs: Sequence[Array], departures: Array) -> Array:
    """The usual LR under its ceilings. Each array of `log10_lrs` is (..., trials)."""
    usual, halves, windows, *own = log10_lrs
    departure = departures.max(axis=1)

    def at(values: tuple[float, ...]) -> Array:
        level: Array = np.interp(departure, DEPARTURES, values)
        return level

    def believed(support: Array) -> Array:
        return np.where(support > 0, support * at(TRUST), support)

    if own:
        first = np.maximum(own[0] + at(OWN_MARGIN), at(OWN_FLOOR))
        gauged = believed(np.minimum(halves, windows))
        second = np.maximum(gauged + at(NETWORK_MARGIN), at(NETWORK_FLOOR))
    else:
        first = np.maximum(believed(halves) + at(HALVES_MARGIN), at(HALVES_FLOOR))
        second = np.maximum(np.minimum(halves, windows) + at(STRONG_MARGIN), at(STRONG_FLOOR))
    given = np.minimum(np.minimum(usual, at(HIGHEST)), np.minimum(first, second))
    given = np.where(departure > 1, np.maximum(given, LOWEST_UNLIKE), given)
    return np.where(departures[:, 0] > OUTSIDE, 0.0, given)
