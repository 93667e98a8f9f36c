"""fspk plugins ..."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def list_plugins(json: o.Json = False) -> None:
    """List extractors and modelers, and the cause where a plugin fails to load.

    Example: fspk plugins list
    """
    from forensic_spk.registry import registry

    rows = [
        {
            "name": p.descriptor.name,
            "role": p.role,
            "kind": p.descriptor.kind,
            "summary": p.descriptor.summary,
            "package": p.package,
            "version": p.version,
            "revision": p.descriptor.revision,
        }
        for p in registry().plugins.values()
    ]
    failures = registry().all_failures()
    if json:
        return terminal.emit({"plugins": rows, "failures": failures})
    terminal.table(
        ("Name", "Role", "Summary", "From"),
        [(r["name"], r["role"], r["summary"], f"{r['package']} {r['version']}") for r in rows],
    )
    for failure in failures:
        terminal.say(f"{failure.package} {failure.version} failed: {failure.cause}", "red")
    return None


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The method's name.")],
    role: Annotated[Literal["extractor", "modeler"], Option(help="What it is.")] = "extractor",
    output: Annotated[Path | None, Option(metavar="DIR", help="Default: fspk-NAME.")] = None,
) -> None:
    """Write a working plugin package, with a test.

    Example: fspk plugins new bandlevels
    """
    from forensic_spk.testing.scaffold import write_plugin

    folder = write_plugin(name, role, output)
    terminal.say(f"Wrote {folder}.")
    terminal.suggest("pip install -e {}, then fspk plugins check {}", folder.absolute(), name)


def check(name: Annotated[str, Argument(metavar="NAME")], json: o.Json = False) -> None:
    """Hold an extractor or modeler to the contract.

    Example: fspk plugins check mfcc
    """
    from forensic_spk.systems.plugin_checks import check_plugin

    outcomes = check_plugin(name)
    if json:
        terminal.emit({"checks": outcomes})
    else:
        terminal.table(
            ("", ""),
            [("FAILED" if o.problem else "ok", f"{o.check} {o.problem}") for o in outcomes],
        )
    if failed := sum(bool(one.problem) for one in outcomes):
        terminal.error(f"{name} failed {failed} of {len(outcomes)} checks.")
        raise Exit(1)


COMMANDS: dict[str, Callable[..., None]] = {"list": list_plugins, "new": new, "check": check}
