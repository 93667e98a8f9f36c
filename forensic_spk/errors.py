"""Errors a user can act on. Each message names the cause and the way out."""


class FspkError(Exception):
    """fspk refuses to go on. The command line prints the message and exits with 1."""


class AudioError(FspkError):
    """A recording cannot be read rightly, or holds nothing to analyse."""


class CaseError(FspkError):
    """A case is missing, damaged, or not in a state that allows the action."""


class PluginError(FspkError):
    """An extractor or modeler is missing, broken or wrongly set up."""


class SourceError(FspkError):
    """A list, table or folder of recordings cannot be used."""
