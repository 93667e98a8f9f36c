"""Getting both networks and the practice population, here or for a machine that is offline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.run import open_matcher
from forensic_spk.errors import FspkError
from forensic_spk.populations import fetch
from forensic_spk.populations.matching import prepare_usual
from forensic_spk.populations.store import registered
from forensic_spk.storage import files
from forensic_spk.systems import networks
from forensic_spk.systems.store import open_system


@dataclass(frozen=True)
class Step:
    name: str
    state: Literal["installed", "present", "prepared", "saved", "FAILED"]
    detail: str = ""


def set_up(folder: Path | None = None) -> Iterator[Step]:
    """Install what is missing, from the web or from a folder that `save` filled."""
    if folder and not folder.is_dir():
        raise FspkError(f"{folder} is not a folder. Make one with: fspk setup --save DIR")
    mirror = str(folder.absolute()) if folder else ""
    for name in networks.PINNED:
        if networks.is_installed(name):
            yield Step(name, "present")
        else:
            yield _attempt(Step(name, "installed"), partial(networks.pull, name, mirror))
    if registered(name := fetch.PRACTICE):
        yield Step(name, "present")
    else:
        yield _attempt(Step(name, "installed"), partial(fetch.fetch_population, name, mirror))
    if fetch.is_set_up():
        yield _attempt(Step("usual conditions", "prepared"), _prepare)


def save(folder: Path) -> Iterator[Step]:
    """Put the publishers' own files in `folder`, so that their hashes can be checked again."""
    for name in networks.PINNED:
        yield _attempt(Step(name, "saved"), partial(_save_network, name, folder))
    yield _attempt(Step(fetch.PRACTICE, "saved"), partial(fetch.save_archives, folder))


def _prepare() -> None:
    """So that the first quick look does not wait for the population."""
    prepare_usual(open_matcher(Plan(population=fetch.PRACTICE), open_system("neural")))


def _save_network(name: str, folder: Path) -> None:
    pin = networks.PINNED[name]
    target = folder / Path(pin.file).name
    if not (target.is_file() and files.file_sha256(target) == pin.sha256):
        with networks.pinned_file(name) as path:
            files.write(target, path.read_bytes())
        # It is public, and the next machine has other users.
        target.chmod(0o644)


def _attempt(step: Step, work: Callable[[], object]) -> Step:
    try:
        work()
    except (FspkError, OSError) as error:
        return Step(step.name, "FAILED", str(error))
    return step
