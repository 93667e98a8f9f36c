"""What is taken for the speaker's speech, and what is measured of it."""

import numpy as np
import pytest
from scipy.signal import butter, fftconvolve, sosfilt

from forensic_spk.audio import spans
from forensic_spk.audio.channels import load
from forensic_spk.audio.facts import Format, Selection
from forensic_spk.audio.left_out import stretches
from forensic_spk.audio.quality import codec_family
from forensic_spk.audio.simulate import Degradation, degrade
from forensic_spk.errors import AudioError
from forensic_spk.testing.voices import Speaker, write_wav

MAN, WOMAN = Speaker(1).speak(8), Speaker(2, "F").speak(8)
TIMES = np.arange(len(MAN)) / 16000
NOISE = np.random.default_rng(0).standard_normal((2, len(MAN)))
HISS = 2e-4 * NOISE


def tone(hz, harmonics=1):
    phase = 2 * np.pi * np.cumsum(hz + 0 * TIMES) / 16000
    return 0.1 * sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))


def chosen(values, each_s, seed):
    return np.random.default_rng(seed).choice(values, 200)[(TIMES / each_s).astype(int)]


def melody(vibrato=0.0):
    notes = 220 * 2 ** (chosen(12, 0.4, 1) / 12) * (1 + vibrato * np.sin(11 * np.pi * TIMES))
    return tone(notes, 7) * np.exp(-6 * (TIMES % 0.4))


def keys(each_s):
    low, high = chosen([697, 770, 852, 941], each_s, 1), chosen([1209, 1336, 1477], each_s, 2)
    return (tone(low) + tone(high)) * (TIMES % each_s < 0.6 * each_s)


SOUNDS = {
    "a busy tone": ("music", tone(425) * (TIMES % 1 < 0.5)),
    "a melody": ("music", melody()),
    "a melody with vibrato": ("music", melody(0.008)),
    "quick keys": ("tones", keys(0.14)),
    "slow keys": ("tones", keys(0.5)),
    "a yelping siren": ("tones", tone(1000 + 400 * np.sin(6 * np.pi * TIMES), 2) * (TIMES % 4 < 3)),
    "a wailing siren": ("tones", tone(1000 + 350 * np.sin(2 * TIMES), 3) * (TIMES % 4 < 3)),
    "an engine": ("not-speech", tone(140 + 50 * np.sin(5 * TIMES), 20) * (TIMES % 4 < 3)),
}


@pytest.fixture
def read(tmp_path):
    def read(*channels, **selection):
        path = write_wav(tmp_path / "a.wav", np.column_stack(channels))
        return load(path, selection=Selection(**selection))

    return read


def codes(recording):
    return [finding.code for finding in recording.description.findings]


@pytest.mark.parametrize("kind", SOUNDS)
def test_another_sound_is_left_out_and_the_speech_around_it_is_kept(read, kind):
    code, sound = SOUNDS[kind]
    with pytest.raises(AudioError, match="no speech"):
        read(sound + HISS[0])
    recording = read(np.r_[MAN, sound + HISS[0], MAN])
    assert code in codes(recording)
    assert recording.voice.within(np.array([[9.5, 14.5]])).net_speech_s == 0
    assert recording.voice.net_speech_s == pytest.approx(2 * read(MAN).voice.net_speech_s, abs=2)
    assert not len(spans.intersection(recording.voice.spans, stretches(recording.left_out)))


@pytest.mark.parametrize("level", [0 * TIMES, 0.1, 0.1 * (0.02 + (TIMES % 0.7 < 0.3))])
def test_silence_and_noise_are_not_speech(read, level):
    with pytest.raises(AudioError, match=r"silent|no speech"):
        read(level * NOISE[0])


@pytest.mark.parametrize(
    "samples",
    [
        MAN + 0.4 * MAN.std() * NOISE[0],
        MAN + 0.3 * MAN.std() * melody() / melody().std(),
        MAN / 300,
        MAN + 0.4,
        0.1 * fftconvolve(MAN, NOISE[0, :12000] * 1e-3 ** (TIMES[:12000] / 0.8))[: len(MAN)] / 8,
    ],
    ids=["in noise", "over music", "quiet", "offset", "in a hall"],
)
def test_speech_in_poor_conditions_is_speech(read, samples):
    assert read(samples).quality.net_speech_s > 0.75 * read(MAN).quality.net_speech_s


def test_distant_speech_in_a_noisy_hall_is_not_left_out(read):
    steps = Degradation(reverb_s=0.9, snr_db=10, noise="steady")
    recording = read(degrade(Speaker(1).speak(15), 16000, steps, np.random.default_rng(0))[0])
    assert spans.total(stretches(recording.left_out)) < 1


@pytest.mark.parametrize(("leak_db", "delay_s"), [(-10, 0), (-30, 0), (-20, 0.25)])
def test_the_other_channels_leak_is_left_out(read, leak_db, delay_s):
    near, far = MAN * (TIMES < 3) + HISS[0], WOMAN * (TIMES > 3.2) * (TIMES < 7.5) + HISS[1]
    leak = 10 ** (leak_db / 20) * np.roll(far, round(16000 * delay_s))
    recording = read(near + leak, far + 0.1 * near, channel=1)
    assert codes(recording) == ["leak"]
    assert recording.voice.spans.max() < 3.4
    assert recording.voice.net_speech_s == pytest.approx(read(near).voice.net_speech_s, abs=0.3)
    assert not read(near + leak, far, channel=1, ranges=((0, 3),)).left_out


@pytest.mark.parametrize(
    ("own", "other"), [(0.05 * MAN, WOMAN), (0.3 * MAN, MAN)], ids=["quiet party", "microphone"]
)
def test_a_quieter_channel_is_not_a_leak_for_that(read, own, other):
    assert not read(own, other, channel=1).left_out


def test_clipping_is_measured_over_the_selected_speech(read):
    call = np.r_[np.clip(30 * WOMAN[:48000], -1, 1), MAN]
    assert read(call, ranges=((3.1, 11),)).quality.clipped_fraction == 0
    truth = np.mean(np.abs(call[:48000]) == 1)
    assert read(call, ranges=((0, 3),)).quality.clipped_fraction == pytest.approx(truth, rel=0.3)


@pytest.mark.parametrize("speaker", [Speaker(4), Speaker(5), Speaker(6, "F")])
def test_pitch_in_a_noisy_telephone_band_is_praats_on_the_original(read, speaker):
    praat = pytest.importorskip("parselmouth")
    samples = speaker.speak(8)
    truth = praat.Sound(samples.astype(float), 16000).to_pitch().selected_array["frequency"]
    band = butter(6, [400, 3400], "band", fs=16000, output="sos")
    call = sosfilt(band, samples + 0.3 * samples.std() * NOISE[0])
    assert read(call).quality.pitch_hz == pytest.approx(np.median(truth[truth > 0]), rel=0.04)


def test_noise_that_comes_and_goes_is_not_taken_for_a_room(read):
    surf = 0.5 * MAN.std() * NOISE[0] * np.sin(0.8 * TIMES) ** 2
    assert read(MAN + surf).quality.reverb_s < 0.25


@pytest.mark.parametrize(
    ("codec", "family"),
    [("ac3", "mp3"), ("cook", "mp3"), ("amr_nb", "amr"), ("wmalossless", "none"), ("flac", "none")],
)
def test_every_lossy_codec_counts_as_lossy(codec, family):
    assert codec_family(Format("any", codec, 16000, 1, 1, 10.0, 32.0)) == family
