"""Commands that install and check things."""

from forensic_spk.cli.setup import cache, doctor, model, plugins, setup

COMMANDS = (setup.setup, doctor.doctor)
GROUPS = (
    ("model", "Networks and trained systems.", model.COMMANDS),
    ("plugins", "List, start and check plugins.", plugins.COMMANDS),
    ("cache", "What is kept to save time.", cache.COMMANDS),
)
