"""fspk inspect"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.casework.inspection import Inspection

SHOWN_LEFT_OUT = 12


def inspect(
    files: o.Files,
    picture: Annotated[
        Path | None,
        Option(metavar="FILE.png", help="Draw one file's waveform, spectrogram, speech and turns."),
    ] = None,
    speech: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write one file's speech as .rttm, .TextGrid or Audacity .txt."
        ),
    ] = None,
    phonetics: Annotated[
        bool, Option("--phonetics", help="Add pitch and formants (the phonetics extra).")
    ] = False,
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    segments: o.Segments = None,
    label: o.Label = "",
    codec: o.Codec = "",
    rate: o.Rate = None,
    json: o.Json = False,
) -> None:
    """Show format, integrity, speech and quality, and whether a file can be compared.

    Example: fspk inspect call.amr --picture call.png
    """
    from forensic_spk.casework.inspection import inspect_all, inspect_into, speech_labels

    if (picture or speech or segments) and (len(files) > 1 or files[0].is_dir()):
        raise BadParameter("--picture, --speech and --segments take one recording.")
    chosen = o.selection(track, channel, ranges, segments, label, codec, rate, recording=files[0])
    with terminal.working():
        if picture or speech:
            from forensic_spk.report.pictures import recording_picture

            makers = {picture: recording_picture, speech: speech_labels}
            outputs = {path: make for path, make in makers.items() if path}
            found = [inspect_into(outputs, files[0], chosen, phonetics=phonetics)]
        else:
            found = inspect_all(files, chosen, phonetics=phonetics)
    if json:
        terminal.emit({"recordings": found})
    else:
        _show_inspections(found)
    for one in found:
        if one.refused:
            terminal.error(one.verdict)
    if any(one.refused for one in found):
        raise Exit(1)
    if not json:
        terminal.suggest("fspk compare QUESTIONED KNOWN, or fspk case new DIR")


def _show_inspections(found: list["Inspection"]) -> None:
    from forensic_spk.audio.facts import clock

    rows = [
        (
            one.name,
            f"{form.codec}, {form.rate_hz / 1000:g} kHz, {form.channels} ch",
            clock(form.duration_s),
            f"{quality.net_speech_s:.1f} s",
            f"{quality.low_hz}-{quality.high_hz}",
            f"{quality.snr_db:.0f} dB",
            f"{quality.reverb_s:.2f} s",
            "yes" if one.suitable else "no",
        )
        for one in found
        if (form := one.format) and (quality := one.quality)
    ]
    if rows:
        terminal.table(
            ("File", "Format", "Length", "Speech", "Band, Hz", "SNR", "Decay", "Usable"), rows
        )
    for one in found:
        messages = [f.message for f in one.findings if f.message != one.verdict]
        for message in messages + [one.verdict] * (not one.suitable and not one.refused):
            terminal.say(message if one.name in message else f"{one.name}: {message}", "yellow")
        if one.tags:
            tags = "; ".join(f"{key}: {value}" for key, value in one.tags.items())
            terminal.say(f"{one.name} is tagged {tags}")
        if len(found) == 1:
            _show_left_out(one)
        if one.phonetics:
            terminal.say(f"\n{one.name}, in Hz. A description only: it enters no LR.")
            terminal.table(
                ("", "5%", "Median", "95%"),
                [
                    (d.measure, *(f"{v:.0f}" for v in (d.p5, d.median, d.p95)))
                    for d in one.phonetics
                ],
            )


def _show_left_out(one: "Inspection") -> None:
    from forensic_spk.audio.facts import clock

    if one.left_out:
        first = sorted(one.left_out, key=lambda out: out.start_s)[:SHOWN_LEFT_OUT]
        terminal.say()
        terminal.table(
            ("Left out", "From", "To"),
            [(out.code, clock(out.start_s), clock(out.end_s)) for out in first],
        )
        if more := len(one.left_out) - len(first):
            terminal.say(f"and {more} more, which --json lists.")
