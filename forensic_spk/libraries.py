"""The versions of the libraries on which the numbers rest."""

import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from forensic_spk.version import __version__

LIBRARIES = ("numpy", "scipy", "av", "soxr", "soundfile", "onnxruntime", "scikit-learn", "hmmlearn")


@cache
def software_versions() -> dict[str, str]:
    """Of those that are installed. FFmpeg is apart, since av may be built against any."""
    import av

    found = {"fspk": __version__, "python": sys.version.split()[0]}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found | {"ffmpeg": av.ffmpeg_version_info}
