"""Describing populations, the built-in one included. A registered one's audio is not touched."""

from forensic_spk.populations import builtin, store
from forensic_spk.populations.population import Overview, Population
from forensic_spk.storage import home


def overview_of(source: str) -> Overview:
    path = builtin.MEMBERS if source == store.BUILTIN else store.registered(source)
    return (Population.load(path) if path else store.open_population(source)).overview()


def registered_overviews() -> list[Overview]:
    return [overview_of(name) for name in (*home.names(store.FOLDER), store.BUILTIN)]
