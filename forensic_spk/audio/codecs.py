"""Passing speech through a lossy codec and back."""

import io
from fractions import Fraction

import av
import numpy as np

from forensic_spk.api import Array

TELEPHONE = ("g711", "gsm", "amr")
# Encoder, and bits per second for narrowband and for wideband speech. No AMR encoder is at hand:
# Opus at 7 kbit/s, a linear-prediction codec of the same rate, stands in for it.
ENCODERS = {
    "amr": ("libopus", 7_000, 12_000),
    "opus": ("libopus", 12_000, 16_000),
    "mp3": ("libmp3lame", 16_000, 24_000),
    "aac": ("aac", 16_000, 24_000),
}
SUBTYPES = {"g711": "ALAW", "gsm": "GSM610"}
CODECS = ("none", *SUBTYPES, *ENCODERS)


def transcode(samples: Array, rate_hz: int, codec: str) -> tuple[Array, int]:
    """The samples after `codec`, and their rate. They may come out a few frames late."""
    if codec in SUBTYPES:
        import soundfile

        stored = io.BytesIO()
        soundfile.write(stored, samples, rate_hz, SUBTYPES[codec], format="WAV")
        stored.seek(0)
        return soundfile.read(stored, dtype="float32")[0], rate_hz
    name, *bit_rates = ENCODERS[codec]
    encoder = av.CodecContext.create(name, "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout = rate_hz, "mono"
    encoder.format = "flt" if name == "libopus" else "fltp"
    encoder.bit_rate = bit_rates[rate_hz > 8000]
    encoder.time_base = Fraction(1, rate_hz)
    if name == "libopus":
        encoder.options = {"application": "voip", "compression_level": "2", "frame_duration": "60"}
    elif name == "aac":
        encoder.options = {"aac_coder": "fast"}
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = rate_hz, 0
    packets = [*encoder.encode(frame), *encoder.encode(None)]
    decoder = av.CodecContext.create(encoder.codec.canonical_name, "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.extradata, decoder.layout = encoder.extradata, "mono"
    frames = [frame for packet in packets for frame in decoder.decode(packet)]
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return decoded / np.float32(32768 if decoded.dtype == np.int16 else 1), frames[0].sample_rate
