"""Files as they reach a laboratory."""

import csv
import io

import av
import numpy as np
import pytest
import soundfile
import soxr

from forensic_spk.audio.channels import load
from forensic_spk.audio.facts import RawFormat, Selection
from forensic_spk.casework.inspection import inspect_all
from forensic_spk.errors import AudioError
from forensic_spk.testing.voices import Speaker, write_wav

SPEECH, OTHER = Speaker(1).speak(8), Speaker(2, "F").speak(8)
TIMES = np.arange(len(SPEECH)) / 16000
NOISE = np.random.default_rng(0).standard_normal(len(SPEECH)).astype(np.float32)


def encoded(container, codec, samples=SPEECH):
    buffer = io.BytesIO()
    with av.open(buffer, "w", container) as output:
        stream = output.add_stream(codec, 16000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = 16000
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.wav", **selection):
        path = tmp_path / name
        path.write_bytes(content) if isinstance(content, bytes) else write_wav(path, content)
        recording = load(path, selection=Selection(**selection))
        return recording, [finding.code for finding in recording.description.findings]

    return read


def test_every_shared_exhibit_has_its_expected_outcome(shared):
    rows = list(csv.DictReader((shared / "exhibits/expected.csv").open(encoding="utf-8")))
    wrong = []
    for row, found in zip(
        rows, inspect_all([shared / "exhibits" / r["file"] for r in rows]), strict=True
    ):
        codes = {finding.code for finding in found.findings}
        if row["outcome"] == "refuse" or row["file"] == "g721_sndfile.wav":
            right = found.refused
        else:
            slack_s = 0.5 if row["file"].startswith("cut") else 0.25
            right = (
                not found.refused
                and abs(found.duration_s - float(row["true_duration_s"])) <= slack_s
            )
            right &= ("choose-channel" in codes) == (row["outcome"] == "needs channel choice")
            if row["outcome"] == "same speech as clean":
                right &= not codes and 10.4 < found.net_speech_s < 11.5
            else:
                right &= bool(codes)
        wrong += [(row["file"], found.verdict, codes)] * (not right)
    assert len(rows) == 74
    assert not wrong


FORMATS = [
    ("wav", "pcm_s24le", "wav"),
    ("flac", "flac", "flac"),
    ("mp3", "libmp3lame", "mp3"),
    ("ogg", "libopus", "opus"),
]


@pytest.mark.parametrize(("container", "codec", "suffix"), FORMATS)
def test_a_whole_file_has_no_finding_and_half_of_it_has_one(read, container, codec, suffix):
    content = encoded(container, codec)
    recording, codes = read(content, f"a.{suffix}")
    assert (recording.format.duration_s, codes) == (pytest.approx(8, abs=0.1), [])
    recording, codes = read(content[: len(content) // 2], f"a.{suffix}")
    assert "truncated" in codes
    assert recording.format.duration_s == pytest.approx(4, abs=1.1)


@pytest.mark.parametrize(("container", "codec", "suffix"), FORMATS[1:])
def test_a_bad_sector_leaves_a_gap_and_keeps_the_timeline(read, container, codec, suffix):
    content = bytearray(encoded(container, codec))
    content[len(content) // 2 : len(content) // 2 + 4096] = bytes(4096)
    recording, codes = read(bytes(content), f"a.{suffix}")
    assert {"gap", "damaged"} & set(codes)
    assert recording.format.duration_s == pytest.approx(8, abs=0.25)


def test_audio_past_a_stale_wav_size_is_read_but_a_trailing_chunk_is_not(read):
    content = encoded("wav", "pcm_s16le")
    size = content.index(b"data") + 4
    recording, codes = read(content[:size] + (32000).to_bytes(4, "little") + content[size + 4 :])
    assert (recording.format.duration_s, codes) == (pytest.approx(8), ["stale-length"])
    recording, codes = read(content + b"junk" + (32000).to_bytes(4, "little") + bytes(32000))
    assert (recording.format.duration_s, codes) == (pytest.approx(8), [])


def test_a_false_extension_and_a_false_sample_rate_are_findings(read):
    assert read(encoded("mp3", "libmp3lame"))[1] == ["false-extension"]
    assert read(soxr.resample(soxr.resample(SPEECH, 2, 1), 1, 2))[1] == ["narrowband"]
    assert read(np.clip(30 * SPEECH, -1, 1))[1] == ["clipping"]


def test_headerless_audio_is_read_only_on_the_examiners_word(read):
    soundfile.write(buffer := io.BytesIO(), SPEECH, 16000, "ALAW", format="RAW")
    with pytest.raises(AudioError, match="--codec and --rate"):
        read(buffer.getvalue(), "a.al")
    recording, _ = read(buffer.getvalue(), "a.al", raw=RawFormat("alaw", 16000))
    np.testing.assert_allclose(recording.voice.signal.read(0, 9), SPEECH, atol=0.02)


def test_a_playlist_opens_no_other_file_or_address(read, tmp_path, server):
    address, _, asked = server
    write_wav(tmp_path / "secret.wav", SPEECH)
    for text in (
        "ffconcat version 1.0\nfile secret.wav\n",
        f"#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{address}/a.mp3\n#EXT-X-ENDLIST\n",
    ):
        with pytest.raises(AudioError, match="not audio"):
            read(text.encode())
    assert not asked


def test_a_recording_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("forensic_spk.audio.decoding.sink.MAX_HOURS", 0.001)
    with pytest.raises(AudioError, match="limit"):
        read(SPEECH)


@pytest.mark.parametrize(
    ("left", "right", "channel", "codes"),
    [
        (SPEECH, SPEECH, 1, []),
        (SPEECH, -SPEECH, 1, ["inverted"]),
        (0 * SPEECH, SPEECH, 2, ["one-channel"]),
        (np.roll(SPEECH, 20) + 0.01 * NOISE, 0.5 * SPEECH, 2, ["stereo"]),
    ],
)
def test_channels_with_one_speech_resolve_themselves(read, left, right, channel, codes):
    recording, found = read(np.column_stack([left, right]))
    assert (recording.channel, found) == (channel, codes)


@pytest.mark.parametrize("crosstalk", [0, 0.1])
def test_two_parties_need_the_examiners_choice(read, crosstalk):
    first, second = SPEECH * (TIMES < 4), OTHER * (TIMES > 4)
    call = np.column_stack([first + crosstalk * second, second + crosstalk * first])
    with pytest.raises(AudioError, match="--channel 1 or --channel 2"):
        read(call)
    assert read(call, channel=2, ranges=((4, 8),))[0].quality.pitch_hz > 170
