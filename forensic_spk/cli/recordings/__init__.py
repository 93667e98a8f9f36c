"""Commands on recordings, in or out of a case."""

from forensic_spk.cli.recordings import diarize, identify, inspect, link

COMMANDS = (inspect.inspect, diarize.diarize, identify.identify, link.link)
