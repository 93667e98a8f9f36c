"""A recording's features, for other tools."""

from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.channels import WHOLE, load
from forensic_spk.audio.facts import Selection
from forensic_spk.errors import FspkError
from forensic_spk.parallel import pmap
from forensic_spk.registry import registry
from forensic_spk.storage import files
from forensic_spk.systems import store
from forensic_spk.systems.recipes import read_recipe
from forensic_spk.systems.system import extract

BLOCK_S = 60.0


def features(path: Path, extractor: str, changes: list[str], selection: Selection = WHOLE) -> Array:
    """The extractor's rows for the speech in a file, normalised a minute or two at a time."""
    plugin = registry().get("extractor", extractor)
    pair = f"{extractor}+{'gmm' if plugin.descriptor.kind == 'frames' else 'cosine'}"
    changes = [
        change if "." in change.partition("=")[0] else f"extractor.{change}" for change in changes
    ]
    if plugin.load().needs_training:
        system = store.open_system(pair, changes)
    else:
        system = store.assemble(read_recipe(pair, changes))
    method, voice = system.parts[0].extractor, load(path, selection=selection).voice
    edges = np.linspace(0, voice.net_speech_s, max(int(voice.net_speech_s / BLOCK_S), 1) + 1)
    blocks = [voice.portion(start, end) for start, end in pairwise(edges)]
    rows = pmap(
        lambda b: extract(method, b.speech(method.rate_hz)), blocks, "Extracting", local=True
    )
    return np.concatenate(list(rows))


def check_output(path: Path) -> None:
    files.require_new(path)
    if path.suffix.lower() not in (".npy", ".csv"):
        raise FspkError("Name the output .npy or .csv.")


def write_features(matrix: Array, path: Path) -> None:
    with files.replacing(path) as file:
        if path.suffix.lower() == ".npy":
            np.save(file, matrix)
        else:
            write_csv(matrix, file)


def write_csv(matrix: Array, file: IO[Any]) -> None:
    np.savetxt(file, matrix, "%.7g", ",")
