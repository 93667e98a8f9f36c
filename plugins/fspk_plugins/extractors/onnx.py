"""A pretrained speaker network in an ONNX file with sherpa-onnx metadata, on a Kaldi filterbank."""

import math
import os
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array, Arrays, Extractor, Speech
from forensic_spk.errors import PluginError

RATE_HZ = 16000
LENGTH, HOP, FFT_SIZE, BINS = 400, 160, 512, 80
LEAST_FRAMES = 50
_loading = threading.Lock()


@dataclass(frozen=True)
class OnnxSettings:
    model: str = "campplus"
    """The installed model that the host puts in the parameter of the same name."""
    window_s: float = 20.0
    """The most speech that passes through the network at once, which bounds its memory."""

    def __post_init__(self) -> None:
        if not 1 <= self.window_s <= 120:
            raise PluginError("onnx needs a window_s from 1 to 120.")


_WINDOW = (np.hanning(LENGTH) ** 0.85).astype(np.float32)
_EDGES = dsp.mel(np.array([20, RATE_HZ / 2]))
_FILTERS = dsp.triangular_filters(
    dsp.mel(np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)), _EDGES[0], _EDGES[1], BINS
)


def filterbank(samples: Array, starts: Array) -> Array:
    """Kaldi's log mel energies: DC removal and pre-emphasis in each frame, a Povey window."""

    def transform(frames: Array) -> Array:
        frames -= frames.mean(axis=1, keepdims=True)
        frames[:, 1:] -= np.float32(0.97) * frames[:, :-1]
        frames *= _WINDOW
        energies = dsp.power_spectrum(frames, FFT_SIZE) @ _FILTERS
        return dsp.safe_log(energies, float(np.finfo(np.float32).eps))

    return dsp.over_frames(samples, starts, LENGTH, transform)


class Onnx(Extractor[OnnxSettings]):
    Settings = OnnxSettings

    def __init__(self, settings: OnnxSettings, parameters: Arrays) -> None:
        super().__init__(settings, parameters)
        self._session: Any = None

    def __reduce__(self) -> tuple[type, tuple[OnnxSettings, Arrays]]:
        return type(self), (self.settings, self.parameters)

    @property
    def rate_hz(self) -> int:
        return RATE_HZ

    @cached_property
    def _network(self) -> tuple[Any, str, float]:
        """The session, its input's name, and the scale of sample it was trained on."""
        with _loading:
            session = self._session = self._session or _open(self.parameters["model"].tobytes())
        metadata, (features, *others) = (
            session.get_modelmeta().custom_metadata_map,
            session.get_inputs(),
        )
        if (
            others
            or features.shape[2:] != [BINS]
            or metadata.get("framework") not in ("3d-speaker", "wespeaker")
            or metadata.get("sample_rate") != str(RATE_HZ)
        ):
            raise PluginError(
                "This is not a speaker model that fspk can feed. It takes the 16 kHz 3D-Speaker "
                "and WeSpeaker models as sherpa-onnx exports them, with their metadata."
            )
        return session, features.name, 1.0 if metadata.get("normalize_samples") == "1" else 32768.0

    def extract(self, speech: Speech) -> Array:
        session, input_name, scale = self._network
        starts = dsp.frame_starts(len(speech.samples), speech.spans * RATE_HZ, LENGTH, HOP)
        features = filterbank(speech.samples * np.float32(scale), starts)
        features = np.resize(features, (max(len(features), LEAST_FRAMES), BINS))
        count = math.ceil(len(features) / (100 * self.settings.window_s))
        # One window a call: padding to a common length would change the embeddings.
        return np.vstack(
            [
                session.run(None, {input_name: (window - window.mean(axis=0))[None]})[0]
                for window in np.array_split(features, count)
            ]
        )


def _open(model: bytes) -> Any:
    # Its official builds report to their maker unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # The host runs a recording on each core, which beats sharing the cores within one.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no common base of their own
        raise PluginError(
            f"This is not an ONNX model that onnxruntime can load: {error}"
        ) from error
