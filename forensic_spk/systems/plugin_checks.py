"""Running the conformance checks on an installed plugin."""

from forensic_spk.api import Extractor, Modeler
from forensic_spk.registry import BASES, registry
from forensic_spk.systems import networks
from forensic_spk.testing import Outcome, check_extractor, check_modeler


def check_plugin(name: str) -> list[Outcome]:
    """Check the extractor or modeler of that name, or both if there are both."""
    found = registry()
    roles = [role for role in BASES if (role, name.casefold()) in found.plugins] or ["extractor"]
    outcomes = []
    for plugin in (found.get(role, name) for role in roles):
        kind = plugin.load()
        if issubclass(kind, Extractor):
            model = getattr(plugin.settings({}), "model", "")
            outcomes += check_extractor(kind, {"model": networks.read(model)[0]} if model else {})
        elif issubclass(kind, Modeler):
            outcomes += check_modeler(kind, plugin.descriptor.kind)
    return outcomes
