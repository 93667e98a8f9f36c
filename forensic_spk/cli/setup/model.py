"""fspk model"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.systems.networks import Installed


def pull(name: Annotated[str, Argument(metavar="NAME")] = "campplus", json: o.Json = False) -> None:
    """Download the neural model (28 MB) from huggingface.co, and check its hash.

    Example: fspk model pull
    """
    from forensic_spk.systems import networks

    _installed(networks.pull(name), json)


def add(
    path: Annotated[Path, Argument(metavar="PATH", help="An ONNX speaker model.")],
    name: Annotated[
        str, Option(metavar="NAME", help="The neural preset uses campplus.")
    ] = "campplus",
    json: o.Json = False,
) -> None:
    """Install a neural model from a file, for a laboratory with no network.

    Example: fspk model add campplus.onnx
    """
    from forensic_spk.systems import networks

    _installed(networks.add(path, name), json)


def _installed(model: "Installed", json: bool) -> None:
    if json:
        return terminal.emit(model)
    origin = (
        "the pinned file"
        if model.is_pinned_file
        else "not the pinned file; results record its hash"
    )
    terminal.say(f"Installed {model.name}, SHA-256 {model.sha256} ({origin}).")
    return terminal.suggest("fspk compare --system neural --population NAME")


def list_models(json: o.Json = False) -> None:
    """List neural models and trained systems.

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
