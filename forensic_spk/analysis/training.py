"""Training a system's parts on background speakers, in bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from forensic_spk.analysis import augment, catalogue
from forensic_spk.analysis.corpus import StoredCorpus, write_batch
from forensic_spk.analysis.parallel import one_blas_thread, pmap
from forensic_spk.analysis.recipes import Augmentation, Recipe, read_recipe
from forensic_spk.analysis.register import hashed_files
from forensic_spk.analysis.source_files import File
from forensic_spk.analysis.systems import System, SystemSpec, Training, extract
from forensic_spk.api import Array, Extractor, Speech
from forensic_spk.audio.recording import REVISION
from forensic_spk.errors import SourceError
from forensic_spk.storage import arrays, files
from forensic_spk.storage.cache import Cache

FITTING_RECORDINGS = 200
# Bytes of file, times copies, in a batch: about half an hour of 16-bit speech.
BATCH_BYTES = 32e6
BATCH_RECORDINGS = 200


def train(system: str, data: str | Path, name: str, changes: Sequence[str] = ()) -> System:
    """Train `system` on the SOURCE `data`, and keep it under `name`."""
    path = catalogue.saved_path(name)
    trained = train_recipe(replace(read_recipe(system, changes), name=name), data)
    files.write(path, trained.pack())
    return trained


def train_cached(recipe: Recipe, data: str | Path) -> System:
    recordings = hashed_files(data)

    def make() -> tuple[SystemSpec, Any]:
        trained = _train(recipe, recordings, Path(data).name)
        return trained.spec, trained.parameters

    spec, parameters = Cache.shared().fetch(_key(recipe, recordings), SystemSpec, make)
    return System(replace(spec, name=recipe.name), parameters)


def train_recipe(recipe: Recipe, data: str | Path) -> System:
    return _train(recipe, hashed_files(data), Path(data).name)


def _key(recipe: Recipe, recordings: list[File]) -> str:
    listed = [(one.key, one.listed.speaker) for one in recordings]
    return files.digest(catalogue.assemble(recipe).sha256, recipe.augmentation, REVISION, listed)


def _train(recipe: Recipe, recordings: list[File], source: str) -> System:
    speakers = sorted({one.listed.speaker for one in recordings})
    if len(speakers) < 2:
        raise SourceError(f"{source} has one speaker. Training needs many: hundreds, if you can.")
    system = catalogue.assemble(recipe)
    parameters = dict(system.parameters)
    extractors = []
    for number, part in enumerate(system.parts):
        own = dict(part.extractor.parameters)
        if part.extractor.needs_training:
            own |= part.extractor.fit(_fitting_speech(recordings, part.extractor.rate_hz))
        parameters |= arrays.prefixed(f"{number}/extractor", own)
        extractors.append(recipe.parts[number].extractor.build("extractor", own))

    with Cache.shared().workspace(f"training-{_key(recipe, recordings)}") as folder:
        groups = _batches(recordings, recipe.augmentation)
        job = _Extraction(
            extractors, recipe.augmentation, folder, {s: n for n, s in enumerate(speakers)}
        )
        labels, seconds = zip(
            *pmap(job, list(enumerate(groups)), "Reading recordings"), strict=True
        )
        for number, part in enumerate(system.parts):
            if part.modeler.needs_training:
                batches = tuple(job.path(number, batch) for batch in range(len(groups)))
                corpus = StoredCorpus(folder / str(number), batches, np.concatenate(labels))
                with one_blas_thread():
                    parameters |= arrays.prefixed(f"{number}/modeler", part.modeler.train(corpus))
    Cache.shared().trim()
    training = Training(
        source=source,
        hours=round(sum(seconds) / 3600, 2),
        speakers=tuple(speakers),
        recordings=tuple(sorted({one.sha256[:16] for one in recordings})),
        copies=recipe.augmentation.copies,
        speeds=recipe.augmentation.speeds,
    )
    return System(replace(system.spec, training=training), parameters)


def _fitting_speech(recordings: list[File], rate_hz: int) -> Iterator[Speech]:
    chosen = recordings[:: len(recordings) // FITTING_RECORDINGS + 1]
    return pmap(
        lambda one: one.load().voice.portion(0, 30).speech(rate_hz), chosen, "Fitting", local=True
    )


def _batches(recordings: list[File], plan: Augmentation) -> list[list[tuple[int, File]]]:
    """Groups that depend on the files alone, never on the number of workers."""
    versions = (1 + plan.copies) * len(plan.speeds)
    weights = [versions * max(one.size / BATCH_BYTES, 1 / BATCH_RECORDINGS) for one in recordings]
    groups: dict[int, list[tuple[int, File]]] = {}
    for number, before in enumerate(np.cumsum(weights) - weights):
        groups.setdefault(int(before), []).append((number, recordings[number]))
    return list(groups.values())


@dataclass(frozen=True)
class _Extraction:
    """Writes one batch of features for each part."""

    extractors: list[Extractor[Any]]
    plan: Augmentation
    folder: Path
    speakers: dict[str, int]

    def path(self, part: int, batch: int) -> Path:
        return self.folder / str(part) / f"features-{batch}.npz"

    def __call__(self, batch: tuple[int, list[tuple[int, File]]]) -> tuple[Array, float]:
        """The speaker of each cut, and the length of the recordings."""
        done = self.folder / f"speakers-{batch[0]}.npz"
        if not done.exists():
            rates = {extractor.rate_hz for extractor in self.extractors}
            features: list[list[Array]] = [[] for _ in self.extractors]
            labels, seconds = [], 0.0
            for number, file in batch[1]:
                recording = file.load()
                seconds += recording.format.duration_s
                for speed, cut in augment.cuts(recording.voice, self.plan, max(rates), number):
                    labels.append(
                        self.speakers[file.listed.speaker] * len(self.plan.speeds) + speed
                    )
                    speech = {rate_hz: cut.speech(rate_hz) for rate_hz in rates}
                    for own, extractor in zip(features, self.extractors, strict=True):
                        own.append(extract(extractor, speech[extractor.rate_hz]))
            for part, cuts in enumerate(features):
                write_batch(self.path(part, batch[0]), cuts)
            arrays.save(done, seconds, {"speakers": np.array(labels)}, durable=False)
        seconds, stored = arrays.load(done, float)
        return stored["speakers"], seconds
