"""Training data as batches on disk. Every finished step is kept, so that training resumes."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.parallel import pmap
from forensic_spk.storage import arrays

SAMPLE_BATCH_ROWS = 125_000


def write_batch(path: Path, cuts: list[Array]) -> int:
    joined = arrays.joined(cuts)
    arrays.save(path, None, joined, durable=False)
    return len(joined["rows"])


def read_batch(path: Path) -> list[Array]:
    return arrays.parted(arrays.load(path, type(None))[1])


def count_rows(path: Path) -> int:
    return int(arrays.load(path, type(None), "ends")[1]["ends"][-1])


@dataclass(frozen=True)
class StoredCorpus:
    """An `api.Corpus`. Steps are numbered in the order called, which a seeded modeler repeats."""

    folder: Path
    batches: tuple[Path, ...]
    speakers: Array
    steps: Iterator[int] = field(default_factory=itertools.count)

    def map(self, function: Callable[[list[Array]], list[Array]], label: str) -> "StoredCorpus":
        step = next(self.steps)
        targets = tuple(self.folder / f"{step}-{n}.npz" for n in range(len(self.batches)))
        pairs = [pair for pair in zip(self.batches, targets, strict=True) if not pair[1].exists()]
        list(pmap(partial(_derive, function), pairs, label))
        return replace(self, batches=targets)

    def sum(self, function: Callable[[list[Array]], Arrays], label: str) -> dict[str, Array]:
        path = self.folder / f"{next(self.steps)}.npz"
        if path.exists():
            return arrays.load(path, type(None))[1]
        total: dict[str, Array] = {}
        # Added in the batches' order, so that the sum is the same for any number of workers.
        for statistics in pmap(partial(_apply, function), self.batches, label):
            for name, value in statistics.items():
                if name in total:
                    total[name] += value
                else:
                    total[name] = np.array(value)
        arrays.save(path, None, total, durable=False)
        return total

    def sample(self, rows: int) -> "StoredCorpus":
        """Its batches no longer part by cut, and it has no speakers."""
        counts = np.array([count_rows(path) for path in self.batches])
        share = min(rows / counts.sum(), 1)
        groups = min(max(round(share * counts.sum() / SAMPLE_BATCH_ROWS), 2), len(counts))
        step = next(self.steps)
        jobs = [(self.batches[n::groups], self.folder / f"{step}-{n}.npz") for n in range(groups)]
        list(pmap(partial(_draw, share), [job for job in jobs if not job[1].exists()]))
        return replace(self, batches=tuple(path for _, path in jobs), speakers=np.zeros(0, int))

    def stack(self) -> Array:
        return np.concatenate([cut for path in self.batches for cut in read_batch(path)])


def _apply(function: Callable[[list[Array]], Arrays], path: Path) -> Arrays:
    return function(read_batch(path))


def _derive(function: Callable[[list[Array]], list[Array]], paths: tuple[Path, Path]) -> None:
    write_batch(paths[1], function(read_batch(paths[0])))


def _draw(share: float, job: tuple[tuple[Path, ...], Path]) -> None:
    drawn = []
    for path in job[0]:
        rows = arrays.load(path, type(None))[1]["rows"]
        drawn.append(
            rows[np.linspace(0, len(rows) - 1, max(round(share * len(rows)), 1)).astype(int)]
        )
    write_batch(job[1], drawn)
