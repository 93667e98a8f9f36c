"""fspk doctor"""

from typer import Exit

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def doctor(json: o.Json = False) -> None:
    """Check the installation.

    Example: fspk doctor
    """
    from forensic_spk.installation.doctor import examine

    checks = examine()
    if json:
        terminal.emit({"checks": checks})
    else:
        terminal.table(("", "", ""), [(one.state, one.name, one.detail) for one in checks])
    if failed := [one.name for one in checks if one.state == "FAILED"]:
        terminal.error(f"These need attention: {', '.join(failed)}.")
        raise Exit(1)
    if not json:
        terminal.suggest("fspk demo")
