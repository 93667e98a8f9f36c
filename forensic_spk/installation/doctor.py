"""Checking an installation by doing each thing once."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from forensic_spk.audio.channels import load
from forensic_spk.audio.recording import Voice
from forensic_spk.diarization.segmentation import segment
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.populations import builtin
from forensic_spk.populations.fetch import PRACTICE
from forensic_spk.populations.store import registered
from forensic_spk.registry import registry
from forensic_spk.report import pdf
from forensic_spk.storage.home import home
from forensic_spk.systems import networks, store
from forensic_spk.testing.voices import Speaker

EXTRAS = {
    "sign": "pyhanko",
    "phonetics": "parselmouth",
    "cluster": "distributed",
    "hmm": "hmmlearn",
}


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
        "PDF": lambda: f"rendered {len(pdf.to_pdf('<p>fspk</p>', {}).content)} bytes",
    }
    checks = []
    for name, network, step in (
        ("neural", networks.DEFAULT, lambda: _listen("neural")),
        ("segmentation", networks.SEGMENTATION, _segment),
    ):
        if networks.is_installed(network):
            steps[name] = step
        else:
            checks.append(Check("absent", name, f"Get it with: fspk model pull {network}"))
    state = "ok" if registered(PRACTICE) else "absent"
    checks.append(Check(state, "practice population", f"{PRACTICE}, from: fspk setup"))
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


def _voice() -> Voice:
    with tempfile.TemporaryDirectory() as folder:
        return load(Speaker(1).write(Path(folder, "voice.wav"), 4)).voice


def _listen(name: str) -> str:
    parts = store.open_system(name).represent([_voice()])
    return f"a generated voice gave {sum(own[0].size for own in parts)} numbers"


def _segment() -> str:
    return f"a generated voice gave {len(segment(_voice()).counts)} frames"
