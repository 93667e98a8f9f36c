"""Turns: one speaker's, taken from a label file, and any, written to one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.facts import Selection, Turn, clock
from forensic_spk.errors import SourceError
from forensic_spk.sources.folders import display_name
from forensic_spk.sources.label_formats import Interval, read_intervals
from forensic_spk.sources.lists import label_key
from forensic_spk.sources.textgrid import Tier, format_textgrid

PAST_THE_END_S = 2.0
"""Decoders differ a little on a recording's length, and a last label is often drawn loosely."""


def read_turns(path: Path, recording: str = "") -> list[Turn]:
    """With several tiers, a label is ``tier/text``."""
    intervals = _of_recording(path.name, read_intervals(path), recording)
    tiered = len({one.tier for one in intervals}) > 1
    return [
        Turn(one.start_s, one.end_s, f"{one.tier}/{one.text}" if tiered else one.text)
        for one in intervals
    ]


def select_in_file(path: Path, label: str, selection: Selection, audio: Path) -> Selection:
    """`select_turns`, for a recording whose length is not yet known."""
    from forensic_spk.audio.decoding.decode import decode

    name = display_name(audio)
    duration_s = decode(audio, name, selection.track or 1, selection.raw).format.duration_s
    return select_turns(path, label, selection, name, duration_s)


def select_turns(
    path: Path, label: str, selection: Selection, recording: str, duration_s: float
) -> Selection:
    """`selection` with the turns of that label as its ranges, less what another speaker overlaps.

    The label may be left out where the file has only one.
    """
    name = path.name
    intervals = _of_recording(name, read_intervals(path), recording)
    if (last_s := max(one.end_s for one in intervals)) > 1.02 * duration_s + PAST_THE_END_S:
        raise SourceError(
            f"{name} has a turn that ends at {last_s:g} s, far past the end of {recording} at "
            f"{clock(duration_s)}. Check that the times are seconds, and belong to this recording."
        )
    own, by_tier = _labelled(name, intervals, label)
    channel = _channel(name, own, intervals, selection.channel)
    heard = [one for one in intervals if channel is None or one.channel in (None, channel)]
    own = [one for one in own if channel is None or one.channel in (None, channel)]
    ranges = spans.difference(_spans(own), _other_speakers(own, heard, by_tier))
    if not len(ranges):
        raise SourceError(f"{name}: another speaker overlaps all the turns of {label!r}.")
    return replace(selection, channel=channel, ranges=tuple(map(tuple, ranges.round(6).tolist())))


def format_turns(
    turns: Sequence[Turn], suffix: str, recording: str, duration_s: float, channel: int = 1
) -> bytes:
    """The file's content, in the format that its `suffix` stands for."""
    match suffix.lower():
        case ".rttm":
            lines = [
                f"SPEAKER {_word(Path(recording).stem)} {channel} {t.start_s:.3f} "
                f"{t.end_s - t.start_s:.3f} <NA> <NA> {_word(t.label)} <NA> <NA>\n"
                for t in turns
            ]
        case ".txt":
            lines = [
                f"{t.start_s:.3f}\t{t.end_s:.3f}\t{' '.join(t.label.split())}\n" for t in turns
            ]
        case ".textgrid":
            lines = [format_textgrid(_tiers(turns), round(duration_s, 3))]
        case _:
            raise SourceError("Name the output .rttm, .TextGrid, or .txt for Audacity labels.")
    return "".join(lines).encode()


def _tiers(turns: Sequence[Turn]) -> list[Tier]:
    """One tier, or one for each label where turns overlap, which they cannot within a tier."""
    rows = sorted((round(t.start_s, 3), round(t.end_s, 3), t.label) for t in turns)
    if all(before[1] <= after[0] for before, after in pairwise(rows)):
        return [("speaker", rows)]
    labels = dict.fromkeys(row[2] for row in rows)
    return [(label, [row for row in rows if row[2] == label]) for label in labels]


def _word(text: str) -> str:
    return "_".join(text.split())


def _listed(labels: Iterable[str]) -> str:
    distinct = sorted(set(labels))
    return ", ".join(repr(one[:40]) for one in distinct[:12]) + ", ..." * (len(distinct) > 12)


def _spans(intervals: Iterable[Interval]) -> Array:
    return spans.merged((one.start_s, one.end_s) for one in intervals)


def _of_recording(name: str, intervals: list[Interval], recording: str) -> list[Interval]:
    """A recording is known by its name, in any folder and with any extension."""
    named = {other for one in intervals for other in one.recordings}
    if not recording and len({one.recordings for one in intervals}) == 1:
        return intervals
    stem = PureWindowsPath(recording).stem
    paths = {other: PureWindowsPath(other) for other in named}
    same = {other for other, path in paths.items() if _name_key(path.name) == _name_key(stem)}
    same |= {
        other
        for other, path in paths.items()
        if _name_key(path.stem) == _name_key(stem) and not path.suffix[1:].isdecimal()
    }
    if named and not same:
        raise SourceError(
            f"{name} names another recording than {recording}: {_listed(named)}. If these are its "
            f"turns all the same, write {_word(stem)} for that name in a copy of the file."
        )
    return [one for one in intervals if not one.recordings or same.intersection(one.recordings)]


def _name_key(text: str) -> str:
    return label_key(text.replace("_", " "))


def _labelled(name: str, intervals: list[Interval], label: str) -> tuple[list[Interval], bool]:
    """The intervals that `label` names, and whether it is the name of their tier."""
    tiers, texts = {one.tier for one in intervals}, {one.text for one in intervals}
    labels = _listed(tiers - {""}) + "; " * (tiers != {""}) + _listed(texts)
    if not label:
        if len(tiers) > 1 or len(set(map(label_key, texts))) > 1:
            raise SourceError(f"{name} has several labels: {labels}. Give --label.")
        return intervals, False
    wanted = label_key(label)
    by_text = [
        one
        for one in intervals
        if wanted in map(label_key, (one.text, one.speaker, f"{one.tier}/{one.text}"))
    ]
    by_tier = [one for one in intervals if label_key(one.tier) == wanted]
    if by_tier and (len(tiers) > 1 or not by_text):
        return by_tier, True
    if not by_text:
        raise SourceError(f"{name} has no label {label!r}. It has: {labels}.")
    return by_text, False


def _channel(
    name: str, own: list[Interval], intervals: list[Interval], asked: int | None
) -> int | None:
    channels = sorted({one.channel for one in own if one.channel})
    places = " and ".join(map(str, channels))
    if asked and channels and asked not in channels:
        raise SourceError(
            f"{name} puts {_listed(one.text for one in own)} on channel {places}, not on channel "
            f"{asked}. Change --channel, or correct the channel in a copy of the file."
        )
    if not asked and len(channels) > 1:
        raise SourceError(f"{name} has these turns on channels {places}. Give --channel.")
    # Most tools write channel 1 whatever they heard, so alone it chooses nothing.
    is_stated = channels and any(one.channel not in (None, 1) for one in intervals)
    return asked or (channels[0] if is_stated else None)


def _other_speakers(own: list[Interval], intervals: list[Interval], by_tier: bool) -> Array:
    """Where the rest of the intervals lie, but for those that only describe the same speech.

    Such are a heading that spans all of it, and a tier of words or sounds under most of it.
    """
    taken, tiers, ours = set(own), {one.tier for one in own}, _spans(own)
    speakers = {label_key(one.speaker) for one in own}
    groups: dict[tuple[str, str], list[Interval]] = {}
    for one in intervals:
        is_same = one in taken or (one.speaker and label_key(one.speaker) in speakers)
        if not is_same and (by_tier or one.speaker or one.tier in tiers):
            groups.setdefault((one.speaker, one.tier if by_tier else one.text), []).append(one)

    def describes(group: list[Interval]) -> bool:
        theirs = _spans(group)
        covered = spans.total(spans.intersection(ours, theirs)) / spans.total(ours)
        if not (by_tier and 0.5 < covered <= 0.95):
            return covered > 0.95
        rest = _spans(one for one in intervals if one.tier != group[0].tier)
        return spans.total(spans.difference(theirs, rest)) < 0.2 * spans.total(theirs)

    others = (group for (speaker, _), group in groups.items() if speaker or not describes(group))
    return _spans(one for group in others for one in group)
