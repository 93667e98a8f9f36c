"""Finding plugins through the `fspk` entry point, and building the methods they announce."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any, Literal, TypeAlias

import msgspec
import pluggy

from forensic_spk import api
from forensic_spk.errors import PluginError

Role: TypeAlias = Literal["extractor", "modeler"]
BASES: dict[Role, type[api.Method[Any]]] = {"extractor": api.Extractor, "modeler": api.Modeler}
OWN_PACKAGE = "forensic-spk"


@dataclass(frozen=True)
class Plugin:
    """One extractor or modeler, and the package it came from."""

    role: Role
    descriptor: api.Descriptor
    package: str
    version: str

    def load(self) -> type[api.Method[Any]]:
        what = f"The {self.role} {self.descriptor.name} ({self.package})"
        try:
            method = resolve_name(self.descriptor.target)
        except (Exception, SystemExit) as error:
            raise PluginError(f"{what} failed to load: {error!r}") from error
        if not (isinstance(method, type) and issubclass(method, BASES[self.role])):
            raise PluginError(f"{what} is no subclass of forensic_spk.api.{self.role.title()}.")
        return method

    def settings(self, values: Mapping[str, object]) -> Any:
        """The method's settings dataclass, from typed values or from their text."""
        kind, name = self.load().Settings, self.descriptor.name
        known = [field.name for field in dataclasses.fields(kind)]
        if unknown := [key for key in values if key not in known]:
            raise PluginError(
                f"{name} has no setting {unknown[0]!r}. It has: {', '.join(known) or 'none'}."
            )
        try:
            return msgspec.convert(values, kind, strict=False)
        except msgspec.ValidationError as error:
            raise PluginError(f"Bad setting for {name}: {str(error).replace('$.', '')}.") from error


@dataclass(frozen=True)
class Failure:
    package: str
    version: str
    cause: str


@dataclass(frozen=True)
class Registry:
    plugins: dict[tuple[Role, str], Plugin]
    failures: list[Failure]

    def all_failures(self) -> list[Failure]:
        """Those found on loading the hooks, and those that importing others' classes shows."""
        failures = list(self.failures)
        for plugin in self.plugins.values():
            try:
                if plugin.package != OWN_PACKAGE:
                    plugin.load()
            except PluginError as error:
                failures.append(Failure(plugin.package, plugin.version, str(error)))
        return failures

    def get(self, role: Role, name: str) -> Plugin:
        if plugin := self.plugins.get((role, name.casefold())):
            return plugin
        known = ", ".join(known for kind, known in self.plugins if kind == role)
        broken = "".join(f" {f.package} failed to load: {f.cause}." for f in self.failures)
        raise PluginError(f"No {role} named {name!r} is installed. There are: {known}.{broken}")


@cache
def registry() -> Registry:
    """Every installed plugin. Ours come first, so that no other can take a built-in's name."""
    found = Registry({}, [])
    points = sorted(
        entry_points(group="fspk"), key=lambda p: (_origin(p)[0] != OWN_PACKAGE, p.name)
    )
    for point in points:
        package, version = _origin(point)
        try:
            plugins = [Plugin(role, one, package, version) for role, one in _announced(point)]
            for plugin in plugins:
                key = (plugin.role, plugin.descriptor.name.casefold())
                if (owner := found.plugins.setdefault(key, plugin)) is not plugin:
                    cause = f"the {plugin.role} name {key[1]} is taken by {owner.package}"
                    found.failures.append(Failure(package, version, cause))
        except (Exception, SystemExit) as error:
            found.failures.append(Failure(package, version, repr(error)))
    return found


def _origin(point: EntryPoint) -> tuple[str, str]:
    if point.dist is None:
        return point.module, "unknown"
    return _distribution_origin(point.dist)


@cache
def _distribution_origin(distribution: Any) -> tuple[str, str]:
    metadata = distribution.metadata
    return metadata["Name"], metadata["Version"]


def _announced(point: EntryPoint) -> list[tuple[Role, api.Descriptor]]:
    # A manager for each plugin: a hook that raises then stops no other plugin's.
    manager = pluggy.PluginManager("fspk")
    manager.add_hookspecs(api)
    manager.register(point.load())
    manager.check_pending()
    return [
        (role, descriptor)
        for role in BASES
        for descriptors in getattr(manager.hook, f"fspk_{role}s")()
        for descriptor in descriptors
    ]
