"""Whether a recording holds more than one voice.

It runs on every recording of a case, so one part of `classic` clears most of them. Only a doubtful
one is heard again, for half a minute, by all of `classic` and by CAM++ if that is installed.
"""

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.recording import Voice
from forensic_spk.diarization import windows
from forensic_spk.diarization.grouping import (
    LEAST_WINDOWS,
    Split,
    Windows,
    best_split,
    distance,
    return_weight,
    size_of,
)
from forensic_spk.storage import files
from forensic_spk.systems import networks
from forensic_spk.systems.store import classic, open_system

REVISION = 4
DOUBTFUL = {"classic": 1.0, "campplus": 0.8}
SEVERAL = {"classic": 2.1, "campplus": 1.07}
"""By the best model at hand. No other model has a threshold, and so none is asked."""
MOST_SIZE = 3.5
UNMISTAKABLE = 0.88
"""A distance, as between a man and a woman, that needs only a few seconds of each."""
LEAST_S = 6.0
SAMPLE_WINDOWS = {"classic": 32, "campplus": 20}


def holds_several_voices(voice: Voice) -> bool:
    if voice.net_speech_s < LEAST_S:
        return False
    edges_s = windows.even_edges(0, voice.net_speech_s, 2 * LEAST_WINDOWS)
    (coarse,) = windows.classic_vectors(voice, edges_s, [0])
    if not (is_new := windows.originals(coarse) == np.arange(len(coarse))).all():
        new = [voice.portion(*edges_s[run]).spans for run in spans.runs(is_new)]
        return holds_several_voices(voice.within(np.vstack(new)))
    if (first := _split(coarse)).contrast < min(DOUBTFUL.values()):
        return False
    neural = open_system("neural") if networks.is_installed(networks.DEFAULT) else None
    campplus = neural if neural and windows.is_campplus(neural) else None
    model = "campplus" if campplus else "classic"
    if first.contrast < DOUBTFUL[model]:
        return False
    start, end = _most_mixed(first, SAMPLE_WINDOWS[model])
    own_s = edges_s[start : end + 1]
    vectors = windows.joined(
        [coarse[start:end], *windows.classic_vectors(voice, own_s, [1, 2])],
        windows.system_vectors(campplus, voice, own_s) if campplus else None,
    )
    if len(parts := _split(vectors).parts) < 2:
        return False
    apart = distance(*(vectors[part] for part in parts))
    # Harder on a small part than a contrast is: that is mostly one odd sentence.
    evidence = apart * min(size_of(*parts), MOST_SIZE) * return_weight(*parts)
    return evidence >= SEVERAL[model] or apart >= UNMISTAKABLE


def guard_key() -> str:
    """A hash of all that the answer depends on, beside the voice."""
    return files.digest(REVISION, classic().sha256, networks.sha256(networks.DEFAULT))


def _split(vectors: Array) -> Split:
    return best_split(Windows(vectors), np.arange(len(vectors)))


def _most_mixed(split: Split, length: int) -> tuple[int, int]:
    """The run of that many windows in which the two parts take turns most evenly."""
    side = np.isin(np.arange(sum(map(len, split.parts))), split.parts[0])
    runs = np.lib.stride_tricks.sliding_window_view(side, min(length, len(side)))
    changes = np.minimum(np.diff(runs).sum(axis=1), 4)
    start = int((runs.var(axis=1) * changes).argmax())
    return start, start + runs.shape[1]
