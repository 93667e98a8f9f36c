"""A speaker vector for each short window of speech, and the thresholds that belong to them."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.recording import Voice
from forensic_spk.errors import FspkError
from forensic_spk.inference import open_network
from forensic_spk.parallel import pmap
from forensic_spk.systems.store import classic
from forensic_spk.systems.system import Part, System, extract

WINDOW_S = 1.5
AT_ONCE = {"frames": 80, "embeddings": 4}
CAMPPLUS = "speech_campplus_sv_zh_en_16k-common_advanced"
CAMPPLUS_SHARE = 0.7
"""Of a joint vector's squared length. `classic` has the rest."""
REPEAT = 0.5
"""Of the usual distance between neighbours. One window in a thousand lies so near to another."""


def is_campplus(system: System) -> bool:
    """Whether it is the one network for which thresholds were set, in whichever export."""
    if system.spec.parts[0].name != "onnx+cosine":
        return False
    network = open_network(system.parameters["0/extractor/model"].tobytes())
    return CAMPPLUS in network.get_modelmeta().custom_metadata_map.get("url", "")


def even_edges(start_s: float, end_s: float, least: int = 1) -> Array:
    return np.linspace(start_s, end_s, max(round((end_s - start_s) / WINDOW_S), least) + 1)


def windows_at(edges_s: Array, count: int) -> Array:
    """The window in which each of `count` equal steps of the speech has its middle."""
    found: Array = np.searchsorted(edges_s[1:-1], (np.arange(count) + 0.5) * edges_s[-1] / count)
    return found


def classic_vectors(voice: Voice, edges_s: Array, numbers: Sequence[int]) -> list[Array]:
    """For those parts of `classic`, with each axis weighted by how well it tells voices apart.

    The weights are steeper than those of `VectorModeler.scaled`, since windows are so short.
    """
    found = []
    for part in (classic().parts[number] for number in numbers):
        within, between = (part.modeler.parameters[name] for name in ("within", "between"))
        weights = between / (2 * between + within) / np.sqrt(within)
        found.append(_unit(_represent(part, "frames", voice, edges_s) * weights.astype(np.float32)))
    return found


def system_vectors(system: System, voice: Voice, edges_s: Array) -> Array:
    """From the system's first part."""
    if not system.parts[0].gives_vectors:
        raise FspkError(f"{system.spec.name} gives no speaker vectors. Use classic or neural.")
    kind = system.spec.parts[0].extractor.plugin("extractor").descriptor.kind
    return _unit(_represent(system.parts[0], kind, voice, edges_s))


def joined(classics: Sequence[Array], campplus: Array | None = None) -> Array:
    vectors = _unit(np.hstack(classics))
    if campplus is None:
        return vectors
    return np.hstack([vectors * math.sqrt(1 - CAMPPLUS_SHARE), campplus * CAMPPLUS_SHARE**0.5])


def originals(vectors: Array) -> Array:
    """For each window of `classic` vectors, the first that holds the same sound: mostly itself.

    A passage that is played twice would otherwise pass for a voice of its own.
    """
    found = np.arange(len(vectors))
    if len(vectors) > 2:
        usual = 1 - np.median(np.einsum("ij,ij->i", vectors[:-1], vectors[1:]))
        for start in range(0, len(vectors), 256):
            earlier = np.tril(vectors[start : start + 256] @ vectors[: start + 256].T, start - 1)
            for row in np.flatnonzero(1 - earlier.max(axis=1) < REPEAT * usual):
                found[start + row] = found[earlier[row].argmax()]
    return found


def _represent(part: Part, kind: str, voice: Voice, edges_s: Array) -> Array:
    """(windows, d), for the windows between these amounts of net speech."""

    def features(start_s: float, end_s: float) -> Array:
        return extract(part.extractor, voice.portion(start_s, end_s).speech(part.extractor.rate_hz))

    def represent(numbers: Array) -> list[Array]:
        own = edges_s[numbers[0] : numbers[-1] + 2]
        if kind != "frames":
            return part.modeler.represent([features(*pair) for pair in pairwise(own)])
        # Normalised over many windows, frames keep the long-term spectrum of each voice.
        frames = features(own[0], own[-1])
        cuts = np.interp(own[1:-1], own[[0, -1]], [0, len(frames)]).round().astype(int)
        return part.modeler.represent(np.split(frames, cuts))

    count = len(edges_s) - 1
    batches = np.array_split(np.arange(count), math.ceil(count / AT_ONCE[kind]))
    done = pmap(represent, batches, "Following voices", local=True)
    return np.array([vector for batch in done for vector in batch])


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
    return unit
