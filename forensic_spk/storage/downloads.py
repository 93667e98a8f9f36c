"""Getting a public file whose hash is known, and saying why when that fails."""

import hashlib
import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from forensic_spk.errors import FspkError

BLOCK = 1 << 18
TIMEOUT_S = 60


class DownloadError(FspkError):
    """Its message is the cause alone. The caller knows what was wanted, and the way round."""


def mirror_folder(mirror: str) -> Path | None:
    """The folder that a mirror's address stands for, if it is not on the web."""
    from urllib.request import url2pathname

    address = urlsplit(mirror)
    if address.scheme in ("http", "https"):
        return None
    folder = Path(url2pathname(address.path) if address.scheme == "file" else mirror).expanduser()
    if not folder.is_dir():
        raise DownloadError(f"the mirror {mirror} is neither a folder nor an http(s) address")
    return folder


def found_in(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise DownloadError(f"the folder {folder} has no {names[0]}")


def has_hash(path: Path, algorithm: str, expected: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm.replace("-", "").lower()).hexdigest() == expected


def require_hash(path: Path, algorithm: str, expected: str) -> None:
    if not has_hash(path, algorithm, expected):
        raise DownloadError(f"{path.name} has the wrong {algorithm}")


def download(url: str, target: Path, algorithm: str, expected: str) -> Path:
    """What arrives before an interruption is kept, and the next call asks only for the rest."""
    _complete(partial := target.with_name(f"{target.name}.part"), url)
    if not has_hash(partial, algorithm, expected):
        partial.unlink()
        raise DownloadError(f"it has the wrong {algorithm}, and was discarded")
    return partial.replace(target)


def _complete(partial: Path, url: str) -> None:
    import requests
    from tqdm import tqdm

    partial.parent.mkdir(parents=True, exist_ok=True)
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_S) as response:
            if have and response.status_code == requests.codes.range_not_satisfiable:
                return
            response.raise_for_status()
            have *= response.status_code == requests.codes.partial_content
            size = have + int(response.headers.get("Content-Length", 0))
            units = {"unit": "B", "unit_scale": True, "initial": have, "total": size}
            name = url.rpartition("/")[2]
            with (
                partial.open("ab" if have else "wb") as file,
                tqdm(desc=name, disable=None, leave=False, **units) as bar,
            ):
                for block in response.iter_content(BLOCK):
                    bar.update(file.write(block))
    except requests.exceptions.ChunkedEncodingError as error:
        raise DownloadError("the connection broke off; the next try goes on from there") from error
    except requests.RequestException as error:
        raise DownloadError(cause(error, url)) from error


def cause(error: BaseException, url: str) -> str:
    """In plain words. It reads the errors of requests and of the hub's client alike."""
    host, chain = urlsplit(url).hostname, list(_chain(error))
    names = {type(one).__name__ for one in chain}
    responses = [getattr(one, "response", None) for one in chain]
    status = next((one.status_code for one in responses if one is not None), None)
    if "OfflineModeIsEnabled" in names:
        return "offline mode is on; unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download"
    if "ProxyError" in names or status == 407:
        return "the proxy refused or cannot be reached; check HTTPS_PROXY"
    if status in (401, 403, 451):
        return f"{host} refused it, with HTTP {status}"
    if status in (404, 410):
        return f"{host} has no such file: HTTP {status}"
    if status:
        return f"{host} answered HTTP {status}; try again later"
    if "SSLCertVerificationError" in names:
        return f"the certificate of {host} is not trusted, as when a proxy inspects the traffic"
    detail = textwrap.shorten(str(chain[-1]) or repr(chain[-1]), 200, placeholder="...")
    if not any("Connect" in name or "Timeout" in name for name in names):
        return detail
    proxied = any(name.lower() in ("https_proxy", "http_proxy", "all_proxy") for name in os.environ)
    return f"{host} cannot be reached{' through the proxy' * proxied}: {detail}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
