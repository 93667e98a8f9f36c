"""Which of a file's channels and tracks to analyse, where that is beyond doubt."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from forensic_spk.audio import spans
from forensic_spk.audio.facts import Selection
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.recording import Recording, read_channels
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark

# Two microphones on one scene keep their balance. On an intercept, even with crosstalk, it swings
# by tens of decibels as the parties take turns.
BALANCE_DB = 12.0
WHOLE = Selection()


def load(
    path: Path, name: str | None = None, selection: Selection = WHOLE, scratch: Path | None = None
) -> Recording:
    """The one channel of `path` that holds the selected speech."""
    return choose(read_channels(path, name or path.name, selection, scratch), selection)


def choose(channels: list[Recording], selection: Selection) -> Recording:
    name = channels[0].name
    spoken = [one for one in channels if one.has_speech]
    if not spoken:
        if not any(one.acoustics.power.max() > 1e-12 for one in channels):
            raise AudioError(f"{name} is silent. Ask for a new copy, or check the channel.")
        where = " in the selected ranges" if selection.ranges else ""
        raise AudioError(f"{name} holds no speech{where}: only noise, tones or music were found.")
    if len(channels) == 1:
        return channels[0]
    # Whole decibels, so that the first of two equal channels wins on any machine.
    best = max(spoken, key=lambda one: round(one.quality.snr_db))
    if not all(_same_speech(best, other) for other in spoken if other is not best):
        tracks = sorted({one.track for one in spoken})
        word = "track" if len(tracks) > 1 else "channel"
        numbers = tracks if len(tracks) > 1 else [one.channel for one in spoken]
        options = " or ".join(f"--{word} {number}" for number in numbers)
        raise AudioError(
            f"{name} has different speech on its {len(numbers)} {word}s. Choose one with {options}."
        )
    if finding := _reason(best, [one for one in spoken if one is not best]):
        return replace(best, file_findings=(*best.file_findings, finding))
    return best


def _same_speech(first: Recording, second: Recording) -> bool:
    count = min(len(first.acoustics.power), len(second.acoustics.power))
    levels = np.array([10 * np.log10(r.acoustics.power[:count] + 1e-20) for r in (first, second)])
    either = spans.merged(np.vstack([first.voice.spans, second.voice.spans]))
    levels = levels[:, spans.contains(either, first.acoustics.times_s[:count])]
    loud = (levels >= np.quantile(levels, 0.7, axis=1, keepdims=True)).any(axis=0)
    low, high = np.quantile(levels[0, loud] - levels[1, loud], [0.05, 0.95])
    if high - low < 1:
        return True
    return bool(high - low < BALANCE_DB and Index([first.fingerprint]).copies(second.fingerprint))


def _reason(best: Recording, others: list[Recording]) -> Remark | None:
    place = f"channel {best.channel}" + (f" of track {best.track}" * (best.format.tracks > 1))
    if not others:
        return Remark("one-channel", f"Only {place} holds speech, so it was analysed.")
    start_s = best.voice.spans[0, 0]
    ours, theirs = (one.voice.signal.read(start_s, start_s + 20) for one in (best, others[0]))
    count = min(len(ours), len(theirs))
    ours, theirs = ours[:count], theirs[:count]
    correlation = ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-20)
    if correlation < -0.9:
        return Remark("inverted", f"The channels are in opposite phase; {place} was analysed.")
    if correlation < 0.999:
        return Remark("stereo", f"The channels hold the same speech; {place} is the cleanest.")
    return None
