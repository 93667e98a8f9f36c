"""fspk train, and fspk model ..."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.analysis.models import Installed


def train(
    system: Annotated[
        str, Argument(metavar="SYSTEM", help="EXTRACTOR+MODELER, classic or a TOML file.")
    ],
    data: Annotated[
        str, Option(metavar="SOURCE", help="Background speakers, apart from any population's.")
    ],
    name: Annotated[str, Option(metavar="NAME", help="What to call the trained system.")],
    changes: o.Changes = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Train a system. After an interruption, the same command resumes.

    Example: fspk train mfcc+ivector --data background/ --name lab --set modeler.components=256
    """
    from forensic_spk.analysis.training import train

    with terminal.working(scheduler):
        trained = train(system, data, name, changes or ())
    if json:
        return terminal.emit(
            {"system": name, "sha256": trained.sha256, "trained_on": trained.spec.trained_on}
        )
    terminal.say(f"Trained {name} on {trained.spec.trained_on}.")
    return terminal.suggest("fspk evaluate SOURCE --system {}", name)


def pull(name: Annotated[str, Argument(metavar="NAME")] = "campplus", json: o.Json = False) -> None:
    """Download the neural model (28 MB) from huggingface.co, and check its hash.

    Example: fspk model pull
    """
    from forensic_spk.analysis import models

    _installed(models.pull(name), json)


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
    from forensic_spk.analysis import models

    _installed(models.add(path, name), json)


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
    from forensic_spk.analysis import catalogue, models

    installed, systems = models.installed(), catalogue.trained_systems()
    if json:
        listed = [
            {"system": spec.name, "parts": spec.parts, "trained_on": spec.trained_on}
            for spec in systems
        ]
        return terminal.emit(
            {"default": catalogue.default_system(), "models": installed, "systems": listed}
        )
    terminal.table(("System", "Trained on"), [(spec.name, spec.trained_on) for spec in systems])
    for model in installed:
        terminal.say(f"Model {model.name}: {model.size / 1e6:.0f} MB, SHA-256 {model.sha256}")
    return terminal.say(f"The default system is {catalogue.default_system()}.")


MODEL_COMMANDS: dict[str, Callable[..., None]] = {"pull": pull, "add": add, "list": list_models}
