"""From what a user writes for SYSTEM to the parts and training that it stands for."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from forensic_spk.errors import PluginError
from forensic_spk.registry import registry
from forensic_spk.storage.tables import read_text
from forensic_spk.systems.system import MethodSpec, PartSpec

PRESETS = Path(__file__).with_name("presets")


class _Part(msgspec.Struct, forbid_unknown_fields=True):
    extractor: dict[str, Any]
    modeler: dict[str, Any]


class Augmentation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How training multiplies its recordings."""

    copies: int = 1
    """Degraded copies of each recording, beside the recording itself."""
    speeds: tuple[float, ...] = (1.0,)
    """Each speed but 1 makes a new speaker of every speaker."""
    cut_s: float = 8.0

    def __post_init__(self) -> None:
        speeds_fit = self.speeds and all(0.5 <= speed <= 2 for speed in self.speeds)
        if not (0 <= self.copies <= 100 and 1 <= self.cut_s <= 120 and speeds_fit):
            raise PluginError(
                "Training takes 0 to 100 copies, speeds from 0.5 to 2, cut_s 1 to 120."
            )


class _File(msgspec.Struct, forbid_unknown_fields=True):
    part: list[_Part]
    training: dict[str, Any] = {}


@dataclass(frozen=True)
class Recipe:
    name: str
    parts: tuple[PartSpec, ...]
    augmentation: Augmentation = field(default_factory=Augmentation)


def is_recipe(text: str) -> bool:
    return "+" in text or text.lower().endswith(".toml") or (PRESETS / f"{text}.toml").is_file()


def read_recipe(text: str, changes: Sequence[str] = ()) -> Recipe:
    """A preset, a TOML file, or ``EXTRACTOR+MODELER`` pairs joined by commas.

    Each change, such as ``modeler.components=256``, applies to every part.
    """
    if text.lower().endswith(".toml"):
        name, file = Path(text).stem, _parse(Path(text), read_text(Path(text)))
    elif "+" in text:
        pairs = [[word.strip() for word in pair.partition("+")[::2]] for pair in text.split(",")]
        name, file = text, _File([_Part({"name": e}, {"name": m}) for e, m in pairs])
    elif (path := PRESETS / f"{text}.toml").is_file():
        name, file = text, _parse(path, path.read_text("utf-8"))
    else:
        raise PluginError(
            f"Unknown system {text!r}. Give classic, neural, EXTRACTOR+MODELER (see fspk plugins "
            "list), a TOML file, or the name of a system that you trained (see fspk model list)."
        )
    for change in changes:
        _apply(file, change)
    try:
        augmentation = msgspec.convert(file.training, Augmentation, strict=False)
    except msgspec.ValidationError as error:
        raise PluginError(f"Bad training setting: {error}.") from error
    if not file.part:
        raise PluginError(f"{text} has no [[part]].")
    return Recipe(" ".join([name, *changes]), tuple(map(_specify, file.part)), augmentation)


def _parse(path: Path, text: str) -> _File:
    try:
        return msgspec.convert(tomllib.loads(text), _File)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise PluginError(f"{path.name} does not describe a system: {error}.") from error


def _apply(file: _File, change: str) -> None:
    target, equals, value = (word.strip() for word in change.partition("="))
    role, _, setting = target.partition(".")
    if not (equals and setting and role in ("extractor", "modeler", "training")):
        raise PluginError(
            f"Cannot set {change!r}. Write extractor.NAME=VALUE, modeler.NAME=VALUE or "
            "training.NAME=VALUE."
        )
    for table in [file.training] if role == "training" else [getattr(p, role) for p in file.part]:
        table[setting] = value.split(",") if target == "training.speeds" else value


def _specify(part: _Part) -> PartSpec:
    extractor, modeler = dict(part.extractor), dict(part.modeler)
    gives = registry().get("extractor", str(extractor.pop("name", ""))).descriptor
    takes = registry().get("modeler", str(modeler.pop("name", ""))).descriptor
    if gives.kind != takes.kind:
        fitting = [
            name
            for (role, name), plugin in registry().plugins.items()
            if role == "modeler" and plugin.descriptor.kind == gives.kind
        ]
        raise PluginError(
            f"{gives.name}+{takes.name} cannot work: {gives.name} gives {gives.kind} and "
            f"{takes.name} takes {takes.kind}. Use one of: {', '.join(fitting)}."
        )
    return PartSpec(
        MethodSpec.of("extractor", gives.name, extractor),
        MethodSpec.of("modeler", takes.name, modeler),
    )
