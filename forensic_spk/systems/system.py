"""A system: one or more parts, each an extractor and a modeler with settings and parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from forensic_spk.api import Array, Arrays, Extractor, Modeler, Speech, VectorModeler
from forensic_spk.audio.recording import Voice
from forensic_spk.errors import PluginError
from forensic_spk.registry import Plugin, Role, registry
from forensic_spk.storage import arrays, files


@dataclass(frozen=True)
class MethodSpec:
    name: str
    settings: dict[str, Any]
    """Every setting, defaults included."""
    revision: int
    package: str
    version: str

    @classmethod
    def of(cls, role: Role, name: str, settings: Mapping[str, object]) -> "MethodSpec":
        plugin = registry().get(role, name)
        values = msgspec.json.decode(msgspec.json.encode(asdict(plugin.settings(settings))))
        descriptor = plugin.descriptor
        return cls(descriptor.name, values, descriptor.revision, plugin.package, plugin.version)

    @property
    def key(self) -> tuple[str, dict[str, Any], int]:
        """What its numbers depend on. A package's version may change without changing them."""
        return self.name, self.settings, self.revision

    def plugin(self, role: Role) -> Plugin:
        try:
            plugin = registry().get(role, self.name)
        except PluginError as error:
            raise PluginError(
                f"Install the plugin {self.package} {self.version}. {error}"
            ) from None
        if plugin.descriptor.revision != self.revision:
            raise PluginError(
                f"This system was made with revision {self.revision} of the {role} {self.name}, "
                f"and revision {plugin.descriptor.revision} is installed. Install {self.package} "
                f"{self.version}, or train the system again."
            )
        return plugin

    def build(self, role: Role, parameters: Arrays) -> Any:
        plugin = self.plugin(role)
        return plugin.load()(plugin.settings(self.settings), parameters)


@dataclass(frozen=True)
class PartSpec:
    extractor: MethodSpec
    modeler: MethodSpec

    @property
    def name(self) -> str:
        return f"{self.extractor.name}+{self.modeler.name}"

    @property
    def key(self) -> str:
        return files.digest(self.extractor.key, self.modeler.key)

    @property
    def needs_training(self) -> bool:
        methods = (self.extractor.plugin("extractor"), self.modeler.plugin("modeler"))
        return any(plugin.load().needs_training for plugin in methods)


@dataclass(frozen=True)
class Training:
    """What a system was trained on, so that a population can be checked against it."""

    source: str
    hours: float
    speakers: tuple[str, ...]
    recordings: tuple[str, ...]
    """The first 16 digits of each file's SHA-256."""
    copies: int
    speeds: tuple[float, ...]
    unusable: tuple[str, ...] = ()
    """Where each recording that was left out is listed."""


@dataclass(frozen=True)
class SystemSpec:
    name: str
    parts: tuple[PartSpec, ...]
    training: Training | None = None
    models: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each pretrained model file, by name."""

    @property
    def trained_on(self) -> str:
        if (training := self.training) is None:
            return ""
        return f"{len(training.speakers)} speakers, {training.hours:.1f} hours ({training.source})"


@dataclass(frozen=True)
class Part:
    extractor: Extractor[Any]
    modeler: Modeler[Any]

    @property
    def gives_vectors(self) -> bool:
        return isinstance(self.modeler, VectorModeler)


def extract(extractor: Extractor[Any], speech: Speech) -> Array:
    features = np.asarray(extractor.extract(speech), np.float32)
    if features.ndim != 2 or not features.size or not np.isfinite(features).all():
        name = type(extractor).__name__
        raise PluginError(f"{name} gave empty or non-finite features. Try: fspk plugins check NAME")
    return features


def extract_each(extractors: Sequence[Extractor[Any]], voice: Voice) -> list[Array]:
    """Each extractor's features, with the speech prepared once for each sample rate."""
    speech = {rate_hz: voice.speech(rate_hz) for rate_hz in {one.rate_hz for one in extractors}}
    return [extract(one, speech[one.rate_hz]) for one in extractors]


@dataclass(frozen=True)
class System:
    spec: SystemSpec
    parameters: Arrays
    """Named ``<part>/<extractor or modeler>/<name>``."""

    @classmethod
    def load(cls, path: Path) -> "System":
        return cls(*arrays.load(path, SystemSpec))

    def pack(self) -> bytes:
        return arrays.pack(self.spec, self.parameters)

    def __reduce__(self) -> tuple[type, tuple[SystemSpec, Arrays]]:
        return type(self), (self.spec, self.parameters)

    @cached_property
    def sha256(self) -> str:
        """A hash of all that the system's scores depend on."""
        total = sha256(files.digest([part.key for part in self.spec.parts]).encode())
        for name, array in sorted(self.parameters.items()):
            total.update(f"{name} {array.dtype} {array.shape}".encode())
            total.update(np.ascontiguousarray(array).data)
        return total.hexdigest()

    @cached_property
    def parts(self) -> list[Part]:
        return [
            Part(
                spec.extractor.build("extractor", arrays.under(f"{n}/extractor", self.parameters)),
                spec.modeler.build("modeler", arrays.under(f"{n}/modeler", self.parameters)),
            )
            for n, spec in enumerate(self.spec.parts)
        ]

    @property
    def pools(self) -> bool:
        """Whether every part's vectors of short windows can be averaged."""
        return all(isinstance(p.modeler, VectorModeler) and p.modeler.pools for p in self.parts)

    @cached_property
    def is_network(self) -> bool:
        """Whether every part gives a pretrained network's embeddings as vectors."""
        kinds = {part.extractor.plugin("extractor").descriptor.kind for part in self.spec.parts}
        return kinds == {"embeddings"} and all(part.gives_vectors for part in self.parts)

    def represent(self, voices: Sequence[Voice]) -> list[list[Array]]:
        """For each part, its representation of each voice."""
        extractors = [part.extractor for part in self.parts]
        features = [extract_each(extractors, voice) for voice in voices]
        return [
            part.modeler.represent([own[number] for own in features])
            for number, part in enumerate(self.parts)
        ]
