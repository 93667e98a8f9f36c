"""One channel of samples, of any length, in bounded memory."""

import tempfile
import threading
import weakref
from pathlib import Path

import numpy as np
import soxr

from forensic_spk.api import Array

IN_MEMORY_BYTES = 16 << 20


class Signal:
    """Float32 samples that spill into a nameless temporary file in `scratch` when they grow."""

    def __init__(self, rate_hz: int, scratch: Path | None = None) -> None:
        self.rate_hz = rate_hz
        self.length = 0
        folder = str(scratch) if scratch else None
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    @classmethod
    def of(cls, samples: Array, rate_hz: int) -> "Signal":
        signal = cls(rate_hz)
        signal.append(samples)
        return signal

    @property
    def duration_s(self) -> float:
        return self.length / self.rate_hz

    def append(self, samples: Array) -> None:
        with self._lock:
            self._file.seek(4 * self.length)
            self._file.write(np.ascontiguousarray(samples, dtype=np.float32).data)
            self.length += len(samples)

    def read(self, start_s: float, end_s: float) -> Array:
        """The samples between two times, read-only. Shorter where the signal ends first."""
        start, end = (max(round(time * self.rate_hz), 0) for time in (start_s, end_s))
        with self._lock:
            self._file.seek(4 * start)
            return np.frombuffer(self._file.read(4 * max(end - start, 0)), dtype=np.float32)

    def frames(self, centres_s: Array, length: int) -> Array:
        """(frames, length) samples around each time, with zeros past the end."""
        starts = np.maximum(np.round(centres_s * self.rate_hz).astype(int) - length // 2, 0)
        frames = np.zeros((len(starts), length), np.float32)
        with self._lock:
            for frame, start in zip(frames, starts.tolist(), strict=True):
                self._file.seek(4 * start)
                self._file.readinto(frame.data)
        return frames


def resample(samples: Array, from_hz: float, to_hz: float) -> Array:
    """Change the rate without aliasing."""
    resampled: Array = samples if from_hz == to_hz else soxr.resample(samples, from_hz, to_hz)
    return resampled
