"""fspk cache ..."""

from collections.abc import Callable

from forensic_spk.cli import options as o
from forensic_spk.cli import terminal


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


COMMANDS: dict[str, Callable[..., None]] = {"show": show, "clear": clear}
