"""fspk inspect"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.casework.inspection import Inspection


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
    """Show format, integrity, speech and quality, and whether a file is fit for comparison.

    Example: fspk inspect call.amr --picture call.png
    """
    from forensic_spk.casework.inspection import inspect, inspect_all
    from forensic_spk.sources.labels import Turn, format_turns
    from forensic_spk.storage.files import require_new, write

    require_new(picture, speech)
    chosen = o.selection(track, channel, ranges, segments, label, codec, rate, recording=files[0])
    with terminal.working():
        if not (picture or speech):
            found = inspect_all(files, chosen, phonetics=phonetics)
        elif len(files) > 1:
            raise BadParameter("--picture and --speech take one recording.")
        else:
            inspection, recording = inspect(files[0], chosen, phonetics=phonetics)
            found = [inspection]
            if recording and speech:
                turns = [
                    Turn(start, end, "speech") for start, end in recording.voice.spans.tolist()
                ]
                write(
                    speech,
                    format_turns(turns, speech.suffix, recording.name, recording.format.duration_s),
                )
            if recording and picture:
                from forensic_spk.report.pictures import recording_picture

                write(picture, recording_picture(recording, picture.suffix))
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
            ("File", "Format", "Length", "Speech", "Band, Hz", "SNR", "Decay", "Fit"), rows
        )
    for one in found:
        messages = [f.message for f in one.findings if f.message != one.verdict]
        for message in messages + [one.verdict] * (not one.suitable and not one.refused):
            terminal.say(
                message if message.startswith(one.name) else f"{one.name}: {message}", "yellow"
            )
        if one.phonetics:
            terminal.say(f"\n{one.name}, in Hz. A description only: it enters no LR.")
            terminal.table(
                ("", "5%", "Median", "95%"),
                [
                    (d.measure, *(f"{v:.0f}" for v in (d.p5, d.median, d.p95)))
                    for d in one.phonetics
                ],
            )
