"""An `api.Corpus` held in memory, for training a modeler in a test."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array, Arrays


@dataclass(frozen=True)
class MemoryCorpus:
    """It works in two batches, so that statistics which do not add will show."""

    cuts: list[Array]
    speakers: Array

    def map(self, function: Callable[[list[Array]], list[Array]], label: str) -> "MemoryCorpus":
        return MemoryCorpus(
            [cut for batch in self._batches() for cut in function(batch)], self.speakers
        )

    def sum(self, function: Callable[[list[Array]], Arrays], label: str) -> dict[str, Array]:
        parts = [function(batch) for batch in self._batches()]
        return {name: np.sum([part[name] for part in parts], axis=0) for name in parts[0]}

    def sample(self, rows: int) -> "MemoryCorpus":
        every = self.stack()
        return MemoryCorpus(np.array_split(every[:: -(-len(every) // rows)], 2), np.zeros(0, int))

    def stack(self) -> Array:
        return np.concatenate(self.cuts)

    def _batches(self) -> list[list[Array]]:
        half = len(self.cuts) // 2
        return [batch for batch in (self.cuts[:half], self.cuts[half:]) if batch]
