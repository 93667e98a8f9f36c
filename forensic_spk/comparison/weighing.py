"""From representations to a bounded LR, on the strength of validations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.comparison.backend import Scorer, TrialData
from forensic_spk.comparison.results import Basis, Comparison, Pairing
from forensic_spk.comparison.specimens import Pieces
from forensic_spk.storage import arrays
from forensic_spk.systems.system import System


@dataclass(frozen=True)
class Scales:
    """A system, calibrated and validated in one pair of conditions."""

    system: System
    number: int
    basis: Basis
    data: TrialData
    lrs: Arrays
    """The arrays of `validation.summarise`."""

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.system, self.data)

    def weigh(self, questioned: Pieces, known: Pieces) -> Array:
        """The unbounded log10 LR, followed by those from each resampled calibration.

        Every piece meets every piece, and their mean score keeps the calibrated scale.
        """
        scores = self.scorer(questioned, known).mean(axis=(0, 1))
        resampled = self.lrs["resampled"] @ np.append(scores, 1)
        return np.append(self.basis.validation.calibration(scores), resampled)

    def stored(self) -> Arrays:
        return arrays.prefixed("trials", self.data.arrays) | arrays.prefixed("lrs", self.lrs)


def conclude(
    comparison: Comparison, weighed: Sequence[tuple[Pairing, Scales, Array]], limit: float
) -> Comparison:
    """Average the references' log LRs, and hold them within the tightest bounds and +-`limit`."""
    validations = [scales.basis.validation for _, scales, _ in weighed]
    lower = max(-limit, *(one.log10_bounds[0] for one in validations))
    upper = min(limit, *(one.log10_bounds[1] for one in validations))

    def bounded(log10_lr: float) -> float:
        return min(max(float(log10_lr), lower), upper)

    unbounded, *resampled = np.mean([values for _, _, values in weighed], axis=0).tolist()
    low, high = np.quantile(resampled, [0.025, 0.975])
    weakest = max((scales for _, scales, _ in weighed), key=lambda s: s.basis.validation.cllr)
    alone = {
        pairing.reference_id: replace(pairing, log10_lr=bounded(values[0]), basis=scales.number)
        for pairing, scales, values in weighed
    }
    return replace(
        comparison,
        log10_lr=bounded(unbounded),
        validation=weakest.basis.validation,
        basis=weakest.number,
        log10_lr_unbounded=unbounded,
        log10_bounds=(lower, upper),
        bound_hit=bounded(unbounded) != unbounded,
        log10_interval=(bounded(low), bounded(high)),
        references=tuple(alone.get(one.reference_id, one) for one in comparison.references),
    )
