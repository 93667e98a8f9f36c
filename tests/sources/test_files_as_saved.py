"""Lists and text as people save them."""

from pathlib import Path

import pytest

from forensic_spk.audio.facts import Selection
from forensic_spk.casework.statement import read_statement
from forensic_spk.errors import CaseError, SourceError
from forensic_spk.sources.lists import read_source
from forensic_spk.sources.times import TO_THE_END_S, parse_ranges

CLEAN = "path,speaker,session,sex\nay/1.wav,Ayşe,1,F\nay/2.wav,Ayşe,2,F\nbo/1.wav,Bo,1,M\n"
SAVED = {
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "a title and empty rows": ("Population, 2027\n,,,\n\n" + CLEAN + ",,,\n\n").encode(),
    "Windows paths": CLEAN.replace("ay/", "C:\\Data\\AY\\").replace("bo/", ".\\bo\\").encode(),
    "letter case": CLEAN.replace("path,speaker", "Path, SPEAKER ")
    .replace("Ayşe,2,F", "AYŞE,2,female")
    .encode(),
    "Excel's separator line": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
}


@pytest.fixture
def read(tmp_path):
    for name in ("ay/1.wav", "ay/2.wav", "bo/1.wav"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()

    def read(content):
        Path("list.csv").write_bytes(content)
        return [
            (one.path, one.speaker, one.session, one.sex) for one in read_source(Path("list.csv"))
        ]

    return read


@pytest.mark.parametrize("how", SAVED)
def test_a_list_reads_the_same_however_it_was_saved(read, how):
    assert read(SAVED[how]) == read(CLEAN.encode())


@pytest.mark.parametrize(
    "row",
    [
        "ay/9.wav,Cy,1,F",
        "bo/1.wav,,1,M",
        "bo/1.wav,Cy,1,X",
        "bo/1.wav,Bo,2,F",
        "bo/1.wav,Doe, J,1,M",
    ],
)
def test_a_bad_row_is_named_by_its_line(read, row):
    with pytest.raises(SourceError, match=r"list\.csv, line 6"):
        read(f"{CLEAN}\n{row}\n".encode())


def test_folders_and_kaldi_data_are_sources_and_no_command_runs(read, tmp_path):
    assert [(one.speaker, one.session) for one in read_source(tmp_path)] == [
        ("ay", ""),
        ("ay", ""),
        ("bo", ""),
    ]
    Path("wav.scp").write_text("r1 ay/1.wav\n")
    Path("utt2spk").write_text("u1 ay\n")
    Path("segments").write_text("u1 r1 1.5 4\n")
    (one,) = read_source(tmp_path)
    assert (one.speaker, one.session, one.selection.ranges) == ("ay", "r1", ((1.5, 4),))
    Path("segments").write_text("u1 r1 1.5 -1 1\n")
    assert read_source(tmp_path)[0].selection == Selection(channel=2, ranges=((1.5, TO_THE_END_S),))
    Path("wav.scp").write_text("r1 touch ran |\n")
    with pytest.raises(SourceError, match="runs no commands"):
        read_source(tmp_path)


@pytest.mark.parametrize(
    ("columns", "cells", "stretch"),
    [
        ("start_s,end_s", "1.5,4", (1.5, 4)),
        ("Start (s),End (s)", "1.5,4", (1.5, 4)),
        ("start,duration", "1:01.5,4", (61.5, 65.5)),
        ("offset,duration", "2,4", (2, 6)),
        ("onset_ms,offset_ms", "1500,4000", (1.5, 4)),
        ("duration,start_date", "4,2026-01-01", (0, 4)),
        ("start", "4", (4, TO_THE_END_S)),
    ],
)
def test_a_lists_header_says_what_its_times_mean(read, columns, cells, stretch):
    read(f"path,speaker,{columns}\nay/1.wav,Ay,{cells}\n".encode())
    assert read_source(Path("list.csv"))[0].selection.ranges == (stretch,)


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("start_sample,end_sample", "0,8000", "unit"),
        ("start,begin,end", "1,2,3", "both give the start"),
        ("start,end", "4,", "two of the columns"),
        ("start,end", "4,2", "after the start"),
        ("channel", "0", "count from 1"),
    ],
)
def test_a_time_or_channel_that_is_not_understood_is_refused(read, columns, cells, cause):
    with pytest.raises(SourceError, match=cause):
        read(f"path,speaker,{columns}\nay/1.wav,Ay,{cells}\n".encode())


def test_missing_files_can_be_listed_to_be_named_together(read):
    Path("list.csv").write_text("path,speaker\nno.wav,A\nay/1.wav,B\n")
    listed = read_source(Path("list.csv"), missing_ok=True)
    assert [Path(one.path).exists() for one in listed] == [False, True]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "It is taken that €50 is right."),
        ("utf-8", "\N{MINUS SIGN}0.5"),
        ("utf-8", "דוד"),
        ("cp1252", "Je déclare que ce rapport est sincère. François Müller"),
        ("cp1254", "Şükrü Işık Doğan, bilirkişi olarak doğru olduğunu beyan ederim."),
        ("cp1250", "Łukasz Wąsik. Oświadczam, że opinia jest zgodna z prawdą."),
    ],
)
def test_text_is_read_as_it_was_typed(encoding, words):
    Path("words.txt").write_text(f"# declaration\n{words}\n", encoding)
    assert read_statement(Path("words.txt")) == {"declaration": words}


def test_typed_ranges():
    assert parse_ranges(["1:05 - 1:40,5", "1-2,3-4", "1:00:00-1:00:01"]) == (
        (65, 100.5),
        (1, 2),
        (3, 4),
        (3600, 3601),
    )
    for text in ("5", "9-3", "1:75-2:00", "nan-inf"):
        with pytest.raises(SourceError):
            parse_ranges([text])


def test_the_examiners_words_come_from_a_text_file():
    Path("words.txt").write_text(
        "\n# Same speaker:\nIt is he.\n\n## DECLARATION\nOne.\n#2 Two.\n", "utf-16"
    )
    assert read_statement(Path("words.txt")) == {
        "same_speaker": "It is he.",
        "declaration": "One.\n#2 Two.",
    }
    Path("words.txt").write_text("It is not he.\n# declaration\nTrue.\n")
    with pytest.raises(CaseError, match="above the first heading"):
        read_statement(Path("words.txt"))
