"""Making each case recording ready to be weighed, or finding why it cannot be."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from forensic_spk.audio import conditions
from forensic_spk.audio.conditions import LEAST_FOR_LR_S, UNTOUCHED
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.simulate import Degradation
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.results import Examined, Treatment
from forensic_spk.comparison.specimens import Derived, Specimen, derive
from forensic_spk.parallel import pmap
from forensic_spk.populations.matching import Matcher
from forensic_spk.storage.cache import Cache
from forensic_spk.systems.store import open_system
from forensic_spk.systems.system import System

CASE_SLACK_DB = 8.0
"""A case recording gets noise only when it is this much cleaner than the population."""


@dataclass(frozen=True)
class Prepared:
    examined: Examined
    sex: str
    derived: Derived
    unusable: str
    """Why no LR can rest on it, if that is so."""
    note: str


def prepare(
    matcher: Matcher,
    plan: Plan,
    specimens: Sequence[Specimen],
    store: Cache | None,
    *,
    halves: bool,
) -> list[Prepared]:
    """A specimen with no speaker is questioned. `halves` also prepares each half of those."""
    settled = [_settle(matcher, plan, one, halves) for one in specimens]
    task = partial(derive, matcher.system, _guard(matcher.system), store)
    found = pmap(task, [specimen for specimen, _, _ in settled], "Analysing recordings", local=True)
    prepared = []
    for (specimen, unusable, note), derived in zip(settled, found, strict=True):
        name = specimen.examined.name
        if derived.several_voices:
            unusable = (
                f"{name} seems to hold several voices. Select one (fspk diarize proposes turns), "
                "or listen and state --one-voice."
            )
        elif not unusable and not derived.pieces[0]:
            unusable = f"{name} has too little clear speech."
        prepared.append(Prepared(specimen.examined, specimen.sex, derived, unusable, note))
    return prepared


def _settle(
    matcher: Matcher, plan: Plan, specimen: Specimen, halves: bool
) -> tuple[Specimen, str, str]:
    """The specimen with its treatment, why it has none, and any note for the result."""
    examined, quality = specimen.examined, specimen.examined.description.quality
    label, stated = (
        (plan.known_condition, plan.known_as)
        if examined.speaker
        else (plan.questioned_condition, plan.questioned_as)
    )
    wanted = conditions.as_stated(conditions.on_grid(quality), stated)
    if quality.net_speech_s < LEAST_FOR_LR_S:
        seconds = math.floor(10 * quality.net_speech_s) / 10
        return (
            specimen,
            f"{examined.name} has {seconds} s of speech, and an LR needs {LEAST_FOR_LR_S:g} s.",
            "",
        )
    why = conditions.beyond_matching(quality)
    if why or not (whole := _treatment(matcher, quality, wanted, label)):
        why = why or f"it has {conditions.in_words(wanted)}, which needs a population of audio"
        return specimen, f"The population cannot be matched to {examined.name}: {why}.", ""
    half = None
    if halves and not examined.speaker and quality.net_speech_s >= 2 * LEAST_FOR_LR_S:
        half = _treatment(
            matcher, replace(quality, net_speech_s=quality.net_speech_s / 2), wanted, label
        )
    worse = " and ".join(conditions.shortfalls(quality, wanted))
    note = f"{examined.name} measures {worse}, against the condition that the examiner states."
    examined = replace(examined, treatment=whole, half_treatment=half)
    return replace(specimen, examined=examined), "", note if worse and stated else ""


def _treatment(
    matcher: Matcher, quality: Quality, wanted: Degradation, label: str
) -> Treatment | None:
    if (cell := matcher.cell(quality, wanted, label)) is None:
        return None
    if (reached := matcher.reached(cell)) == wanted:
        return Treatment(cell, UNTOUCHED)
    # Two clean recordings would stand out together from a degraded population.
    quality = replace(quality, reverb_s=wanted.reverb_s)
    return Treatment(cell, conditions.steps_to(reached, quality, CASE_SLACK_DB))


def _guard(system: System) -> System:
    """The system that listens for several voices: one for which a threshold is known."""
    is_preset = system.spec.name == "classic" or system.spec.parts[0].name == "onnx+cosine"
    return system if is_preset else open_system("classic")
