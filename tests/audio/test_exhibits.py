"""Files as they reach a laboratory."""

import csv
import io
from dataclasses import replace

import av
import numpy as np
import pytest
import soundfile
import soxr

from forensic_spk.audio.channels import load, on_file_clock
from forensic_spk.audio.facts import RawFormat, Selection
from forensic_spk.audio.signal import Signal
from forensic_spk.casework.inspection import inspect_all
from forensic_spk.errors import AudioError
from forensic_spk.testing.voices import Speaker, write_wav

SPEECH, OTHER = Speaker(1).speak(8), Speaker(2, "F").speak(8)
TIMES = np.arange(len(SPEECH)) / 16000
NOISE = np.random.default_rng(0).standard_normal(len(SPEECH)).astype(np.float32)


def encoded(container, codec, samples=SPEECH, *, shift=None, video_s=0, tracks=1, tags=()):
    """`shift` gives the seconds to add to the timestamp of the packet at a time."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", container) as output:
        output.metadata.update(tags)
        rate_hz = 44100 if codec in ("eac3", "mp2") else 16000
        streams = [output.add_stream(codec, rate_hz, layout="mono") for _ in range(tracks)]
        packets = []
        if video_s:
            video = output.add_stream("mpeg4", 1, width=16, height=16)
            for _ in range(video_s):
                packets += video.encode(av.VideoFrame(16, 16, "yuv420p"))
        for stream in streams:
            stream.codec_context.bit_rate = 64000
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate, frame.pts = 16000, 0
            for packet in (*stream.encode(frame), *stream.encode(None)):
                if shift:
                    moved = round(shift(packet.pts * packet.time_base) / packet.time_base)
                    packet.pts = packet.dts = packet.pts + moved
                packets.append(packet)
        output.mux(sorted(packets, key=lambda packet: packet.pts * packet.time_base))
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
MORE_FORMATS = [
    ("aiff", "pcm_s16be", "aiff"),
    ("caf", "pcm_s16le", "caf"),
    ("w64", "pcm_s16le", "w64"),
    ("matroska", "flac", "mka"),
    ("asf", "wmav2", "wma"),
    ("avi", "pcm_alaw", "avi"),
    ("flv", "aac", "flv"),
]


@pytest.mark.parametrize(("container", "codec", "suffix"), FORMATS + MORE_FORMATS)
def test_a_whole_file_has_no_finding_and_half_of_it_has_one(read, container, codec, suffix):
    content = encoded(container, codec)
    recording, codes = read(content, f"a.{suffix}")
    assert (recording.format.duration_s, codes) == (pytest.approx(8, abs=0.15), [])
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


JOINABLE = [FORMATS[0], FORMATS[1], FORMATS[3], *MORE_FORMATS, ("mp4", "aac", "m4a")]


@pytest.mark.parametrize(("container", "codec", "suffix"), JOINABLE)
def test_joined_files_are_read_to_the_end(read, container, codec, suffix):
    content = encoded(container, codec, SPEECH[:48000]) + encoded(container, codec, OTHER[:32000])
    recording, codes = read(content, f"a.{suffix}")
    assert (recording.format.duration_s, codes) == (pytest.approx(5, abs=0.25), ["joined"])
    assert recording.description.findings[0].places[0] == pytest.approx((3, 3), abs=0.15)


@pytest.mark.parametrize(
    ("container", "codec", "suffix"), [FORMATS[2], *JOINABLE[1:-2], JOINABLE[-1]]
)
def test_other_data_after_a_recording_is_named_and_padding_is_not(read, container, codec, suffix):
    content = encoded(container, codec, SPEECH[:48000])
    assert read(content + bytes(5000), f"a.{suffix}")[1] == []
    assert read(content + b"\x01more data" * 4000, f"a.{suffix}")[1] == ["unread"]


def test_whole_files_from_careless_recorders_have_no_finding(read):
    note = bytearray(encoded("ogg", "libopus", shift=lambda _: 60))
    page = note.rindex(b"OggS")
    note[page + 5], note[page + 22 : page + 26] = 0, bytes(4)
    note[page + 22 : page + 26] = ogg_checksum(note[page:]).to_bytes(4, "little")
    wav = encoded("wav", "pcm_s16le")
    size = wav.index(b"data") + 4
    soundfile.write(buffer := io.BytesIO(), SPEECH, 16000, "GSM610", format="WAV")
    gsm = buffer.getvalue()
    at = gsm.index(b"data") + 4
    for content in (
        bytes(note),
        wav[:size] + len(wav).to_bytes(4, "little") + wav[size + 4 :],
        gsm[:at] + (len(gsm) - at - 3).to_bytes(4, "little") + gsm[at + 4 :] + b"\x01",
        encoded("matroska", "flac", video_s=20),
        encoded("matroska", "flac", shift=lambda t: -0.06 * (round(t / 0.072) % 20 == 9)),
        encoded("eac3", "eac3"),
    ):
        recording, codes = read(content, "a")
        assert (recording.format.duration_s, codes) == (pytest.approx(8, abs=0.1), [])


def ogg_checksum(page):
    total = 0
    for byte in page:
        total ^= byte << 24
        for _ in range(8):
            total = total << 1 ^ (0x104C11DB7 if total >> 31 else 0)
    return total


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts"])
def test_times_are_the_videos_where_its_audio_starts_late(read, tmp_path, container):
    both = np.r_[SPEECH[:64000], OTHER[:64000]]
    content = encoded(container, "aac", both, shift=lambda _: 5, video_s=13)
    man, codes = read(content, "a", ranges=((0, 9),))
    assert codes == ["late-start"]
    assert man.voice.spans[0, 0] == pytest.approx(5 + read(both)[0].voice.spans[0, 0], abs=0.03)
    assert man.quality.pitch_hz < 150 < read(content, "a", ranges=((9, 13),))[0].quality.pitch_hz
    form = replace(man.format, duration_s=man.format.duration_s - man.format.start_s, start_s=0)
    old, first = replace(man.description, format=form), Selection(ranges=((0, 4),))
    assert on_file_clock(tmp_path / "a", "a", first, old).ranges[0] == pytest.approx(
        (5, 9), abs=0.1
    )
    with pytest.raises(AudioError, match="select the ranges again"):
        on_file_clock(tmp_path / "a", "a", first, replace(old, format=replace(form, duration_s=9)))


def test_audio_that_an_edit_list_hides_is_a_finding(read):
    recording, codes = read(encoded("mp4", "aac", shift=lambda _: -3), "a.m4a")
    assert (recording.format.duration_s, codes) == (pytest.approx(5, abs=0.1), ["hidden"])
    assert float(recording.file_findings[0].arguments["length"]) == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize("unknown", [1, 2])
def test_a_track_that_cannot_be_decoded_is_named_and_the_other_is_used(read, unknown):
    pieces = encoded("matroska", "flac", tracks=2).split(b"A_FLAC")
    content = b"A_FLAC".join(pieces[:unknown]) + b"A_NONE" + b"A_FLAC".join(pieces[unknown:])
    recording, codes = read(content, "a.mka")
    assert (recording.track, codes) == (3 - unknown, ["skipped-track"])
    with pytest.raises(AudioError, match="cannot decode"):
        read(content, "a.mka", track=unknown)


def test_a_small_file_with_a_long_gap_is_refused_before_it_is_written_out(read, monkeypatch):
    append = Signal.append

    def guarded(signal, samples):
        assert signal.length < len(SPEECH)
        append(signal, samples)

    monkeypatch.setattr(Signal, "append", guarded)
    with pytest.raises(AudioError, match="gaps or silence"):
        read(encoded("matroska", "libopus", shift=lambda t: 80_000 * (t > 4)), "a.mka")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x02#!SILK_V3", "SILK.*Convert"),
        (b"\x03ds2", "DS2.*Convert"),
        (b"#!EVS_MC1.0\n", "EVS.*Convert"),
        (b"\0\0\0\x10ftypM4A \0\0\0\0", "index"),
    ],
)
def test_a_known_format_that_cannot_be_read_is_never_taken_for_headerless(read, content, cause):
    with pytest.raises(AudioError, match=cause) as refusal:
        read(content + bytes(999), "a.amr")
    assert "--codec" not in str(refusal.value)
    with pytest.raises(AudioError, match=f"{cause}|header of its own"):
        read(content + bytes(999), "a.amr", raw=RawFormat("s16le", 8000))


@pytest.mark.filterwarnings("error")
def test_a_headerless_codec_is_read_at_its_own_rate_only(read):
    content = encoded("g722", "g722")
    assert read(content, "a", raw=RawFormat("g722", 16000))[0].format.duration_s == pytest.approx(8)
    with pytest.raises(AudioError, match="--rate 16000"):
        read(content, "a", raw=RawFormat("g722", 8000))


def test_tags_are_kept_as_short_printable_text(read):
    tags = {"encoded_by": "Editor 2\x1b[2J", "date": "2026-03-14", "comment": "long " * 999}
    found = read(encoded("flac", "flac", tags=tags), "a.flac")[0].description.tags
    assert (found["encoded_by"], found["date"]) == (
        "Editor 2\N{REPLACEMENT CHARACTER}[2J",
        "2026-03-14",
    )
    assert len(found["comment"]) < 300


def test_a_copied_passage_is_found_and_words_said_again_are_not(read):
    pasted = np.r_[SPEECH, SPEECH[32_123:80_123]]
    recording, codes = read(encoded("ogg", "libopus", pasted), "a.opus")
    assert codes == ["repeat"]
    places = recording.description.findings[0].places
    np.testing.assert_allclose(places, [(2, 5), (8, 11)], atol=0.5)
    assert not read(np.concatenate([Speaker(1).speak(4, n, phrase=7) for n in (1, 2)]))[1]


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
