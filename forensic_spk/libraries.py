"""The versions of the libraries on which the numbers rest."""

import sys
from functools import cache
from importlib.metadata import version

from forensic_spk.version import __version__


@cache
def software_versions() -> dict[str, str]:
    """The libraries on which an LR's numbers rest."""
    import av
    import numpy
    import soxr

    own = {"fspk": __version__, "python": sys.version.split()[0], "numpy": numpy.__version__}
    own |= {"av": av.__version__, "ffmpeg": av.ffmpeg_version_info, "soxr": soxr.__version__}
    return own | {name: version(name) for name in ("soundfile", "onnxruntime")}
