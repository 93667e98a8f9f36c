"""Finding the trained system that a name stands for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from forensic_spk.errors import PluginError
from forensic_spk.storage import arrays, home
from forensic_spk.systems import networks
from forensic_spk.systems.recipes import PRESETS, Recipe, is_recipe, read_recipe
from forensic_spk.systems.system import System, SystemSpec

FOLDER = "systems"


def default_system() -> str:
    return "neural" if networks.path(networks.DEFAULT).is_file() else "classic"


@cache
def classic() -> System:
    return System.load(PRESETS / "classic.npz")


def open_system(
    text: str = "", changes: Sequence[str] = (), train: Callable[[Recipe], System] | None = None
) -> System:
    """A system that is ready to score. Only where none is trained is `train` asked for one."""
    text = text.strip() or default_system()
    text = text.lower() if text.lower() in ("classic", "neural") else text
    if home.is_name(text) and (path := home.named_file(FOLDER, text)).is_file():
        if changes:
            raise PluginError(f"{text} is already trained, so its settings cannot be changed.")
        return System.load(path)
    if text == "classic" and not changes and not train:
        return classic()
    recipe = read_recipe(text, changes)
    if not any(part.needs_training for part in recipe.parts):
        return assemble(recipe)
    if train:
        return train(recipe)
    if shipped := _from_shipped(recipe):
        return shipped
    options = "".join(f" --set {change}" for change in changes)
    raise PluginError(
        f"{recipe.name} needs training on other speakers first. Add --train-data SOURCE, or run: "
        f"fspk train {text}{options} --data SOURCE --name NAME"
    )


def assemble(recipe: Recipe) -> System:
    """The system before any training, holding the pretrained models that its extractors name."""
    parameters, hashes = {}, {}
    for number, part in enumerate(recipe.parts):
        if name := part.extractor.settings.get("model"):
            parameters[f"{number}/extractor/model"], hashes[name] = networks.read(name)
    return System(SystemSpec(recipe.name, recipe.parts, None, hashes), parameters)


def saved_path(name: str) -> Path:
    """Where a newly trained system of that name goes."""
    path = home.named_file(FOLDER, name)
    if is_recipe(name.lower()):
        raise PluginError(f"{name} is the name of a preset. Choose another --name.")
    if path.exists():
        raise PluginError(f"A system named {name} exists. Choose another --name, or delete {path}.")
    return path


def trained_systems() -> list[SystemSpec]:
    """The shipped systems, then the user's."""
    paths = [PRESETS / "classic.npz", *sorted(PRESETS.glob("*+*.npz"))]
    paths += [home.named_file(FOLDER, name) for name in home.names(FOLDER)]
    return [arrays.load(path, SystemSpec, ())[0] for path in paths]


def _from_shipped(recipe: Recipe) -> System | None:
    """The recipe's parts from the small shipped background models, if there is one for each."""
    system = assemble(recipe)
    parameters, training = dict(system.parameters), None
    for number, part in enumerate(recipe.parts):
        if part.needs_training:
            if not (path := PRESETS / f"{part.name}.npz").is_file():
                return None
            shipped = System.load(path)
            if shipped.spec.parts[0].key != part.key:
                return None
            parameters |= arrays.prefixed(str(number), arrays.under("0", shipped.parameters))
            training = shipped.spec.training
    return System(replace(system.spec, training=training), parameters)
