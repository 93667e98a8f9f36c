"""Turning decoded frames into signals at 8 or 16 kHz, within the limits on a recording."""

from pathlib import Path

import av
import numpy as np
import soxr

from forensic_spk.api import Array
from forensic_spk.audio.facts import MAX_HOURS, clock
from forensic_spk.audio.signal import Signal
from forensic_spk.errors import AudioError

MAX_CHANNELS = 16
RATES_HZ = range(4000, 768_001)
BLOCK_SAMPLES = 1 << 18
# What a file may decode to, over all its channels. No codec of speech takes under 50 bytes a
# second, so only gaps and digital silence reach it, which would otherwise fill the disk.
FREE_S = 1800
LEAST_BYTES_PER_S = 40


class Sink:
    """Gathers frames into blocks, and converts and resamples a block at a time."""

    def __init__(self, name: str, file_bytes: int, tracks: int, scratch: Path | None) -> None:
        self.name, self.scratch = name, scratch
        self.channels: list[Signal] = []
        self.rates_hz: list[int] = []
        self.clipping: list[list[Array]] = []
        """For each channel, rows of a moment and the seconds that are clipped around it."""
        self.peak = 0.0
        self.time_s = 0.0
        self._shape: tuple[int, int] | None = None
        self._waiting = 0
        self._budget_s = (FREE_S + file_bytes / LEAST_BYTES_PER_S) / tracks

    def write(self, frame: av.AudioFrame, length_s: float) -> None:
        frame.pts = None
        if not self._shape:
            self._begin(frame.rate, frame.layout.nb_channels)
        try:
            self._fifo.write(frame)
        except ValueError:
            # The queue checks the rate and the layout, at a fraction of the cost of doing so here.
            self._begin(frame.rate, frame.layout.nb_channels)
            self._fifo.write(frame)
        self._waiting += frame.samples
        self.time_s += length_s
        if self._waiting >= BLOCK_SAMPLES:
            self._drain()

    def silence(self, length_s: float) -> None:
        self.flush()
        self.time_s += length_s
        self.flush()

    def flush(self) -> None:
        """Write out what waits, then pad with silence up to `time_s`."""
        if self._shape:
            self._drain(last=True)
            self._shape = None
        self._check_length()
        for signal in self.channels:
            while (missing := round(self.time_s * signal.rate_hz) - signal.length) > 1:
                signal.append(np.zeros(min(missing, BLOCK_SAMPLES), np.float32))

    def _check_length(self) -> None:
        if self.time_s > MAX_HOURS * 3600:
            raise AudioError(
                f"{self.name} is longer than the limit of {MAX_HOURS} hours. Split it first."
            )
        if self.time_s * len(self.channels) > self._budget_s:
            raise AudioError(
                f"{self.name} runs to {clock(self.time_s)} or more, far longer than a file of its "
                "size can hold sound: nearly all of it is gaps or silence. Export its sound as WAV."
            )

    def _begin(self, rate_hz: int, channels: int) -> None:
        if rate_hz not in RATES_HZ or channels > MAX_CHANNELS:
            raise AudioError(
                f"{self.name} has {channels} channels at {rate_hz} Hz. fspk reads up to "
                f"{MAX_CHANNELS} channels at {RATES_HZ[0]} to {RATES_HZ[-1]} Hz."
            )
        while len(self.channels) < channels:
            own_hz = self.channels[0].rate_hz if self.channels else 8000 << (rate_hz > 8000)
            self.channels.append(Signal(own_hz, self.scratch))
            self.clipping.append([np.zeros((0, 2))])
        self.flush()
        if self.rates_hz[-1:] != [rate_hz]:
            self.rates_hz.append(rate_hz)
        self._shape = (rate_hz, channels)
        self._fifo = av.AudioFifo()
        own_hz = self.channels[0].rate_hz
        self._resamplers = [
            soxr.ResampleStream(rate_hz, own_hz, 1) for _ in range(channels * (rate_hz != own_hz))
        ]

    def _drain(self, last: bool = False) -> None:
        assert self._shape
        self._check_length()
        rate_hz, channels = self._shape
        frame = self._fifo.read()
        self._waiting = 0
        block = _as_floats(frame) if frame else np.zeros((channels, 0), np.float32)
        for index, samples in enumerate(block):
            size = np.abs(samples)
            peak = float(size.max(initial=0))
            if not peak < 1e12:
                raise AudioError(f"{self.name} is corrupt: some samples are not numbers.")
            self.peak = max(self.peak, peak)
            if peak > 0.05:
                flat = size >= 0.999 * peak
                ago_s = (len(samples) - np.flatnonzero(flat[1:] & flat[:-1])) / rate_hz
                moments_s, counts = np.unique((self.time_s - ago_s).round(2), return_counts=True)
                self.clipping[index].append(np.column_stack([moments_s, counts / rate_hz]))
            if self._resamplers:
                samples = self._resamplers[index].resample_chunk(samples, last)
            self.channels[index].append(samples)


def _as_floats(frame: av.AudioFrame) -> Array:
    """(channels, samples) float32, with full scale at 1."""
    stored = frame.to_ndarray()
    if frame.format.is_packed:
        stored = stored.reshape(frame.samples, -1).T
    block = stored.astype(np.float32, order="C")
    if stored.dtype.kind != "f":
        block *= 2.0 ** (1 - 8 * stored.itemsize)
    if stored.dtype.kind == "u":
        block -= 1
    return block
