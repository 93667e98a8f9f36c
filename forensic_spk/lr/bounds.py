"""How large an LR a validation can support (ELUB: Vergeer et al. 2016)."""

import numpy as np

from forensic_spk.api import Array

STEPS_PER_DECADE = 100


def elub(same: Array, different: Array) -> tuple[float, float]:
    """The empirical lower and upper bounds, as log10 LRs.

    Going outward from LR 1, each is the last threshold at which deciding by these LRs costs no
    more than ignoring them, after one misleading trial of each kind is added.
    """
    same, different = np.sort(same), np.sort(different)
    lowest = max(min(same[0], different[0]), -np.log10(len(same) + 1))
    highest = min(max(same[-1], different[-1]), np.log10(len(different) + 1))

    def last_useful(sign: int, steps: int) -> float:
        thresholds = sign * np.arange(max(steps, 0) + 1) / STEPS_PER_DECADE
        misses = np.searchsorted(same, thresholds, side="right") + 1
        false_alarms = len(different) - np.searchsorted(different, thresholds, side="right") + 1
        odds = 10**thresholds
        cost = misses / (len(same) + 1) + odds * false_alarms / (len(different) + 1)
        useless = np.append(cost > np.minimum(odds, 1), True)
        return float(thresholds[max(int(useless.argmax()) - 1, 0)]) + 0.0

    return (
        last_useful(-1, -int(np.floor(lowest * STEPS_PER_DECADE))),
        last_useful(1, int(np.floor(highest * STEPS_PER_DECADE)) + 1),
    )


def largest_supported(speakers: int) -> float:
    """No validation on that many speakers supports a larger log10 LR."""
    return float(np.log10(max(speakers * (speakers - 1) // 2, 1)))


def supported(
    same: Array, different: Array, repeat_speakers: int, speaker_pairs: int
) -> tuple[float, float]:
    """ELUB, held within what is independent in the trials.

    Below 1, that is the speakers who have a same-speaker trial. Above 1, it is the distinct pairs.
    """
    lower, upper = elub(same, different)
    return max(lower, -float(np.log10(repeat_speakers))), min(upper, float(np.log10(speaker_pairs)))
