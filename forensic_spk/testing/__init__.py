"""For tests and plugin authors: generated voices and conformance checks."""
