"""Training a system's parts on background speakers, in bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from forensic_spk.api import Arrays, Speech
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.storage import arrays, files
from forensic_spk.storage.cache import Cache
from forensic_spk.systems import store
from forensic_spk.systems.recipes import Recipe, read_recipe
from forensic_spk.systems.system import System, Training
from forensic_spk.training import augment
from forensic_spk.training.background import Background, Checked, read_background
from forensic_spk.training.extraction import Extraction

FITTING_RECORDINGS = 200


def train(
    system: str,
    data: str | Path,
    name: str,
    changes: Sequence[str] = (),
    *,
    skip_unusable: bool = False,
) -> System:
    """Train `system` on the SOURCE `data`, and keep it under `name`."""
    path, recipe = store.saved_path(name), replace(read_recipe(system, changes), name=name)
    trained = train_recipe(recipe, data, skip_unusable)
    files.write(path, trained.pack())
    return trained


def open_or_train(
    text: str,
    changes: Sequence[str] = (),
    data: str | Path | None = None,
    skip_unusable: bool = False,
) -> System:
    """The system that `text` names, trained on the SOURCE `data` if it needs that."""
    train = partial(_train_cached, data=data, skip_unusable=skip_unusable) if data else None
    return store.open_system(text, changes, train)


def train_recipe(recipe: Recipe, data: str | Path, skip_unusable: bool = False) -> System:
    background = read_background(data, skip_unusable)
    return _system(recipe, background, _parameters(recipe, background))


def _train_cached(recipe: Recipe, data: str | Path, skip_unusable: bool) -> System:
    background = read_background(data, skip_unusable)

    def make() -> tuple[None, Arrays]:
        return None, _parameters(recipe, background)

    _, parameters = Cache.shared().fetch(_key(recipe, background), type(None), make)
    return _system(recipe, background, parameters)


def _key(recipe: Recipe, background: Background) -> str:
    listed = [(one.file.key, one.file.listed.speaker) for one in background.recordings]
    untrained = store.assemble(recipe).sha256
    return files.digest(untrained, recipe.augmentation, augment.REVISION, listed)


def _parameters(recipe: Recipe, background: Background) -> Arrays:
    system = store.assemble(recipe)
    parameters = dict(system.parameters)
    extractors, recordings = [], background.recordings
    for number, part in enumerate(system.parts):
        own = dict(part.extractor.parameters)
        if part.extractor.needs_training:
            own |= part.extractor.fit(_fitting_speech(recordings, part.extractor.rate_hz))
        parameters |= arrays.prefixed(f"{number}/extractor", own)
        extractors.append(recipe.parts[number].extractor.build("extractor", own))

    numbers = {speaker: number for number, speaker in enumerate(background.speakers)}
    with Cache.shared().workspace(f"training-{_key(recipe, background)}") as folder:
        corpora = Extraction(extractors, recipe.augmentation, folder, numbers).run(recordings)
        for number, (part, corpus) in enumerate(zip(system.parts, corpora, strict=True)):
            if part.modeler.needs_training:
                with one_blas_thread():
                    parameters |= arrays.prefixed(f"{number}/modeler", part.modeler.train(corpus))
    Cache.shared().trim()
    return parameters


def _system(recipe: Recipe, background: Background, parameters: Arrays) -> System:
    training = Training(
        source=background.source,
        hours=round(background.duration_s / 3600, 2),
        speakers=background.speakers,
        recordings=tuple(sorted({one.file.sha256[:16] for one in background.recordings})),
        copies=recipe.augmentation.copies,
        speeds=recipe.augmentation.speeds,
        unusable=tuple(map(str, background.unusable)),
    )
    return System(replace(store.assemble(recipe).spec, training=training), parameters)


def _fitting_speech(recordings: list[Checked], rate_hz: int) -> Iterator[Speech]:
    chosen = recordings[:: len(recordings) // FITTING_RECORDINGS + 1]
    return pmap(
        lambda one: one.voice().portion(0, 30).speech(rate_hz), chosen, "Fitting", local=True
    )
