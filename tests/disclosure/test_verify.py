import stat
from pathlib import Path

import msgspec
import pytest

import forensic_spk as fspk
from forensic_spk.errors import CaseError
from forensic_spk.storage.chain import Chain


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)


def test_originals_are_copied_unchanged_and_kept_private(case, voices):
    stored = case.folder / case.exhibit("E1").path
    assert stored.read_bytes() == voices["questioned"].read_bytes()
    assert stat.S_IMODE(stored.stat().st_mode) == 0o400
    assert stat.S_IMODE(case.folder.stat().st_mode) == 0o700
    assert all(entry.who and entry.time and entry.versions["fspk"] for entry in case.chain.entries)


@pytest.mark.parametrize("pattern", ["exhibits/*", "results/*", "data/*", "audit.jsonl"])
def test_one_changed_byte_fails_verify_and_is_named(case, run, pattern):
    assert run("verify", "--case", case.folder).status == 0
    flip_a_byte(path := next(case.folder.glob(pattern)))
    done = run("verify", "--case", case.folder)
    assert done.status == 1
    assert path.name in done.err


def test_a_swapped_exhibit_gives_no_lr(case):
    first, second = (case.folder / case.exhibit(name).path for name in ("R1", "R2"))
    second.replace(first)
    with pytest.raises(CaseError, match="R1"):
        fspk.compare(case)


def test_an_issued_report_shows_a_shortened_or_rewritten_trail(case):
    pdf = Path(fspk.issue_report(case, "issued.pdf").path)
    assert fspk.verify(case, report=pdf).ok
    log = case.folder / "audit.jsonl"
    lines = log.read_bytes().splitlines(keepends=True)
    for lost, words in ((1, "does not record"), (2, "cut short")):
        log.write_bytes(b"".join(lines[:-lost]))
        assert fspk.verify(case).ok
        assert words in fspk.verify(case, report=pdf).problems[0]
    fspk.Case(case.folder).note("in place of the comparison")
    assert "rewritten" in fspk.verify(case, report=pdf).problems[0]


def test_a_file_that_the_trail_does_not_name_is_not_vouched_for(case, run):
    (case.folder / "results/another.json").write_text("{}")
    assert "no part of the case: results/another.json" in run("verify", "--case", case.folder).out


def test_a_rebuilt_chain_is_shown_by_the_approval_and_the_report_on_it(case):
    case.approve("Second")
    fspk.issue_report(case, "report.html")
    entries = case.chain.entries
    case.chain.path.write_bytes(b"")
    rebuilt = Chain(case.chain.path)
    for entry in entries:
        details = msgspec.Raw(bytes(entry.details).replace(b"Test case", b"Best case"))
        rebuilt.append(entry.action, details, entry.files, entry.versions)
        rebuilt.refresh()
    approval, report = fspk.verify(case).problems
    assert "approval" in approval and "Report 1" in report
