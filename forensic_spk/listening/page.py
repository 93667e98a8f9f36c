"""Writing the page: its script and index first, then each exhibit's blocks of data.

A browser shows the top while it still reads the rest, and decodes a block only when it is used.
"""

import secrets
from base64 import b64encode
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from importlib import resources
from pathlib import Path

import jinja2
import msgspec

from forensic_spk.audio.facts import clock
from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Exhibit
from forensic_spk.errors import CaseError
from forensic_spk.listening.sheets import block_key, read_sheet
from forensic_spk.listening.sound import sound_blocks
from forensic_spk.parallel import pmap
from forensic_spk.storage import files
from forensic_spk.systems.store import open_system
from forensic_spk.systems.system import System
from forensic_spk.text import printable
from forensic_spk.version import __version__

# Browsers hold about half a gigabyte of page, and an hour of audio takes some 100 MB.
ONE_FILE_HOURS = 4
INSIDE = b'<script type="text/plain" id="%b">%b</script>\n'
BESIDE = b'document.currentScript.dataset.block = "%b";\n'
"""A script is the only kind of file that a page may read from its own disk."""


def review(case: Case, names: Sequence[str] = (), output: str | Path | None = None) -> Path:
    """Write the page for the named exhibits, or for all. It is derived, and replaced each time.

    Unless it is named, a withdrawn exhibit is listed without its audio.
    """
    named = {one.id: one for one in map(case.exhibit, names)}
    heard = [*named.values()] or [*case.active("evidence"), *case.active("reference")]
    if not heard:
        raise CaseError("The case has no exhibits. Add some with: fspk evidence add FILE")
    listed = heard + [one for one in case.exhibits.values() if one.withdrawn and not named]
    path = Path(output or case.folder / "review.html")
    apart = sum(one.description.format.duration_s for one in heard) > ONE_FILE_HOURS * 3600
    folder = _audio_folder(path) if apart else None
    if output:
        files.require_new(path, folder)
    elif not case.writable:
        raise CaseError("The case is read-only. Name a place for the page with --output FILE.html.")
    system = open_system()
    top = _top(case, listed, heard, folder.name if folder else "")
    _write(path, folder, top, _blocks(case, system, heard), replaces=not output)
    if case.writable:
        with case.writing():
            ids = " ".join(one.id for one in heard)
            case.record("review", {"exhibits": ids, "system": system.spec.name})
    return path


def audio_files(page: Path) -> set[Path]:
    """What lies beside a page that one file could not hold."""
    return set(_audio_folder(page).glob("[ER]*-*.js"))


def _audio_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}-audio")


def _top(case: Case, listed: list[Exhibit], heard: list[Exhibit], folder: str) -> str:
    # An import map of data URLs lets a file use modules with no server and no bundler.
    modules = {
        f"#{one.name[:-3]}": f"data:text/javascript;base64,{b64encode(one.read_bytes()).decode()}"
        for one in resources.files("fspk_templates").joinpath("listening").iterdir()
        if one.name.endswith(".js")
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fspk_templates", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["clock"] = clock
    top = environment.get_template("review.html").render(
        case=case,
        exhibits=listed,
        keys={one.id: block_key(case, one) for one in heard},
        folder=folder,
        modules=modules,
        nonce=secrets.token_hex(16),
        made=f"{datetime.now(UTC):%Y-%m-%d at %H:%M} UTC",
        version=__version__,
    )
    return printable(top)


def _blocks(case: Case, system: System, exhibits: list[Exhibit]) -> Iterator[tuple[str, bytes]]:
    sheets = pmap(partial(read_sheet, case, system), exhibits, "Reading exhibits", local=True)
    for sheet, signal in sheets:
        yield sheet.sound.key, msgspec.json.encode(sheet)
        yield from sound_blocks(sheet.sound.key, signal)


def _write(
    path: Path, folder: Path | None, top: str, blocks: Iterator[tuple[str, bytes]], replaces: bool
) -> None:
    """Leave only the audio of the page that stands: an old one's may have been withdrawn."""
    before = audio_files(path)
    kept, written = before, set()
    try:
        with files.replacing(path) as page:
            page.write(top.encode())
            for name, content in blocks:
                if folder:
                    written.add(script := folder / f"{name}.js")
                    with files.replacing(script, durable=False) as file:
                        file.write(BESIDE % b64encode(content))
                else:
                    page.write(INSIDE % (name.encode(), b64encode(content)))
        kept = written if replaces else before | written
    finally:
        for script in (stale := (before | written) - kept):
            script.unlink(missing_ok=True)
        if stale and not any(_audio_folder(path).iterdir()):
            _audio_folder(path).rmdir()
