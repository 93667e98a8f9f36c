"""fspk train"""

from typing import Annotated

from typer import Argument, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal
from forensic_spk.cli.unusable import Skip, offering_to_skip


def train(
    system: Annotated[
        str, Argument(metavar="SYSTEM", help="EXTRACTOR+MODELER, classic or a TOML file.")
    ],
    data: Annotated[
        str, Option(metavar="SOURCE", help="Background speakers, apart from any population's.")
    ],
    name: Annotated[str, Option(metavar="NAME", help="What to call the trained system.")],
    changes: o.Changes = None,
    skip_unusable: Skip = False,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Train a system. After an interruption, the same command resumes.

    Example: fspk train mfcc+ivector --data background/ --name lab --set modeler.components=256
    """
    from forensic_spk.training.train import train

    with terminal.working(scheduler):
        trained = offering_to_skip(
            lambda skip: train(system, data, name, changes or (), skip_unusable=skip), skip_unusable
        )
    unusable = trained.spec.training.unusable if trained.spec.training else ()
    if json:
        return terminal.emit(
            {
                "system": name,
                "sha256": trained.sha256,
                "trained_on": trained.spec.trained_on,
                "unusable": unusable,
            }
        )
    for one in unusable:
        terminal.say(f"Left out {one}", "yellow")
    terminal.say(f"Trained {name} on {trained.spec.trained_on}.")
    return terminal.suggest("fspk evaluate SOURCE --system {}", name)
