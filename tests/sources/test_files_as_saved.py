"""Lists and labels as people save them."""

from pathlib import Path

import pytest

from forensic_spk.casework.statement import read_statement
from forensic_spk.errors import SourceError
from forensic_spk.sources.labels import Turn, format_turns, parse_ranges, read_ranges, read_turns
from forensic_spk.sources.lists import read_source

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
    Path("wav.scp").write_text("r1 touch ran |\n")
    with pytest.raises(SourceError, match="runs no commands"):
        read_source(tmp_path)


@pytest.mark.parametrize("suffix", [".txt", ".rttm", ".TextGrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_labels_come_back_as_they_went_out(suffix, encoding):
    turns = [Turn(0.5, 2.25, "Пётр"), Turn(2.25, 4.0, "S2"), Turn(6.0, 7.5, "Пётр")]
    (path := Path("labels")).write_text(
        format_turns(turns, suffix, "a b.wav", 9).decode(), encoding
    )
    assert read_turns(path) == turns
    assert read_ranges(path, "пётр") == ((0.5, 2.25), (6.0, 7.5))
    with pytest.raises(SourceError, match="several labels"):
        read_ranges(path)


@pytest.mark.parametrize(
    "text",
    ["1,5\t3,25\tA\n\\\t100\t900\n", "Start;End;Label\n\n1,5;3,25;a\n", "1.5 3.25 A", "1.5,3.25,A"],
)
def test_audacity_labels_as_typed(text):
    Path("labels").write_text(text)
    assert read_ranges(Path("labels"), "A") == ((1.5, 3.25),)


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
        "My notes\n# Same speaker:\nIt is he.\n\n## DECLARATION\nOne.\n#2 Two.\n", "utf-16"
    )
    assert read_statement(Path("words.txt")) == {
        "same_speaker": "It is he.",
        "declaration": "One.\n#2 Two.",
    }
