"""Measuring a recording's conditions: speech, band, noise, reverberation, codec and pitch."""

import av
import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import spans
from forensic_spk.audio.acoustics import BIN_HZ, HOP_S, Acoustics, tracker
from forensic_spk.audio.detection.speech import audible
from forensic_spk.audio.facts import Format, Quality
from forensic_spk.audio.pitch import median_pitch_hz
from forensic_spk.audio.signal import Signal
from forensic_spk.remarks import Remark, remark

NARROWBAND_HZ = 4500
CLIPPED = 0.005
FEMALE_FROM_HZ = 162
"""Adults' median pitch falls on either side of this, by sex, about 19 times in 20."""
SPECTRUM_FRAMES = 400
DECAY_FRAMES = round(0.1 / HOP_S)
DRY_FALL_DB = 23.0
# Above this rate per channel, a perceptual codec leaves speech as good as untouched.
TRANSPARENT_KBIT_S = 40
FAMILIES = {
    "gsm": "gsm",
    "amr": "amr",
    "g723": "amr",
    "g729": "amr",
    "ilbc": "amr",
    "speex": "amr",
    "dss": "amr",
    "g728": "amr",
    "evrc": "amr",
    "qcelp": "amr",
    "sipr": "amr",
    "truespeech": "amr",
    "wmavoice": "amr",
    "pcm_alaw": "g711",
    "pcm_mulaw": "g711",
    "pcm_u8": "g711",
    "pcm_s8": "g711",
    "adpcm": "g711",
    "opus": "opus",
    "aac": "aac",
    "vorbis": "aac",
}


def measure(
    signal: Signal, acoustics: Acoustics, speech: Array, codec: str, clipped_fraction: float
) -> Quality:
    """The conditions in and around the spans `speech`."""
    times, power = acoustics.times_s, acoustics.power
    speaking = spans.contains(speech, times)
    around = spans.contains(spans.merged(speech + np.array([-0.3, 0.3])), times)
    if not speaking.any():
        return Quality(0.0, 0, 0, 0.0, clipped_fraction, codec, 0.0, 0.0)
    quiet = around & (power <= np.quantile(power[around], 0.1))
    ordinary = speaking & (power <= _ceiling(power[speaking]))
    spectra, pauses = (_spectra(signal, times[_even_sample(own)]) for own in (ordinary, quiet))
    low_hz, high_hz = _band(spectra.mean(axis=0), pauses.mean(axis=0))
    loud = speaking & (power >= np.quantile(power[speaking], 0.3))
    return Quality(
        net_speech_s=round(spans.total(speech), 2),
        low_hz=low_hz,
        high_hz=high_hz,
        snr_db=round(snr_db(power[around]), 1),
        clipped_fraction=round(clipped_fraction, 4),
        codec=codec,
        pitch_hz=round(median_pitch_hz(signal, times[_even_sample(loud)])),
        reverb_s=round(reverb_s(acoustics.bands, around), 2),
    )


def snr_db(power: Array) -> float:
    """Mean power over the noise floor, which is the level that a tenth of the frames stay under."""
    heard = audible(power)
    if not len(heard):
        return 0.0
    floor = np.partition(heard, len(heard) // 10)[len(heard) // 10]
    level = np.minimum(heard, _ceiling(heard)).mean()
    return float(10 * np.log10(max(level / floor - 1, 0.01)))


def reverb_s(bands: Array, used: Array) -> float:
    """From how far a loud band has fallen 100 ms later, where it falls fast: a room limits that.

    The noise floor is taken off first. The two constants fit simulated rooms of 0.25 to 0.9 s.
    In a real room this is near the early decay time, which is short close to the speaker.
    """
    floor, level = np.quantile(bands[used], [0.2, 0.8], axis=0)
    now, later = bands[:-DECAY_FRAMES], bands[DECAY_FRAMES:]
    frames, band = np.nonzero((now > level) & used[:-DECAY_FRAMES, None])
    if not len(frames):
        return 0.0
    left = np.quantile((later[frames, band] - floor[band]) / now[frames, band], [0.05, 0.2])
    fastest_db, fast_db = -10 * np.log10(np.maximum(left, 1e-5))
    # A room slows every fall. Changing noise, or a codec's echo, slows only some.
    fall_db = max(fast_db, DRY_FALL_DB) if fastest_db > DRY_FALL_DB else fast_db
    return float(4.3 / max(fall_db - 3.7, 1))


def _ceiling(power: Array) -> float:
    """Frames above this are a bang or a click, which would make noisy speech seem clean."""
    return 20 * float(np.quantile(power, 0.95))


def codec_family(form: Format) -> str:
    """The simulated codec that is nearest. MP3 stands for the lossy ones that are not listed."""
    other = "none" if av.Codec(form.codec).lossless else "mp3"
    family = next((name for start, name in FAMILIES.items() if form.codec.startswith(start)), other)
    perceptual = family in ("opus", "mp3", "aac")
    return "none" if perceptual and form.kbit_s > TRANSPARENT_KBIT_S else family


def sex_from_pitch(pitch_hz: float) -> str:
    return "F" if pitch_hz >= FEMALE_FROM_HZ else "M"


def findings(form: Format, quality: Quality) -> list[Remark]:
    found = []
    if quality.clipped_fraction > CLIPPED:
        found.append(
            remark(
                "clipping",
                "{share} of the speech's samples are clipped.",
                share=f"{quality.clipped_fraction:.1%}",
            )
        )
    if form.rate_hz > 11025 and 0 < quality.high_hz < NARROWBAND_HZ:
        found.append(
            remark(
                "narrowband",
                "The file is sampled at {rate} Hz, but its speech ends near {end} Hz. "
                "It is treated as narrowband.",
                rate=form.rate_hz,
                end=quality.high_hz,
            )
        )
    if quality.net_speech_s and not 72 <= quality.pitch_hz <= 330:
        found.append(
            remark(
                "unusual-pitch",
                "The median pitch, {pitch} Hz, is unusual for an adult. "
                "Listen for a false sample rate, a child or a disguise.",
                pitch=round(quality.pitch_hz),
            )
        )
    return found


def _even_sample(mask: Array) -> Array:
    return np.flatnonzero(mask)[:: np.count_nonzero(mask) // SPECTRUM_FRAMES + 1]


def _spectra(signal: Signal, times_s: Array) -> Array:
    """The power spectra of the frames centred at `times_s`."""
    pitch = tracker(signal.rate_hz)
    return pitch.spectrum(signal.frames(times_s, pitch.length)).astype(np.float64) + 1e-20


def _band(speech: Array, pause: Array) -> tuple[int, int]:
    """Where the speech spectrum starts and ends, relative to its level at 300 to 1000 Hz."""
    hz = np.arange(len(speech)) * BIN_HZ
    reference = speech[(hz >= 300) & (hz < 1000)].mean()
    low_hz = hz[np.argmax((hz >= 80) & (speech > 0.4 * reference))]
    speech, pause = (np.convolve(s, np.ones(15) / 15, "same") for s in (speech, pause))
    # Hiss above a telephone call is not bandwidth: there, speech must stand out from the pauses.
    present = (speech > 1e-5 * reference) & ((hz <= 4000) | (speech > 2.5 * pause))
    if present[hz > NARROWBAND_HZ].sum() * BIN_HZ < 400:
        present[hz > 4000] = False
    return int(round(low_hz, -1)), int(round(hz[present].max(initial=0), -2))
