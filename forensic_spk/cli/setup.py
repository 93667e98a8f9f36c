"""fspk doctor, and fspk cache ..."""

from collections.abc import Callable

from typer import Exit

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


def doctor(json: o.Json = False) -> None:
    """Check the installation.

    Example: fspk doctor
    """
    from forensic_spk.report.doctor import examine

    checks = examine()
    if json:
        terminal.emit({"checks": checks})
    else:
        terminal.table(("", "", ""), [(one.state, one.name, one.detail) for one in checks])
    if failed := [one.name for one in checks if one.state == "FAILED"]:
        terminal.error(f"These need attention: {', '.join(failed)}.")
        raise Exit(1)


def show(json: o.Json = False) -> None:
    """Show where the cache is, its size and its limit (FSPK_CACHE_GB).

    Example: fspk cache show
    """
    from forensic_spk.storage.cache import Cache, limit_gb

    cache = Cache.shared()
    if json:
        return terminal.emit(
            {"folder": str(cache.folder), "bytes": cache.size(), "limit_gb": limit_gb()}
        )
    return terminal.say(f"{cache.folder}: {cache.size() / 1e9:.2f} of {limit_gb():g} GB")


def clear(case_dir: o.CaseDir = None) -> None:
    """Empty the cache, or with --case that case's own. It costs only time.

    Example: fspk cache clear
    """
    from forensic_spk.storage.cache import Cache

    cache = Cache(o.open_case(case_dir).folder / "cache") if case_dir else Cache.shared()
    cache.clear()
    terminal.say(f"Emptied {cache.folder}.")


CACHE_COMMANDS: dict[str, Callable[..., None]] = {"show": show, "clear": clear}
