"""Checking an installation by doing each thing once."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from forensic_spk.audio.channels import load
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.populations import builtin
from forensic_spk.registry import registry
from forensic_spk.report import rendering
from forensic_spk.storage.home import home
from forensic_spk.systems import networks, store
from forensic_spk.testing.voices import Speaker

EXTRAS = {"sign": "pyhanko", "phonetics": "parselmouth", "cluster": "distributed"}


@dataclass(frozen=True)
class Check:
    state: str
    """ok, absent (for what is optional) or FAILED."""
    name: str
    detail: str


def examine() -> list[Check]:
    steps: dict[str, Callable[[], str]] = {
        "versions": lambda: ", ".join(
            f"{name} {version}" for name, version in software_versions().items()
        ),
        "home": _home,
        "plugins": _plugins,
        "classic": lambda: _listen("classic"),
        "built-in population": _builtin,
        "PDF": lambda: f"rendered {len(rendering.to_pdf('<p>fspk</p>', {}))} bytes",
    }
    checks = []
    if networks.path(networks.DEFAULT).exists():
        steps["neural"] = lambda: _listen("neural")
    else:
        checks.append(Check("absent", "neural", "Get it with: fspk model pull"))
    for extra, module in EXTRAS.items():
        checks.append(Check("ok" if find_spec(module) else "absent", f"extra {extra}", module))
    return [*(_run(name, step) for name, step in steps.items()), *checks]


def _run(name: str, step: Callable[[], str]) -> Check:
    try:
        return Check("ok", name, step())
    except Exception as error:  # whatever is broken, the other checks still run
        return Check("FAILED", name, str(error) if isinstance(error, FspkError) else repr(error))


def _home() -> str:
    home().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=home()):
        return str(home())


def _plugins() -> str:
    if failures := registry().all_failures():
        raise FspkError("; ".join(f"{one.package}: {one.cause}" for one in failures))
    return f"{len(registry().plugins)} extractors and modelers"


def _builtin() -> str:
    matcher = builtin.BuiltinMatcher(store.open_system("classic"))
    return f"{len(matcher.grid.matches)} conditions"


def _listen(name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        voice = load(Speaker(1).write(Path(folder, "voice.wav"), 4)).voice
    parts = store.open_system(name).represent([voice])
    return f"a generated voice gave {sum(own[0].size for own in parts)} numbers"
