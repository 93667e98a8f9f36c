"""Whether a recording holds more than one voice."""

from forensic_spk.audio.recording import Voice
from forensic_spk.diarization import voices
from forensic_spk.storage import files
from forensic_spk.systems.store import open_system


def holds_several_voices(voice: Voice) -> bool:
    return voices.holds_several_voices(open_system("classic"), voice)


def guard_key() -> str:
    """A hash of all that the answer depends on, beside the voice."""
    return files.digest(voices.REVISION)
