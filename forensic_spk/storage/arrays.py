"""Named arrays and one JSON header in a `.npz` file. Nothing is pickled."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

import msgspec
import numpy as np

from forensic_spk.api import Array, Arrays
from forensic_spk.errors import FspkError
from forensic_spk.storage.files import replacing

T = TypeVar("T")
FORMAT = 1
"""Of the container. What it holds names its own revisions."""
HEADER = "header.json"
MAX_BYTES = 4 << 30
DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError,
    ValueError, TypeError, SyntaxError, tokenize.TokenError, OverflowError, MemoryError,
    msgspec.DecodeError,
)  # fmt: skip
"""What zipfile, NumPy's header parser and msgspec raise on changed bytes."""


def pack(header: object, arrays: Arrays, *, compress: bool = False) -> bytes:
    """The same content always gives the same bytes."""
    buffer = io.BytesIO()
    _write(buffer, header, arrays, compress)
    return buffer.getvalue()


def save(path: Path, header: object, arrays: Arrays, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as file:
        _write(file, header, arrays, False)


def load(
    path: Path, kind: type[T], prefixes: str | tuple[str, ...] = ""
) -> tuple[T, dict[str, Array]]:
    """The header, and the arrays whose names start with one of `prefixes`."""
    with _reading(path) as archive:
        stored = msgspec.json.decode(archive.read(HEADER), type=dict[str, msgspec.Raw])
        if msgspec.json.decode(stored["format"], type=int) > FORMAT:
            raise FspkError(f"{path.name} was written by a later fspk. Upgrade to read it.")
        arrays = {}
        for name in archive.namelist():
            if name != HEADER and name.startswith(prefixes):
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member)
                    # zipfile checks a member's CRC only on reaching its end.
                    if member.read(1):
                        raise ValueError(f"{name} is longer than its shape")
        return msgspec.json.decode(stored["content"], type=kind), arrays


def under(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """The arrays named ``prefix/...``, without the prefix."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def prefixed(prefix: str, arrays: Arrays) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def joined(parts: Sequence[Array]) -> dict[str, Array]:
    """Many arrays of different length as two, which store far faster."""
    return {"rows": np.concatenate(parts), "ends": np.cumsum([len(part) for part in parts])}


def parted(arrays: Arrays) -> list[Array]:
    """Undo `joined`."""
    return np.split(arrays["rows"], arrays["ends"][:-1])


def _write(file: IO[bytes], header: object, arrays: Arrays, compress: bool) -> None:
    def entry(name: str) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(name)
        info.create_system = 3
        info.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        return info

    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(entry(HEADER), msgspec.json.encode({"format": FORMAT, "content": header}))
        for name, array in arrays.items():
            with archive.open(entry(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


@contextmanager
def _reading(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(info.file_size for info in archive.infolist()) > MAX_BYTES:
                raise FspkError(f"{path.name} unpacks to more than {MAX_BYTES >> 30} GiB.")
            yield archive
    except DAMAGE as error:
        raise FspkError(f"{path} is damaged, or is not a file of this kind: {error}") from error
