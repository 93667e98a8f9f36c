"""Turning training recordings into batches of features on disk, a group of files per task."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from forensic_spk.api import Array, Extractor
from forensic_spk.parallel import pmap
from forensic_spk.storage import arrays
from forensic_spk.systems.recipes import Augmentation
from forensic_spk.systems.system import extract_each
from forensic_spk.training import augment
from forensic_spk.training.background import Checked
from forensic_spk.training.corpus import StoredCorpus, write_batch

# Bytes of file, times copies, in a group: about half an hour of 16-bit speech.
GROUP_BYTES = 32e6
GROUP_RECORDINGS = 200
BATCH_S = 7200.0
"""A group of compressed or very long files holds far more speech, and fills several batches."""

Group = list[tuple[int, Checked]]


@dataclass(frozen=True)
class _Written:
    batches: list[str]
    speakers: list[int]
    """Of each cut."""


@dataclass(frozen=True)
class _Cut:
    speaker: int
    speech_s: float
    features: list[Array]
    """From each extractor."""


@dataclass(frozen=True)
class Extraction:
    extractors: list[Extractor[Any]]
    plan: Augmentation
    folder: Path
    speakers: dict[str, int]

    def run(self, recordings: list[Checked]) -> list[StoredCorpus]:
        """A corpus for each extractor."""
        groups = list(pmap(self._group, _grouped(recordings, self.plan), "Extracting features"))
        speakers = np.concatenate([group.speakers for group in groups])
        names = [name for group in groups for name in group.batches]
        folders = [self.folder / str(part) for part in range(len(self.extractors))]
        return [StoredCorpus(f, tuple(f / name for name in names), speakers) for f in folders]

    def _group(self, group: Group) -> _Written:
        record = self.folder / f"group-{group[0][0]}.npz"
        if not record.exists():
            names, speakers = [], []
            for number, batch in enumerate(_batches(self._cuts(group))):
                names.append(name := f"features-{group[0][0]}-{number}.npz")
                speakers += [cut.speaker for cut in batch]
                for part in range(len(self.extractors)):
                    write_batch(self.folder / str(part) / name, [c.features[part] for c in batch])
            arrays.save(record, _Written(names, speakers), {}, durable=False)
        return arrays.load(record, _Written)[0]

    def _cuts(self, group: Group) -> Iterator[_Cut]:
        """A speaker at another speed counts as another speaker."""
        highest_hz = max(extractor.rate_hz for extractor in self.extractors)
        voices = pmap(Checked.voice, [one for _, one in group])
        for (seed, one), voice in zip(group, voices, strict=True):
            first = self.speakers[one.file.listed.speaker] * len(self.plan.speeds)
            for speed, cut in augment.cuts(voice, self.plan, highest_hz, seed):
                yield _Cut(first + speed, cut.net_speech_s, extract_each(self.extractors, cut))


def _batches(cuts: Iterator[_Cut]) -> Iterator[list[_Cut]]:
    batch, speech_s = [], 0.0
    for cut in cuts:
        batch.append(cut)
        if (speech_s := speech_s + cut.speech_s) >= BATCH_S:
            yield batch
            batch, speech_s = [], 0.0
    if batch:
        yield batch


def _grouped(recordings: list[Checked], plan: Augmentation) -> list[Group]:
    """Numbered files, in groups that depend on them alone, never on the number of workers."""
    versions = (1 + plan.copies) * len(plan.speeds)
    weights = [
        versions * max(one.file.size / GROUP_BYTES, 1 / GROUP_RECORDINGS) for one in recordings
    ]
    groups: dict[int, Group] = {}
    for number, before in enumerate(np.cumsum(weights) - weights):
        groups.setdefault(int(before), []).append((number, recordings[number]))
    return list(groups.values())
