"""Commands on recordings, in or out of a case."""

from forensic_spk.cli.recordings import diarize, identify, inspect

COMMANDS = (inspect.inspect, diarize.diarize, identify.identify)
