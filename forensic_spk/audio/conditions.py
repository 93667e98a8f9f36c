"""Rounding a recording's conditions to a grid, and the steps from one condition to another."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from forensic_spk.audio.codecs import CODECS
from forensic_spk.audio.facts import Quality
from forensic_spk.audio.quality import CLIPPED, NARROWBAND_HZ
from forensic_spk.audio.simulate import Degradation
from forensic_spk.errors import FspkError
from forensic_spk.remarks import Remark, remark

DURATIONS_S = (3.0, 4.0, 6.0, 8.0, 12.0, 24.0, 48.0)
LEAST_FOR_LR_S = DURATIONS_S[0]
CLEAN_DB = 25.0
NOISE_LEVELS_DB = {CLEAN_DB: None, 14.0: 20.0, 7.5: 10.0, -math.inf: 5.0}
"""From each measured level up, the level that the population is brought to."""
NOISIEST_DB = 2.5
NARROWEST_HZ = (900, 2000)
DRY_S = 0.33
"""Under this, reverberation cannot be told from the way speech, or babble, itself dies away."""
REVERBS_S = (0.4, 0.6, 0.9, 1.4)
MOST_REVERB_S = 2.0
SEVERITY = {"none": 0, "g711": 1, "opus": 2, "mp3": 2, "aac": 2, "gsm": 3, "amr": 3}
UNTOUCHED = Degradation()


@dataclass(frozen=True)
class Cell:
    """The condition in which the population stands in for one side of a comparison."""

    speech_s: float
    condition: Degradation
    label: str = ""
    """Only population recordings with this value in their condition column are used."""


def grid_duration(net_speech_s: float) -> float:
    return max((d for d in DURATIONS_S if d <= 1.1 * net_speech_s), default=DURATIONS_S[0])


def on_grid(quality: Quality) -> Degradation:
    """The grid is coarse: finer steps cost a pass over the population each, and move no LR."""
    low_hz, high_hz, codec = 600 * (quality.low_hz >= 550), 8000, quality.codec
    if quality.high_hz < NARROWBAND_HZ:
        low_hz, high_hz = (
            low_hz or 300 * (quality.low_hz >= 190),
            2400 if quality.high_hz < 3000 else 3400,
        )
        high_hz = 4000 if high_hz == 3400 and not low_hz else high_hz
        # A narrowband file rarely shows what it went through: most calls cross a mobile network.
        codec = codec if SEVERITY[codec] == 2 else "gsm"
    reverb_s = min(REVERBS_S, key=lambda step: abs(step - quality.reverb_s) / step)
    return Degradation(
        reverb_s=0.0 if quality.reverb_s < DRY_S else reverb_s,
        snr_db=next(level for edge, level in NOISE_LEVELS_DB.items() if quality.snr_db >= edge),
        low_hz=low_hz,
        high_hz=high_hz,
        clipped=quality.clipped_fraction > CLIPPED,
        codec=codec,
    )


def unmatchable(name: str, quality: Quality) -> Remark | None:
    """Why no LR can rest on a recording, whatever the population, if that is so."""
    if quality.net_speech_s < LEAST_FOR_LR_S:
        return remark(
            "too-short",
            "{name} has {seconds} s of speech, and an LR needs {least} s.",
            name=name,
            seconds=math.floor(10 * quality.net_speech_s) / 10,
            least=f"{LEAST_FOR_LR_S:g}",
        )
    if quality.snr_db < NOISIEST_DB:
        return remark(
            "too-noisy",
            "The population cannot be matched to {name}: its noise is about as loud as its speech "
            "({level} dB).",
            name=name,
            level=f"{quality.snr_db:.0f}",
        )
    if quality.low_hz > NARROWEST_HZ[0] or quality.high_hz < NARROWEST_HZ[1]:
        return remark(
            "too-narrow",
            "The population cannot be matched to {name}: its speech covers only {low} to "
            "{high} Hz.",
            name=name,
            low=quality.low_hz,
            high=quality.high_hz,
        )
    if quality.reverb_s > MOST_REVERB_S:
        return remark(
            "too-reverberant",
            "The population cannot be matched to {name}: its reverberation lasts over {time} s.",
            name=name,
            time=f"{MOST_REVERB_S:g}",
        )
    return None


def as_stated(condition: Degradation, statements: Sequence[str]) -> Degradation:
    """`condition` with the examiner's ``NAME=VALUE`` statements in place of what was measured."""
    values = dataclasses.asdict(condition)
    for text in statements:
        name, equals, value = (word.strip().lower() for word in text.partition("="))
        if not equals or name not in values:
            raise FspkError(f"Cannot state {text!r}. Write NAME=VALUE with: {', '.join(values)}.")
        words = {"clean": None, "yes": True, "no": False}
        values[name] = words.get(value, value.replace(",", "."))
    try:
        stated = msgspec.convert(values, Degradation, strict=False)
    except msgspec.ValidationError as error:
        raise FspkError(f"Bad condition: {str(error).replace('$.', '')}.") from error
    in_range = 0 <= stated.low_hz <= NARROWEST_HZ[0] and NARROWEST_HZ[1] <= stated.high_hz <= 8000
    if not (
        in_range
        and stated.codec in CODECS
        and (stated.reverb_s == 0 or 0.05 <= stated.reverb_s <= 3)
        and 0 <= (stated.snr_db or 0) <= 60
    ):
        raise FspkError(
            "A stated condition needs low_hz 0 to 900, high_hz 2000 to 8000, snr_db 0 to 60 or "
            f"clean, reverb_s 0.05 to 3, and a codec among {', '.join(CODECS)}."
        )
    return stated


def steps_to(target: Degradation, quality: Quality, slack_db: float = 3.0) -> Degradation:
    """What must still be done to a recording of that quality to reach `target`."""
    own = on_grid(quality)
    steps = Degradation(clipped=target.clipped and not own.clipped)
    if target.reverb_s > max(own.reverb_s, quality.reverb_s):
        steps = replace(steps, reverb_s=target.reverb_s)
    if target.snr_db is not None and quality.snr_db > target.snr_db + slack_db:
        steps = replace(steps, snr_db=target.snr_db, noise=target.noise)
    band = target.low_hz > own.low_hz or target.high_hz < own.high_hz
    # Noise and echo spread outside a band, which must then be cut again.
    if band or steps != UNTOUCHED:
        steps = replace(steps, low_hz=target.low_hz * band, high_hz=target.high_hz)
    if SEVERITY[target.codec] > SEVERITY[own.codec]:
        steps = replace(steps, codec=target.codec, high_hz=target.high_hz)
    return steps


def shortfalls(quality: Quality, target: Degradation) -> list[str]:
    """The ways in which a recording is already clearly worse than `target`."""
    own = on_grid(quality)
    worse = {
        "narrower": own.high_hz < 0.65 * target.high_hz or own.low_hz > target.low_hz + 200,
        "noisier": quality.snr_db < (target.snr_db or CLEAN_DB) - 6,
        "reverberant": quality.reverb_s > 1.25 * max(target.reverb_s, DRY_S),
        "coded": SEVERITY[own.codec] > SEVERITY[target.codec] + 1,
        "clipped": own.clipped and not target.clipped,
    }
    return [words for words, holds in worse.items() if holds]


def worst_of(first: Degradation, second: Degradation) -> Degradation:
    levels = [one.snr_db for one in (first, second) if one.snr_db is not None]
    return replace(
        first,
        reverb_s=max(first.reverb_s, second.reverb_s),
        snr_db=min(levels, default=None),
        low_hz=max(first.low_hz, second.low_hz),
        high_hz=min(first.high_hz, second.high_hz),
        codec=max(first.codec, second.codec, key=SEVERITY.__getitem__),
    )


def described(steps: Degradation) -> tuple[Remark, ...]:
    """A phrase for each step."""
    level = f"{steps.snr_db or 0:g}"
    noise = {
        "mixed": remark("noise", "noise at {level} dB", level=level),
        "babble": remark("noise", "babble at {level} dB", level=level),
        "steady": remark("noise", "steady noise at {level} dB", level=level),
    }
    phrases = (
        (steps.low_hz > 0 or steps.high_hz < 8000)
        and remark("band", "{low} to {high} Hz", low=steps.low_hz, high=steps.high_hz),
        steps.snr_db is not None and noise[steps.noise],
        steps.reverb_s > 0
        and remark("reverberation", "reverberation of {time} s", time=f"{steps.reverb_s:g}"),
        steps.clipped and remark("clipping", "clipping"),
        steps.codec == "amr" and remark("codec", "a stand-in for AMR"),
        steps.codec not in ("none", "amr") and remark("codec", "{name}", name=steps.codec.upper()),
    )
    return tuple(one for one in phrases if one) or (remark("clean", "clean wideband"),)


def in_words(steps: Degradation) -> str:
    return ", ".join(one.message for one in described(steps))
