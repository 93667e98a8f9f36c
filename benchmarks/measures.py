"""How right the measures of an exhibit are: pitch, reverberation, speech and repeated passages.

Usage: python benchmarks/measures.py SHARED [FOLDER_OF_MUSIC...]
"""

import sys
from pathlib import Path

import numpy as np
import parselmouth
from common import print_table
from scipy.signal import fftconvolve

from forensic_spk.audio import quality, spans
from forensic_spk.audio.acoustics import analyse
from forensic_spk.audio.conditions import on_grid
from forensic_spk.audio.decoding.decode import decode
from forensic_spk.audio.detection.repeats import find_repeats
from forensic_spk.audio.detection.speech import find_speech
from forensic_spk.audio.signal import Signal, resample
from forensic_spk.audio.simulate import Degradation, band_limit, degrade
from forensic_spk.sources.folders import files_in
from forensic_spk.sources.lists import read_source

RATE = 16000
TELEPHONE = {"low_hz": 300, "high_hz": 3400, "codec": "gsm"}
CHANNELS = {
    "Wideband": Degradation(),
    "Telephone": Degradation(**TELEPHONE),
    "Telephone, babble at 15 dB": Degradation(snr_db=15, noise="babble", **TELEPHONE),
}
# The limits of the measure of reverberation were set on the other rooms.
HELD_OUT_ROOMS = ("booth", "lecture", "stairway", "kitchen")
rng = np.random.default_rng(0)


def read(path, seconds=15):
    signal = decode(Path(path), str(path)).channels[0]
    return resample(signal.read(0, seconds), signal.rate_hz, RATE)


def one_each(listing):
    """The last recording of each speaker."""
    return [read(path) for path in {one.speaker: one.path for one in read_source(listing)}.values()]


def heard(samples, steps=CHANNELS["Wideband"]):
    signal = Signal.of(*degrade(samples.astype(np.float32), RATE, steps, rng))
    acoustics = analyse(signal)
    return signal, acoustics, find_speech(acoustics)


def measured(*sound):
    return quality.measure(*heard(*sound), "none", 0.0)


def over(speech, sound, down_db):
    sound = np.resize(sound, len(speech))
    return speech + sound * speech.std() / sound.std() * 10 ** (-down_db / 20)


def pitch(sets):
    rows = []
    for name, voices in sets.items():
        tracks = (parselmouth.Sound(v.astype(float), RATE).to_pitch(0.02, 60, 500) for v in voices)
        truth = [np.median(hz[hz > 0]) for hz in (t.selected_array["frequency"] for t in tracks)]
        row = [f"{name} ({len(voices)})"]
        for steps in CHANNELS.values():
            errors = np.abs(np.array([measured(v, steps).pitch_hz for v in voices]) / truth - 1)
            row.append(f"{np.median(errors):.1%}, {(errors > 0.1).sum()}")
        rows.append(row)
    print("Pitch against Praat's on the original: median error, and speakers over 10% off")
    print_table(["Speakers", *CHANNELS], rows)


def early_decay_s(response):
    """Six times as long as the first 10 dB of Schroeder's curve take, in the telephone band."""
    energy = band_limit(response, RATE, 300, 3400) ** 2
    left = np.cumsum(energy[::-1])[::-1][max(energy.argmax() - 40, 0) :]
    early_db = 10 * np.log10(left[left > left[0] / 10])
    return -60 / np.polyfit(np.arange(len(early_db)) / RATE, early_db, 1)[0]


def reverberation(voices, rooms, noises):
    ratios, found = [], []
    for response in rooms:
        if (truth_s := early_decay_s(response)) >= 0.25:
            for index in rng.choice(len(voices), 3, replace=False):
                one = measured(fftconvolve(voices[index], response)[: len(voices[index])])
                ratios.append(one.reverb_s / truth_s)
                found.append(on_grid(one).reverb_s > 0)
    rows = [[f"Real rooms (median error {np.median(np.abs(np.array(ratios) - 1)):.0%})", found]]
    others = {
        "As recorded": [measured(voice) for voice in voices],
        "A real noise at 10 dB": [
            measured(over(voice, noise, 10)) for voice, noise in zip(voices, noises, strict=False)
        ],
        "MP3 at 24 kbit/s": [measured(voice, Degradation(codec="mp3")) for voice in voices],
        "Telephone, babble at 15 dB": [measured(v, [*CHANNELS.values()][-1]) for v in voices],
    }
    rows += [[name, [on_grid(one).reverb_s > 0 for one in own]] for name, own in others.items()]
    print_table(["Speech", "Taken for a room"], [(n, f"{sum(f)} of {len(f)}") for n, f in rows])


def detection(voices, noises, music):
    def kept(sounds):
        alone = [heard(voice)[2] for voice in voices]
        mixed = [heard(over(v, sounds[i % len(sounds)], 10))[2] for i, v in enumerate(voices)]
        both = map(spans.intersection, alone, mixed)
        return f"{sum(map(spans.total, both)) / sum(map(spans.total, alone)):.0%}"

    def passed(sounds):
        speech_s = sum(spans.total(heard(sound)[2]) for sound in sounds)
        return f"{speech_s * RATE / sum(map(len, sounds)):.0%}"

    rows = [(name, passed(own), kept(own)) for name, own in {"noises": noises, **music}.items()]
    print_table(["Sound", "Alone, taken for speech", "Speech found 10 dB over it"], rows)


def repeats(voices):
    channels = {"PCM": Degradation(), "MP3": Degradation(codec="mp3"), "GSM": CHANNELS["Telephone"]}
    long = [voice for voice in voices if len(voice) >= 10 * RATE]
    rows = []
    for name, steps in channels.items():
        pasted = (np.r_[v, v[(at := rng.integers(RATE, 6 * RATE)) : at + 3 * RATE]] for v in long)
        hits, false = (
            sum(bool(find_repeats(*heard(v, steps))) for v in own) for own in (pasted, long)
        )
        rows.append((name, f"{hits} of {len(long)}", f"{false} of {len(long)}"))
    print_table(["Saved as", "A pasted 3 s is found", "Found where none is"], rows)


def main(shared, *music_folders):
    population = one_each(shared / "speech/population/studio-only.csv")
    foreign = {
        name: one_each(shared / "speech/foreign" / name / "recordings.csv")
        for name in ("volunteers", "mandarin")
    }
    noises = [read(path) for path in sorted((shared / "sounds/noises").glob("*.opus"))]
    rooms = sorted((shared / "sounds/rooms").glob("*.flac"))
    rooms = [read(path) for path in rooms if any(word in path.name for word in HELD_OUT_ROOMS)]
    music = {folder.name: [read(p, 120) for p in files_in(folder)] for folder in music_folders}
    pitch({"population": population, **foreign})
    reverberation(population, rooms, noises)
    detection(population, noises, music)
    repeats(population)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
