"""Training a system on background speakers."""
