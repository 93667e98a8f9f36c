"""Which of a file's channels and tracks to analyse, where that is beyond doubt."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from forensic_spk.audio import spans
from forensic_spk.audio.decoding.decode import decode
from forensic_spk.audio.facts import Description, Selection
from forensic_spk.audio.fingerprint import Index
from forensic_spk.audio.recording import Recording, read_channels
from forensic_spk.errors import AudioError
from forensic_spk.remarks import Remark, remark

# Two microphones on one scene keep their balance. On an intercept, even with crosstalk, it swings
# by tens of decibels as the parties take turns.
BALANCE_DB = 12.0
WHOLE = Selection()


def load(
    path: Path, name: str | None = None, selection: Selection = WHOLE, scratch: Path | None = None
) -> Recording:
    """The one channel of `path` that holds the selected speech."""
    return choose(read_channels(path, name or path.name, selection, scratch), selection)


def on_file_clock(
    path: Path, name: str, selection: Selection, measured: Description, scratch: Path | None = None
) -> Selection:
    """The same audio as `selection` chose when revision 1 gave `measured`.

    That revision counted time from the first sample, and read only the first of joined files.
    """
    if not selection.ranges:
        return selection
    decoded = decode(path, name, measured.track, selection.raw, scratch)
    start_s, old_s = decoded.format.start_s, measured.format.duration_s
    joins_s = [t for one in decoded.findings if one.code == "joined" for t, _ in one.places]
    same_length = abs(decoded.format.duration_s - start_s - old_s) < 0.1
    if not (same_length or any(abs(end_s - start_s - old_s) < 0.3 for end_s in joins_s)):
        raise AudioError(
            f"The times in {name} have changed since its ranges were selected, as its timestamps "
            "are now read more closely. Listen, and select the ranges again."
        )
    if same_length and not start_s:
        return selection
    moved = (np.minimum(selection.ranges, old_s) + start_s).round(3)
    return replace(selection, ranges=tuple(map(tuple, moved.tolist())))


def choose(channels: list[Recording], selection: Selection) -> Recording:
    name = channels[0].name
    spoken = [one for one in channels if one.has_speech]
    if not spoken:
        if not any(one.acoustics.power.max() > 1e-12 for one in channels):
            raise AudioError(f"{name} is silent. Ask for a new copy, or check the channel.")
        where = " in the selected ranges" if selection.ranges else ""
        if all(any(one.code == "leak" for one in channel.left_out) for channel in channels):
            raise AudioError(
                f"Channel {channels[0].channel} of {name} holds no speech{where} but a fainter "
                "copy of another channel's. Check the channel."
            )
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
    findings = list(best.file_findings)
    if len({one.track for one in channels}) > 1:
        findings.append(
            remark(
                "track",
                "Track {track} was analysed. No other that was read holds different speech.",
                track=best.track,
            )
        )
    others = [one for one in spoken if one.track == best.track and one is not best]
    if best.format.channels > 1 and not selection.channel and (finding := _reason(best, others)):
        findings.append(finding)
    return replace(best, file_findings=tuple(findings))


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
    if not others:
        return remark(
            "one-channel",
            "Only channel {channel} has speech of its own, so it was analysed.",
            channel=best.channel,
        )
    start_s = best.voice.spans[0, 0]
    ours, theirs = (one.voice.signal.read(start_s, start_s + 20) for one in (best, others[0]))
    count = min(len(ours), len(theirs))
    ours, theirs = ours[:count], theirs[:count]
    correlation = ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-20)
    if correlation < -0.9:
        return remark(
            "inverted",
            "The channels are in opposite phase; channel {channel} was analysed.",
            channel=best.channel,
        )
    if correlation < 0.999:
        return remark(
            "stereo",
            "The channels hold the same speech; channel {channel} is the cleanest.",
            channel=best.channel,
        )
    return None
