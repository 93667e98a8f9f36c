"""Checks that the population is independent of the system's training and of the case."""

import math
from collections.abc import Sequence

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.fingerprint import Index
from forensic_spk.comparison.backend import Scorer
from forensic_spk.comparison.results import Examined
from forensic_spk.comparison.specimens import Pieces
from forensic_spk.comparison.weighing import Scales
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Matcher, Side
from forensic_spk.populations.population import Population
from forensic_spk.systems.system import System


def trained_on(system: System, population: Population) -> dict[str, str]:
    """Population speakers whom the system was trained on, each with the reason."""
    training = system.spec.training
    if training is None:
        return {}
    names, hashes = {name.casefold() for name in training.speakers}, set(training.recordings)
    found = {}
    for member in population.members:
        if member.file.sha256[:16] in hashes:
            found[member.speaker] = "the system was trained on their recordings"
        elif member.speaker.casefold() in names:
            found.setdefault(member.speaker, "the system was trained on a speaker of that name")
    return found


def in_the_case(matcher: Matcher, recordings: Sequence[tuple[Examined, Array]]) -> dict[str, str]:
    """Population speakers who share a name with a suspect, or audio with a case recording."""
    members = matcher.population.members
    suspects = {examined.speaker.casefold() for examined, _ in recordings}
    found = {
        m.speaker: "a suspect has that name" for m in members if m.speaker.casefold() in suspects
    }
    index = Index(matcher.population.fingerprints)
    copies = pmap(index.copies, [fingerprint for _, fingerprint in recordings], local=True)
    for (examined, _), numbers in zip(recordings, copies, strict=True):
        same_file = (m for m in members if m.file.sha256 == examined.sha256)
        for member in (*same_file, *(members[number] for number in numbers)):
            found[member.speaker] = f"their audio is also in {examined.name}"
    return found


def resembling(scales: Scales, side: Side, known: Pieces) -> list[str]:
    """The population speaker, if any, for whom a suspect's recording is strong evidence.

    The LR must be twice the number of speakers among whom one could stand out by chance.
    """
    calibration, numbers = scales.basis.validation.calibration, scales.data.speakers[0]
    nearest = numbers[calibration(scales.scorer(side.parts, known).mean(axis=1)).argmax()]
    rows = np.flatnonzero(numbers == nearest)
    # Scored again as a stranger: a speaker's own place in the cohort would hide them.
    scorer = Scorer(scales.system, scales.data, without=nearest)
    scores = scorer([[own[row] for row in rows] for own in side.parts], known)
    stands_out = calibration(scores.mean(axis=(0, 1))) > math.log10(2 * len(scales.data.female))
    return [side.members[rows[0]].speaker] if stands_out else []
