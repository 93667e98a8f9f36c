"""The command tree."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Exit, Option, Typer
from typer.core import TyperCommand, TyperGroup

from forensic_spk.cli import casework, recordings, research, setup
from forensic_spk.version import __version__

PANELS = {"Casework": casework, "Recordings": recordings, "Research": research, "Set-up": setup}
Command = Callable[..., None]


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_flags(super().get_params(ctx))


def _bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer's help puts <bool> after a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


app = Typer(
    cls=_Group, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="rich"
)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"fspk {__version__}")
        raise Exit


@app.callback(epilog="Start with: fspk demo")
def fspk(
    version: Annotated[
        bool, Option("--version", callback=_version, help="Print the version.")
    ] = False,
    debug: Annotated[bool, Option("--debug", help="Show a traceback on any error.")] = False,
) -> None:
    """Forensic speaker comparison: validated likelihood ratios, reports, an audit trail."""


def _group(panel: str, name: str, summary: str, commands: dict[str, Command]) -> None:
    group = Typer(cls=_Group, no_args_is_help=True, help=summary)
    for own, command in commands.items():
        group.command(own, cls=_Command)(command)
    app.add_typer(group, name=name, rich_help_panel=panel)


for _panel, _package in PANELS.items():
    for _command in _package.COMMANDS:
        app.command(cls=_Command, rich_help_panel=_panel)(_command)
    for _entry in getattr(_package, "GROUPS", ()):
        _group(_panel, *_entry)
