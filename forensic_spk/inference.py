"""Loading a pretrained network into onnxruntime."""

import os
import threading
from functools import lru_cache
from typing import Any

from forensic_spk.errors import PluginError

_loading = threading.Lock()


def open_network(model: bytes) -> Any:
    """A session for the bytes of an ONNX file. Threads may share it, and equal files do."""
    with _loading:
        return _session(model)


@lru_cache(maxsize=3)
def _session(model: bytes) -> Any:
    # Its official builds report to their maker unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise PluginError(
            f"The networks need onnxruntime 1.29 or later, which did not load ({error}). It is not "
            "built for Intel Macs. Everything else works without it: use --system classic."
        ) from error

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
