"""Recognising the same stretch of audio after cutting, filtering, noise and re-encoding.

After Haitsma and Kalker (2002): a bit for whether the level difference between two neighbouring
bands rises or falls. A fixed filter changes none of them. It tells nothing of who speaks.
"""

from collections.abc import Sequence

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.acoustics import HOP_S, Acoustics

BLOCK = 4096
STEP = 2
"""Frames of `Acoustics` per byte of fingerprint."""
# Agreement in standard deviations: unrelated speech stays under 5, a noisy 3 s copy is over 8.
SAME_AUDIO = 7.0
LEAST_OVERLAP = round(8 * 1.5 / (STEP * HOP_S))
_BYTES = np.arange(256, dtype=np.uint8)[None]
_STREAMS = np.vstack([2.0 * np.unpackbits(_BYTES, axis=0) - 1, np.ones(256)], dtype=np.float32)
_STREAMS[:, 0] = 0


def fingerprint(acoustics: Acoustics, speech: Array, step: int = STEP) -> Array:
    """A byte per `step` frames. Zero stands for no speech."""
    bands = np.pad(acoustics.bands, ((3, 3), (0, 0)), mode="edge")
    level = np.log(bands[:-3] + bands[1:-2] + bands[2:-1] + bands[3:] + 1e-20)
    tilt = np.diff(level[:-3] - level[3:], axis=1)[::step]
    packed: Array = np.packbits(tilt > 0, axis=1)[:, 0]
    packed[~spans.contains(speech, acoustics.times_s[::step])] = 0
    return packed


class Index:
    """Fingerprints among which to look for copies."""

    def __init__(self, prints: Sequence[Array]) -> None:
        self._count = len(prints)
        self._half = min(BLOCK // 2, 1 << max(max(map(len, prints), default=2) - 1, 1).bit_length())
        blocks = [(i, block) for i, one in enumerate(prints) for block in self._blocks(one)]
        self._owners = np.array([owner for owner, _ in blocks], int)
        self._spectra = self._transform([block for _, block in blocks])

    def agreement(self, other: Array) -> Array:
        """How far each fingerprint agrees with `other` at their best alignment."""
        best = np.zeros(self._count)
        for query in self._transform(self._blocks(other)).conj():
            products = np.einsum("nbf,bf->nf", self._spectra[:, :8], query[:8])
            agree = np.fft.irfft(products)
            overlap = 8 * np.fft.irfft(self._spectra[:, 8] * query[8])
            # The transforms divided by their length, which the two signals each lose once.
            scale = (2 * self._half) ** 2
            sigmas = agree * scale / np.sqrt(np.maximum(overlap * scale, LEAST_OVERLAP))
            np.maximum.at(best, self._owners, sigmas.max(axis=1, initial=0))
        # Neighbouring bits are correlated, which widens chance agreement by about this factor.
        return best / 1.45

    def copies(self, other: Array) -> list[int]:
        return [int(i) for i in np.flatnonzero(self.agreement(other) > SAME_AUDIO)]

    def _blocks(self, one: Array) -> list[Array]:
        blocks = (one[i : i + self._half] for i in range(0, len(one), self._half))
        return [block for block in blocks if block.any()]

    def _transform(self, blocks: list[Array]) -> Array:
        """Per block, the spectra of its eight bit streams as +-1, and of where it has speech."""
        spectra: Array = np.empty((len(blocks), len(_STREAMS), self._half + 1), np.complex64)
        for spectrum, block in zip(spectra, blocks, strict=True):
            streams = np.zeros((len(_STREAMS), 2 * self._half), np.float32)
            streams[:, : len(block)] = _STREAMS.take(block, axis=1)
            np.fft.rfft(streams, norm="forward", out=spectrum)
        return spectra
