"""Reading listed recordings."""

from pathlib import Path

import numpy as np

from forensic_spk.audio.channels import load
from forensic_spk.populations import source_files
from forensic_spk.populations.store import hashed_files
from forensic_spk.testing import Speaker


def test_stretches_of_one_file_share_one_decoding_and_are_as_if_read_alone(monkeypatch):
    path = Speaker(1).write(Path("long.wav"), 12)
    Path("list.csv").write_text("path,speaker,start,end\nlong.wav,a,0,5\nlong.wav,b,6,12\n")
    decodings, read = [], source_files.read_channels
    monkeypatch.setattr(source_files, "read_channels", lambda *a: decodings.append(1) or read(*a))
    for file in hashed_files("list.csv"):
        alone = load(path, selection=file.listed.selection)
        np.testing.assert_array_equal(file.load().voice.spans, alone.voice.spans)
    assert len(decodings) == 1
