"""Training a system's parts on background speakers, in bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from forensic_spk.api import Speech
from forensic_spk.audio.recording import REVISION
from forensic_spk.errors import SourceError
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations.source_files import File
from forensic_spk.populations.store import hashed_files
from forensic_spk.storage import arrays, files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems import store
from forensic_spk.systems.recipes import Recipe, read_recipe
from forensic_spk.systems.system import System, SystemSpec, Training
from forensic_spk.training.extraction import Extraction

FITTING_RECORDINGS = 200


def train(system: str, data: str | Path, name: str, changes: Sequence[str] = ()) -> System:
    """Train `system` on the SOURCE `data`, and keep it under `name`."""
    path = store.saved_path(name)
    trained = train_recipe(replace(read_recipe(system, changes), name=name), data)
    files.write(path, trained.pack())
    return trained


def open_or_train(text: str, changes: Sequence[str] = (), data: str | Path | None = None) -> System:
    """The system that `text` names, trained on the SOURCE `data` if it needs that."""
    return store.open_system(text, changes, partial(_train_cached, data=data) if data else None)


def _train_cached(recipe: Recipe, data: str | Path) -> System:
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
    return files.digest(store.assemble(recipe).sha256, recipe.augmentation, REVISION, listed)


def _train(recipe: Recipe, recordings: list[File], source: str) -> System:
    speakers = sorted({one.listed.speaker for one in recordings})
    if len(speakers) < 2:
        raise SourceError(f"{source} has one speaker. Training needs many: hundreds, if you can.")
    system = store.assemble(recipe)
    parameters = dict(system.parameters)
    extractors = []
    for number, part in enumerate(system.parts):
        own = dict(part.extractor.parameters)
        if part.extractor.needs_training:
            own |= part.extractor.fit(_fitting_speech(recordings, part.extractor.rate_hz))
        parameters |= arrays.prefixed(f"{number}/extractor", own)
        extractors.append(recipe.parts[number].extractor.build("extractor", own))

    numbers = {speaker: number for number, speaker in enumerate(speakers)}
    with Cache.shared().workspace(f"training-{_key(recipe, recordings)}") as folder:
        job = Extraction(extractors, recipe.augmentation, folder, numbers)
        corpora, seconds = job.run(recordings)
        for number, (part, corpus) in enumerate(zip(system.parts, corpora, strict=True)):
            if part.modeler.needs_training:
                with one_blas_thread():
                    parameters |= arrays.prefixed(f"{number}/modeler", part.modeler.train(corpus))
    Cache.shared().trim()
    training = Training(
        source=source,
        hours=round(seconds / 3600, 2),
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
