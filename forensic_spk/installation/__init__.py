"""Getting the optional parts of an installation, and checking all of it."""
