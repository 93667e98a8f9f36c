"""fspk model"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.systems.networks import Installed


def pull(
    name: Annotated[
        str,
        Argument(metavar="NAME", help="campplus (28 MB) or segmentation (6 MB). Default: both."),
    ] = "",
    json: o.Json = False,
) -> None:
    """Download the networks from huggingface.co, and check their hashes.

    Example: fspk model pull
    """
    from forensic_spk.errors import FspkError
    from forensic_spk.systems import networks

    names, models = [name] if name else list(networks.PINNED), []
    for one in names:
        try:
            models.append(networks.pull(one))
        except FspkError as error:
            terminal.error(str(error))
    if models:
        _installed(models, json)
    if len(models) < len(names):
        raise Exit(1)


def add(
    path: Annotated[
        Path, Argument(metavar="PATH", help="An ONNX speaker model, or the segmentation network.")
    ],
    name: Annotated[
        str, Option(metavar="NAME", help="Default: segmentation, or campplus, which neural uses.")
    ] = "",
    json: o.Json = False,
) -> None:
    """Install a network from a file, for a laboratory that is offline.

    Example: fspk model add campplus.onnx
    """
    from forensic_spk.systems import networks

    _installed([networks.add(path, name)], json)


def _installed(models: "list[Installed]", json: bool) -> None:
    from dataclasses import asdict

    from forensic_spk.systems.networks import SEGMENTATION

    if json:
        return terminal.emit(asdict(models[0]) | {"models": models})
    for model in models:
        origin = "the pinned file" if model.is_pinned_file else "not a pinned file"
        terminal.say(f"Installed {model.name}, SHA-256 {model.sha256} ({origin}).")
    if models[0].name == SEGMENTATION:
        return terminal.suggest("fspk diarize FILE")
    return terminal.suggest("fspk compare --system neural --population NAME")


def list_models(json: o.Json = False) -> None:
    """List networks and trained systems.

    Example: fspk model list
    """
    from forensic_spk.systems import networks, store

    installed, systems = networks.installed(), store.trained_systems()
    if json:
        listed = [
            {"system": spec.name, "parts": spec.parts, "trained_on": spec.trained_on}
            for spec in systems
        ]
        return terminal.emit(
            {"default": store.default_system(), "models": installed, "systems": listed}
        )
    terminal.table(("System", "Trained on"), [(spec.name, spec.trained_on) for spec in systems])
    for model in installed:
        terminal.say(f"Model {model.name}: {model.size / 1e6:.0f} MB, SHA-256 {model.sha256}")
    return terminal.say(f"The default system is {store.default_system()}.")


COMMANDS: dict[str, Callable[..., None]] = {"pull": pull, "add": add, "list": list_models}
