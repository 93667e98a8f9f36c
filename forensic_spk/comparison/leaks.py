"""Checks that the population is independent of the system's training and of the case."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from forensic_spk.audio.fingerprint import Index
from forensic_spk.comparison.backend import Scorer
from forensic_spk.comparison.recordings import Prepared
from forensic_spk.comparison.weigher import Weigher
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Side
from forensic_spk.populations.population import Population
from forensic_spk.remarks import Remark, remark
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System

PRINTS_AT_ONCE = 16
"""So few stay in the processor's cache while every case recording is looked for among them."""


def trained_on(system: System, population: Population) -> dict[str, Remark]:
    """Population speakers whom the system was trained on, each with the reason."""
    training = system.spec.training
    if training is None:
        return {}
    names, hashes = {name.casefold() for name in training.speakers}, set(training.recordings)
    found = {}
    for member in population.members:
        if member.file.sha256[:16] in hashes:
            found[member.speaker] = remark(
                "trained-on",
                "{speaker} was left out, because the system was trained on their recordings.",
                speaker=member.speaker,
            )
        elif member.speaker.casefold() in names and member.speaker not in found:
            found[member.speaker] = remark(
                "trained-on-name",
                "{speaker} was left out, because the system was trained on a speaker of that name.",
                speaker=member.speaker,
            )
    return found


def in_the_case(population: Population, prepared: Sequence[Prepared]) -> dict[str, Remark]:
    """Population speakers who share a name with a suspect, or audio with a case recording."""
    members, suspects = population.members, {one.examined.speaker.casefold() for one in prepared}
    found = {
        name: remark(
            "suspects-name",
            "{speaker} was left out, because a suspect has that name.",
            speaker=name,
        )
        for name in dict.fromkeys(member.speaker for member in members)
        if name.casefold() in suspects
    }

    def copies_among(start: int) -> list[list[int]]:
        index = Index(population.fingerprints[start : start + PRINTS_AT_ONCE])
        return [[start + number for number in index.copies(one.fingerprint)] for one in prepared]

    each = pmap(copies_among, range(0, len(members), PRINTS_AT_ONCE), local=True)
    for one, *groups in zip(prepared, *each, strict=True):
        numbers = chain(*groups)
        same_file = (m for m in members if m.file.sha256 == one.examined.sha256)
        for member in (*same_file, *(members[number] for number in numbers)):
            found[member.speaker] = remark(
                "audio-in-case",
                "{speaker} was left out, because their audio is also in {name}.",
                speaker=member.speaker,
                name=one.examined.name,
            )
    return found


def resembling(weigher: Weigher, side: Side, suspect: str, known: Pieces) -> Remark | None:
    """The population speaker, if any, for whom a suspect's recording is strong evidence.

    The LR must be twice the number of speakers among whom one could stand out by chance. `side` is
    the weigher's questioned one.
    """
    calibration, numbers = weigher.basis.validation.calibration, weigher.data.speakers[0]
    assert side.pieces
    scores = weigher.scorer(side.pieces, known).mean(axis=1)[:, : len(calibration.weights)]
    nearest = numbers[calibration(scores).argmax()]
    rows = np.flatnonzero(numbers == nearest)
    # Scored again as a stranger: a speaker's own place in the cohort would hide them.
    held = np.arange(len(weigher.data.female)) == nearest
    scorer = Scorer(weigher.system, weigher.data, weigher.basis.sex, held)
    scores = scorer(side.pieces.take(rows), known).mean(axis=(0, 1))[: len(calibration.weights)]
    if calibration(scores) <= math.log10(2 * len(weigher.data.female)):
        return None
    return remark(
        "look-alike",
        "Population speaker {speaker} sounds much like {suspect}. If they are one person, take "
        "that speaker out of the population.",
        speaker=side.members[rows[0]].speaker,
        suspect=suspect,
    )
