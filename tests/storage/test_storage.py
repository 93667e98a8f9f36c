import csv
import io
import os

import numpy as np
import pytest

from forensic_spk.errors import CaseError, FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.storage import arrays, files
from forensic_spk.storage.cache import Cache
from forensic_spk.storage.chain import Chain
from forensic_spk.storage.tables import to_csv


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "log").touch()
    chain = Chain(path)
    for number in range(3):
        chain.append("note", {"text": f"é {number}"}, {}, {})
        chain.refresh()
    return path


def test_changing_any_one_byte_breaks_the_chain(log):
    content = log.read_bytes()
    for place in range(len(content)):
        for byte in {content[place] ^ 1, 10, 32} - {content[place]}:
            log.write_bytes(content[:place] + bytes([byte]) + content[place + 1 :])
            with pytest.raises(CaseError, match="line"):
                Chain(log).refresh()


@pytest.mark.parametrize("order", [(0, 2), (1, 2), (0, 2, 1), (0, 1, 1, 2)])
def test_removing_moving_or_repeating_entries_breaks_the_chain(log, order):
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[index] for index in order))
    with pytest.raises(CaseError, match="removed or moved"):
        Chain(log).refresh()


@pytest.mark.parametrize(("lost", "left"), [(1, 3), (2, 2), (150, 2)])
def test_a_write_cut_off_by_a_crash_loses_only_itself(log, lost, left):
    log.write_bytes(log.read_bytes()[:-lost])
    chain = Chain(log)
    assert len(chain.refresh()) == left
    chain.append("note", {}, {}, {})
    assert len(chain.refresh()) == 1
    assert len(Chain(log).refresh()) == left + 1


def test_pickled_arrays_are_never_loaded(tmp_path):
    arrays.save(path := tmp_path / "a.npz", None, {})
    import zipfile

    with zipfile.ZipFile(path, "a") as archive, archive.open("x.npy", "w") as member:
        np.save(member, np.array([{}], object))
    with pytest.raises(FspkError, match="damaged"):
        arrays.load(path, type(None))


def test_the_cache_drops_what_was_longest_unused_and_remakes_what_is_damaged(tmp_path, monkeypatch):
    cache = Cache(tmp_path / "cache")
    for age, key in enumerate("abc"):
        cache.put(key, 0, {"x": np.zeros(100_000, np.uint8)})
        os.utime(cache.path(key), (age, age))
    cache.get("a", int)
    monkeypatch.setenv("FSPK_CACHE_GB", "0.00025")
    cache.trim()
    assert [cache.path(key).exists() for key in "abc"] == [True, False, True]
    cache.path("a").write_bytes(b"torn")
    assert cache.fetch("a", int, lambda: (7, {}))[0] == 7


def test_no_changed_byte_of_a_cache_entry_gives_other_arrays(tmp_path):
    cache, content = Cache(tmp_path), {"a": np.arange(12.0).reshape(3, 4), "b": np.float32(2)}
    cache.put("key", [1.5], content)
    whole = cache.path("key").read_bytes()
    assert cache.get("key", list[float])
    for place in range(len(whole)):
        for bits in (1, 0x42):
            changed = whole[:place] + bytes([whole[place] ^ bits]) + whole[place + 1 :]
            cache.path("key").write_bytes(changed)
            np.testing.assert_equal(
                cache.get("key", list[float]) or ([1.5], content), ([1.5], content)
            )


def test_a_swapped_or_rewritten_cache_entry_is_made_again(tmp_path):
    cache = Cache(tmp_path)
    for key in "ab":
        cache.put(key, 0, {"x": np.zeros(3)})
    cache.path("a").replace(cache.path("b"))
    assert cache.fetch("b", int, lambda: (7, {"x": np.zeros(3)}))[0] == 7
    header, _ = arrays.load(cache.path("b"), list)
    arrays.save(cache.path("b"), header, {"x": np.ones(3)})
    assert cache.get("b", int) is None


@pytest.mark.parametrize("library", ["numpy", "scipy", "soxr", "av", "ffmpeg", "fspk"])
def test_another_version_of_a_library_finds_nothing_cached(tmp_path, monkeypatch, library):
    cache = Cache(tmp_path)
    cache.put("key", 0, {})
    assert cache.get("key", int) and software_versions()[library]
    monkeypatch.setitem(software_versions(), library, "99")
    assert cache.get("key", int) is None


def test_a_later_format_is_named_as_such_whatever_it_holds(log):
    body = b'{"format":3,"other":"fields"}'
    log.write_bytes(b'{"hash":"%b","entry":%b}\n' % (files.sha256(body).encode(), body))
    with pytest.raises(CaseError, match="later fspk"):
        Chain(log).refresh()


def test_text_stays_text_in_a_spreadsheet():
    text = to_csv([["=1+1", "@x", " -2+3", "İş, Ж", -1.5]]).decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(text))) == ["'=1+1", "'@x", "' -2+3", "İş, Ж", "-1.5"]


def test_an_interrupted_job_counts_towards_the_limit_and_a_running_one_is_kept(
    tmp_path, monkeypatch
):
    cache = Cache(tmp_path / "cache")
    with pytest.raises(KeyboardInterrupt), cache.workspace("cut-off") as abandoned:
        (abandoned / "step").write_bytes(bytes(100_000))
        raise KeyboardInterrupt
    assert cache.size() >= 100_000
    monkeypatch.setenv("FSPK_CACHE_GB", "0.00005")
    with cache.workspace("running") as folder:
        (folder / "step").write_bytes(bytes(100_000))
        with pytest.raises(FspkError, match="already running"), cache.workspace("running"):
            pass
        cache.trim()
        assert (folder / "step").exists()
    assert not abandoned.exists() and not folder.exists()
