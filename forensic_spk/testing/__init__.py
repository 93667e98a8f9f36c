"""For tests and plugin authors: generated voices and conformance checks."""

from forensic_spk.testing.conformance import Outcome, check_extractor, check_modeler, failures
from forensic_spk.testing.voices import Speaker, write_population

__all__ = ["Outcome", "Speaker", "check_extractor", "check_modeler", "failures", "write_population"]
