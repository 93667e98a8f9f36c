"""Built-in modelers."""
