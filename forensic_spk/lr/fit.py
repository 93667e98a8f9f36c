"""The test of fit: where a trial lies among the population's own, and its LR in that light.

A trial's features are its parts' scores, followed by the measures named in `Measure`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from forensic_spk.api import Array
from forensic_spk.lr import calibration, caution
from forensic_spk.lr.calibration import Calibration
from forensic_spk.lr.caution import Caution


class Measure(IntEnum):
    """Logs are natural, and distances squared. All but the first come from the gauge."""

    OWN_NEARNESS = -14
    """Minus the log distance by the system itself, if it is a network. Else 0."""
    NEARNESS = -13
    """Minus the log distance on the leading axes."""
    OVER_HALVES = -12
    """The log of the distance between a recording's halves, over that between the recordings."""
    SEX_AXIS = -11
    SPREAD = -10
    SIZE = -9
    PITCH = -8
    ODD_VOICE = -7
    """The log distance from the centre of that sex, on the leading axes."""
    ODD_SOUND = -6
    """The same on the trailing axes."""
    ODD_SPECTRUM = -5
    """The same for the envelope of the mean spectrum."""
    SHRILL = -4
    """The log share of frames with a pitch above an adult's."""
    MISFIT = -3
    """How unlike speech the frames are."""
    SHARED_RIPPLES = -2
    """The covariance of the two recordings' spectral ripples."""
    SHARED_SOUND = -1
    """Their covariance on the trailing axes."""


GENERAL = slice(Measure.SEX_AXIS, Measure.ODD_SPECTRUM)
"""Together, these must be near what is usual, in either direction."""
SINGLE = slice(Measure.PITCH, None)
"""Each of these is suspect where it is high."""
SHARED = slice(Measure.SHARED_RIPPLES, None)
"""What is usual for these is what one speaker's two sessions share."""
RANGE = 3.0
"""Standard deviations on the line from men's voices to women's, which span one sex."""


@dataclass(frozen=True)
class Norms:
    """What the measures are in the population's own trials."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]
    whitener: tuple[tuple[float, ...], ...]
    """Makes the general measures independent, and of unit variance."""

    @classmethod
    def of(cls, features: Array, same: Array) -> "Norms":
        measures = features[:, Measure.SEX_AXIS :]
        shares = np.where(same, 0.5 / same.sum(), 0.5 / (~same).sum())
        offsets = measures - (means := shares @ measures)
        covariance = (offsets.T * shares) @ offsets + 1e-9 * np.eye(len(means))
        deviations, shared = np.sqrt(np.diag(covariance)), measures[same, SHARED]
        means[SHARED], deviations[SHARED] = shared.mean(axis=0), shared.std(axis=0) + 1e-9
        whitener = np.linalg.inv(np.linalg.cholesky(covariance[GENERAL, GENERAL])).T
        return cls(
            tuple(means.tolist()), tuple(deviations.tolist()), tuple(map(tuple, whitener.tolist()))
        )

    def excesses(self, features: Array) -> Array:
        """(trials, n) standard deviations beyond the usual: in general, then in each `SINGLE`.

        The first is a Mahalanobis distance, less its root mean square in the population.
        """
        offsets = features[:, Measure.SEX_AXIS :] - self.means
        general = np.linalg.norm(offsets[:, GENERAL] @ np.array(self.whitener), axis=1)
        single = (offsets / self.deviations)[:, SINGLE]
        return np.column_stack([general - len(self.whitener) ** 0.5, single])


@dataclass(frozen=True)
class Rule:
    """From a trial's features to its log10 LR. One that is withheld counts as 0."""

    calibrations: tuple[Calibration, ...]
    """Of the scores, and then of each distance, as `inputs` orders them."""
    norms: Norms

    @classmethod
    def fit(cls, features: Array, same: Array, start: "Rule | None" = None) -> "Rule":
        """`start` only saves time."""
        columns = inputs(features, network=bool(features[:, Measure.OWN_NEARNESS].any()))
        starts: Sequence[Calibration | None] = start.calibrations if start else [None] * 4
        fitted = (calibration.fit(own, same, at) for own, at in zip(columns, starts, strict=False))
        return cls(tuple(fitted), Norms.of(features, same))

    def __call__(self, features: Array) -> Array:
        return self.caution(self.calibrated(features), self.norms.excesses(features))

    @property
    def is_network(self) -> bool:
        return len(self.calibrations) > 3

    @property
    def caution(self) -> Caution:
        return caution.shipped()["network" if self.is_network else "other"]

    def inputs(self, features: Array) -> list[Array]:
        return inputs(features, network=self.is_network)

    def calibrated(self, features: Array) -> list[Array]:
        columns = self.inputs(features)
        return [one(own) for one, own in zip(self.calibrations, columns, strict=True)]

    def cause(self, features: Array, excesses: Array) -> Measure:
        """The measure to blame for one trial's departure. `SIZE` stands for the general ones."""
        sex = Measure.SEX_AXIS
        if abs(features[sex] - self.norms.means[sex]) > RANGE * self.norms.deviations[sex]:
            return sex
        sizes = excesses * self.caution.scales
        return Measure(Measure.PITCH - 1 + int(sizes.argmax()))


def inputs(features: Array, *, network: bool) -> list[Array]:
    """What each calibration takes: the scores, then each distance."""
    distances = [Measure.OVER_HALVES, Measure.NEARNESS] + [Measure.OWN_NEARNESS] * network
    return [features[:, : Measure.OWN_NEARNESS], *(features[:, [one]] for one in distances)]
