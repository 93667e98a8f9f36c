"""fspk features and score: output for other tools."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def features(
    file: Annotated[Path, Argument(metavar="FILE")],
    extractor: Annotated[str, Option(metavar="E", help="See fspk plugins list.")] = "mfcc",
    output: Annotated[
        Path | None, Option(metavar="FILE", help=".npy or .csv. Default: CSV on standard output.")
    ] = None,
    changes: o.Changes = None,
    track: o.Track = None,
    channel: o.Channel = None,
    ranges: o.Ranges = None,
    json: o.Json = False,
) -> None:
    """Export the features of a recording's speech, a row per frame.

    Example: fspk features call.wav --extractor lpcc --set extractor.order=12 --output call.npy
    """
    from forensic_spk.research.features import check_output, features, write_csv, write_features

    if output:
        check_output(output)
    with terminal.working():
        matrix = features(file, extractor, changes or [], o.selection(track, channel, ranges))
    if output:
        write_features(matrix, output)
    if json:
        terminal.emit(
            {
                "extractor": extractor,
                "shape": matrix.shape,
                "features": None if output else matrix.tolist(),
            }
        )
    elif output:
        terminal.say(f"Wrote {len(matrix)} rows of {matrix.shape[1]} features to {output}.")
    else:
        write_csv(matrix, sys.stdout)


def score(
    trials: Annotated[Path, Argument(metavar="TRIALS", help="A Kaldi or VoxCeleb trial list.")],
    data: Annotated[str, Option(metavar="SOURCE", help="The recordings that it names.")],
    system: o.System = "",
    output: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    train_data: o.TrainData = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Give raw scores for a trial list, as lines of ENROLLED TEST SCORE. They are no LRs.

    Example: fspk score trials.txt --data kaldi/test --output scores.txt
    """
    from forensic_spk.research.trial_lists import as_lines, score_trials, write_scores
    from forensic_spk.storage.files import require_new

    require_new(output)
    with terminal.working(scheduler):
        scored = score_trials(trials, data, system, train_data)
    if output:
        write_scores(scored, output)
    if json:
        terminal.emit({"trials": scored})
    else:
        terminal.say(f"Wrote {len(scored)} scores to {output}." if output else as_lines(scored))
