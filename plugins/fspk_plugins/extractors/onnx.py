"""A pretrained speaker network in an ONNX file with sherpa-onnx metadata, on a Kaldi filterbank."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Arrays, Extractor, Speech
from forensic_spk.errors import PluginError
from forensic_spk.inference import open_network

RATE_HZ = 16000
LENGTH, HOP, FFT_SIZE, BINS = 400, 160, 512, 80
LEAST_FRAMES = 50


@dataclass(frozen=True)
class OnnxSettings:
    model: str = "campplus"
    """The installed model that the host puts in the parameter of the same name."""
    window_s: float = 20.0
    """The most speech that passes through the network at once, which bounds its memory."""

    def __post_init__(self) -> None:
        if not 1 <= self.window_s <= 120:
            raise PluginError("onnx needs a window_s from 1 to 120.")


TAPERS = {
    "3d-speaker": (np.hanning(LENGTH) ** 0.85).astype(np.float32),
    "wespeaker": np.hamming(LENGTH).astype(np.float32),
}
"""The window that each framework trains with: Povey's, which is Kaldi's default, and Hamming's."""
_EDGES = dsp.mel(np.array([20, RATE_HZ / 2]))
_FILTERS = dsp.triangular_filters(
    dsp.mel(np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)), _EDGES[0], _EDGES[1], BINS
)


def filterbank(samples: Array, starts: Array, framework: str = "3d-speaker") -> Array:
    """Kaldi's log mel energies: DC removal and pre-emphasis in each frame, then a window."""

    def transform(frames: Array) -> Array:
        frames -= frames.mean(axis=1, keepdims=True)
        frames[:, 1:] -= np.float32(0.97) * frames[:, :-1]
        frames[:, 0] *= np.float32(1 - 0.97)
        frames *= TAPERS[framework]
        energies = dsp.power_spectrum(frames, FFT_SIZE) @ _FILTERS
        return dsp.safe_log(energies, float(np.finfo(np.float32).eps))

    return dsp.over_frames(samples, starts, LENGTH, transform)


class Onnx(Extractor[OnnxSettings]):
    Settings = OnnxSettings

    def __reduce__(self) -> tuple[type, tuple[OnnxSettings, Arrays]]:
        return type(self), (self.settings, self.parameters)

    @property
    def rate_hz(self) -> int:
        return RATE_HZ

    @cached_property
    def _network(self) -> tuple[Any, str, dict[str, str]]:
        """The session, its input's name, and its metadata."""
        session = open_network(self.parameters["model"].tobytes())
        metadata, (features, *others) = (
            session.get_modelmeta().custom_metadata_map,
            session.get_inputs(),
        )
        if (
            others
            or features.shape[2:] != [BINS]
            or metadata.get("framework") not in TAPERS
            or metadata.get("sample_rate") != str(RATE_HZ)
        ):
            raise PluginError(
                "This is not a speaker model that fspk can feed. It takes the 16 kHz 3D-Speaker "
                "and WeSpeaker models as sherpa-onnx exports them, with their metadata."
            )
        return session, features.name, metadata

    def extract(self, speech: Speech) -> Array:
        session, input_name, metadata = self._network
        scale = 1.0 if metadata.get("normalize_samples") == "1" else 32768.0
        starts = dsp.frame_starts(len(speech.samples), speech.spans * RATE_HZ, LENGTH, HOP)
        features = filterbank(speech.samples * np.float32(scale), starts, metadata["framework"])
        features = np.resize(features, (max(len(features), LEAST_FRAMES), BINS))
        count = math.ceil(len(features) / (100 * self.settings.window_s))
        # One window a call: padding to a common length would change the embeddings.
        return np.vstack(
            [
                session.run(None, {input_name: (window - window.mean(axis=0))[None]})[0]
                for window in np.array_split(features, count)
            ]
        )
