"""Power-normalised cepstral coefficients (Kim and Stern 2016).

Gammatone bands, suppression of slowly changing power, and a power law in place of the log.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Extractor, Speech

RISE, FALL = 0.999, 0.5
MASK_DECAY, MASK_DEPTH = 0.85, 0.2
EXCITED = 2.0
POWER_MEMORY = 0.999


@dataclass(frozen=True)
class PnccSettings(dsp.FrameSettings):
    frame_ms: float = 25.6
    bands: int = 40
    coefficients: int = 13


class Pncc(Extractor[PnccSettings]):
    Settings = PnccSettings

    @property
    def rate_hz(self) -> int:
        return self.settings.rate_hz

    @cached_property
    def _filters(self) -> Array:
        """Squared fourth-order gammatone responses of equal area, evenly spaced in ERB."""
        s = self.settings
        hz = np.fft.rfftfreq(dsp.fft_size(s.length), 1 / s.rate_hz)
        centres = np.geomspace(200 + 228.8, s.rate_hz / 2 + 228.8, s.bands, endpoint=False) - 228.8
        widths = 1.019 * 24.7 * (1 + centres / 228.8)
        filters = (1 + ((hz[:, None] - centres) / widths) ** 2) ** -4.0
        filters[filters < 0.005**2] = 0
        scaled: Array = (filters / filters.sum(axis=0)).astype(np.float32)
        return scaled

    def extract(self, speech: Speech) -> Array:
        s = self.settings
        size, everything = dsp.fft_size(s.length), np.array([[0, np.inf]])
        # The pauses go in too: the noise estimate is learned from them.
        power = s.transform(
            speech.samples, everything, lambda f: dsp.power_spectrum(f, size) @ self._filters
        )
        cepstra = normalised(power + 1e-12) ** (1 / 15) @ dsp.dct_matrix(s.bands, s.coefficients)
        spoken = np.isin(
            s.starts(speech.samples, everything), s.starts(speech.samples, speech.spans)
        )
        return s.finish(cepstra[spoken])


def normalised(power: Array) -> Array:
    """(frames, bands) power with its slow part suppressed, over the running mean power."""
    medium = running_mean(power, 2)
    envelope = lower_envelope(medium)
    rectified = np.maximum(medium - envelope, 0)
    floor = lower_envelope(rectified)
    kept = np.where(medium >= EXCITED * envelope, np.maximum(masked(rectified), floor), floor)
    shaped = power * running_mean((kept / medium).T, 4).T
    level = shaped.mean(axis=1).tolist()
    mean = sum(level) / len(level)
    for index, value in enumerate(level):
        level[index] = mean = POWER_MEMORY * mean + (1 - POWER_MEMORY) * value
    result: Array = shaped / (np.array(level, np.float32)[:, None] + 1e-20)
    return result


def running_mean(values: Array, reach: int) -> Array:
    """The mean of the rows within `reach` of each."""
    total, count = values.copy(), np.ones((len(values), 1), np.float32)
    for shift in range(1, reach + 1):
        for sums, terms in ((total, values), (count, np.ones_like(count))):
            sums[shift:] += terms[:-shift]
            sums[:-shift] += terms[shift:]
    mean: Array = total / count
    return mean


def lower_envelope(power: Array) -> Array:
    """A filter that follows a fall at once and a rise slowly."""
    # Of the slow and the fast update, the one that applies is always the lower.
    memory = np.array([[RISE], [FALL]], np.float32)
    options = (1 - memory) * power[:, None]
    envelope = np.empty_like(power)
    last = 0.9 * power[0]
    for option, row in zip(options, envelope, strict=True):
        option += memory * last
        last = np.minimum(option[0], option[1], out=row)
    return envelope


def masked(power: Array) -> Array:
    """Temporal masking: power under a decaying peak gives way to a fraction of that peak."""
    # In logs, a decaying peak is a running maximum once the decay is taken out.
    decay = np.log(MASK_DECAY) * np.arange(len(power))[:, None]
    peaks = np.exp(np.maximum.accumulate(np.log(power + 1e-30) - decay) + decay).astype(np.float32)
    before = np.vstack([np.zeros_like(peaks[:1]), peaks[:-1]])
    return np.where(power >= MASK_DECAY * before, power, MASK_DEPTH * before)
