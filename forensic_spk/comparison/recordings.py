"""Making each case recording ready to be weighed, or finding why it cannot be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from forensic_spk.api import Array, Arrays
from forensic_spk.audio import conditions
from forensic_spk.audio.conditions import UNTOUCHED
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.recording import REVISION, Recording, Voice
from forensic_spk.audio.simulate import Degradation, degraded
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.results import Examined, Treatment
from forensic_spk.diarization.guard import guard_key, holds_several_voices
from forensic_spk.parallel import pmap
from forensic_spk.populations.cuts import LEAST_DEGRADED_S
from forensic_spk.populations.matching import Matcher
from forensic_spk.remarks import remark
from forensic_spk.storage import arrays, files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems import gauge, pieces
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System

Load = Callable[[Examined], Recording]
SEVERAL_VOICES = "several-voices"
CASE_SLACK_DB = 8.0
"""A case recording gets noise only when it is this much cleaner than the population."""


@dataclass(frozen=True)
class Prepared:
    examined: Examined
    fingerprint: Array
    portions: list[Pieces]
    """As from `represent`."""


def prepare(
    matcher: Matcher,
    plan: Plan,
    recordings: Sequence[Examined],
    tasks: Sequence[Task],
    load: Load,
    store: Cache | None,
    *,
    halves: bool,
) -> list[Prepared]:
    """Each recording, with all that `Examined` holds. `store` must lie inside their case."""
    alone = {task.exhibits[0] for task in tasks if halves and len(task.exhibits) == 1}
    settled = [_settle(matcher, plan, one, halves=one.id in alone) for one in recordings]
    analyse = partial(_analyse, matcher.system, load, store)
    prepared = list(pmap(analyse, settled, "Analysing recordings", local=True))
    references = {one for task in tasks for one in task.references}
    questioned = {one for task in tasks for one in task.exhibits}
    known = [one for one in prepared if one.examined.id in references]
    index = Index([one.fingerprint for one in known])

    def with_copies(one: Prepared) -> Prepared:
        if (own := one.examined).id not in questioned:
            return one
        found = set(index.copies(one.fingerprint))
        copies = (
            k.examined.id
            for n, k in enumerate(known)
            if n in found or k.examined.sha256 == own.sha256
        )
        return replace(one, examined=replace(own, copies=tuple(c for c in copies if c != own.id)))

    return list(pmap(with_copies, prepared, local=True))


def represent(system: System, examined: Examined, voice: Voice) -> list[Pieces]:
    """The pieces of the whole, then of any halves. Nothing where too little speech remains."""

    @cache
    def treated(steps: Degradation, window_s: float) -> tuple[Voice, Arrays]:
        own = degraded(voice, steps, examined.seed)
        enough = own.net_speech_s >= LEAST_DEGRADED_S
        return own, pieces.represent_windows(system, own, window_s) if enough else {}

    def portion(treatment: Treatment, start: float, end: float) -> Pieces | None:
        speech_s = treatment.cell.speech_s
        own, windows = treated(treatment.steps, pieces.window_s(speech_s))
        count, net_s = pieces.count(windows) if windows else 0, own.net_speech_s
        # An odd window in the middle serves both halves.
        first, last = int(start * count), count - int((1 - end) * count)
        if last - first < 2:
            return None
        own = own.portion(start * net_s, end * net_s)
        return pieces.pool(system, pieces.between(windows, first, last), speech_s, own)

    if not (examined.treatment and (whole := portion(examined.treatment, 0, 1))):
        return []
    half = examined.half_treatment
    first, second = (portion(half, 0, 0.5), portion(half, 0.5, 1)) if half else (None, None)
    return [whole, first, second] if first and second else [whole]


def judged(examined: Examined, portions: Sequence[Pieces]) -> Examined:
    """With the odds on its speaker's sex."""
    if not portions:
        return examined
    along = float(portions[0].gauged["sex"].mean())
    odds = gauge.log10_odds_female(along, examined.description.quality.pitch_hz)
    return replace(examined, log10_odds_female=round(odds, 3))


def stored(portions: Sequence[Pieces]) -> Arrays:
    return {
        f"{n}/{name}": rows for n, one in enumerate(portions) for name, rows in one.stored().items()
    }


def restored(content: Arrays) -> list[Pieces]:
    count = sum(name.endswith("/gauged/sex") for name in content)
    return [Pieces.restored(arrays.under(str(n), content)) for n in range(count)]


def _analyse(system: System, load: Load, store: Cache | None, examined: Examined) -> Prepared:
    guarded = examined.treatment is not None and not examined.selection.one_voice

    def make() -> tuple[bool, Arrays]:
        recording = load(examined)
        several = guarded and holds_several_voices(recording.voice)
        own = _seeded(examined, recording.fingerprint)
        portions = [] if several else represent(system, own, recording.voice)
        return several, {"print": recording.fingerprint, **stored(portions)}

    if store:
        audio = (examined.sha256, examined.selection, examined.description.left_out, REVISION)
        method = (system.sha256, gauge.key(), guarded and guard_key())
        key = files.digest(audio, method, examined.treatment, examined.half_treatment)
        several, content = store.fetch(key, bool, make)
    else:
        several, content = make()
    portions, unusable = restored(content), examined.unusable
    if several:
        unusable = remark(
            SEVERAL_VOICES,
            "{name} seems to hold several voices. Select one (fspk diarize proposes turns), or "
            "listen and state --one-voice.",
            name=examined.name,
        )
    elif not (unusable or portions):
        unusable = remark("unclear", "{name} has too little clear speech.", name=examined.name)
    examined = replace(_seeded(examined, content["print"]), unusable=unusable)
    return Prepared(judged(examined, portions), content["print"], portions)


def _seeded(examined: Examined, fingerprint: Array) -> Examined:
    """By its sound: lossless copies get the same noise and room, and two recordings never do."""
    return replace(examined, seed=files.sha256(fingerprint.tobytes())[:16])


def _settle(matcher: Matcher, plan: Plan, examined: Examined, *, halves: bool) -> Examined:
    """With its treatment, or why it has none."""
    quality = examined.description.quality
    wanted = conditions.as_stated(conditions.on_grid(quality), plan.stated_for(examined.speaker))
    label = plan.known_condition if examined.speaker else plan.questioned_condition
    if reason := conditions.unmatchable(examined.name, quality):
        return replace(examined, unusable=reason)
    if not (whole := _treatment(matcher, quality, wanted, label)):
        reason = remark(
            "unmatched",
            "The built-in population cannot be matched to {name}. Use a population of audio.",
            name=examined.name,
        )
        return replace(examined, unusable=reason)
    half = None
    # Shorter halves would need windows of their own, and so another pass over the population.
    if (
        halves
        and conditions.grid_duration(half_s := quality.net_speech_s / 2) >= 2 * pieces.WINDOW_S
    ):
        half = _treatment(matcher, replace(quality, net_speech_s=half_s), wanted, label)
    return replace(examined, treatment=whole, half_treatment=half)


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
