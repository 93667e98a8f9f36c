"""The release number, as recorded in every audit entry and result."""

__version__ = "0.2.1"
