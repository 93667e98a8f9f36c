"""Many small domains, each a random way in which recordings can be unlike the population.

They are for setting the test of fit, and share nothing with the sets that are reported but the
population's speakers: no room, no noise clip and no foreign speech.
"""

import subprocess
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from alterations import NOISE, RATE_HZ, ROOM, looped, mixed, read, rumble
from common import BUILD
from scipy.signal import fftconvolve

from forensic_spk.audio.channels import load
from forensic_spk.audio.simulate import babble, steady_noise, suppress_noise
from forensic_spk.parallel import pmap
from forensic_spk.sources.lists import read_source
from forensic_spk.testing.voices import write_wav

REPORTED = {
    NOISE, "dog-bark_2-114280-A.opus", "baby-cry_1-187207-A.opus", ROOM, "phone_kitchen_hhp_0.flac",
}  # fmt: skip
KINDS = {
    "own": 60, "speed": 24, "pitch": 8, "noise": 47, "room": 16, "tones": 12, "device": 12,
    "effect": 12, "cleaned": 12, "several": 16, "corpus": 12,
}  # fmt: skip
"""How many domains there are of each. `own` is the population's kind of speech."""
SPLITS = 5
LINES = {
    "": (".wav", ""),
    "gsm": (".wav", "-r 8000 -e gsm-full-rate"),
    "amr": (".amr", "-r 8000 -C 5 -t amr-nb"),
    "a-law": (".wav", "-r 8000 -e a-law"),
}
EFFECTS = (
    "echo 0.8 0.8 {a} 0.4", "chorus 0.7 0.9 55 0.4 0.25 2 -t", "flanger",
    "phaser 0.8 0.7 3 0.6 0.5", "tremolo {b} 60", "reverb {a}", "tempo -s 0.75", "tempo -s 1.3",
    "overdrive {b}0", "compand 0.005,0.05 -70,-30,0,-10", "sinc 500-2600",
    "downsample 4 rate 16000",
)  # fmt: skip


@dataclass(frozen=True)
class Domain:
    kind: str
    held: frozenset[str]
    """The speakers who must be taken out of the population."""
    sides: tuple[list, list]
    """The questioned and the known recordings, each a path and who speaks in it."""


def sox(samples, effects):
    raw = ["-t", "f32", "-r", str(RATE_HZ), "-c", "1", "-"]
    given = (0.3 * samples / np.abs(samples).max()).astype(np.float32).tobytes()
    words = ["sox", "-V1", "-R", *raw, *raw, *effects.split()]
    done = subprocess.run(words, input=given, capture_output=True, check=True)
    return np.frombuffer(done.stdout, np.float32)


def background(speech, rng):
    """Noise such as any call has, and no two share."""
    count = len(speech)
    kinds = (babble(speech, rng), rumble(count, rng), steady_noise(count, RATE_HZ, rng))
    return mixed(speech, kinds[rng.integers(3)], rng.uniform(8, 30))


def tones(rng):
    """A hum with a random spectrum, or a tune of held notes."""
    hz, tilt, is_tune = rng.choice([60, 100, 120, 400]), rng.uniform(0, 1), rng.random() < 0.5

    def sound(count, own):
        steps = np.repeat(own.integers(0, 15, count // 5000 + 1), 5000)[:count]
        phase = 2 * np.pi * np.cumsum(180 * 2 ** (steps / 12) if is_tune else np.full(count, hz))
        top = 8 if is_tune else 3600 // hz
        return sum(np.sin(n * phase / RATE_HZ) / n**tilt for n in range(1, top))

    return sound


def change(kind, number, sounds, rng):
    """The domain's alteration, as a function of speech and of a recording's own generator."""
    level_db, effects = rng.uniform(6, 18), ""
    match kind:
        case "noise" | "room":
            paths = sorted((sounds / f"{kind}s").glob("*_*.*"))
            paths = [path for path in paths if path.name not in REPORTED]
            sound = read(paths[number % len(paths)] if kind == "noise" else rng.choice(paths))
            if kind == "room":
                return lambda speech, _: fftconvolve(speech, sound)[: len(speech)]
            return lambda speech, own: mixed(speech, looped(sound, len(speech), own), level_db)
        case "tones":
            sound = tones(rng)
            return lambda speech, own: mixed(speech, sound(len(speech), own), level_db)
        case "cleaned":
            seed = rng.integers(1 << 30)
            return lambda speech, own: suppress_noise(
                mixed(speech, steady_noise(len(speech), RATE_HZ, own), level_db + 4),
                RATE_HZ,
                np.random.default_rng(seed),
            )
        case "several":
            kinds = rng.choice(["speed", "room", "noise", "device", "cleaned"], 2, replace=False)
            first, second = (change(one, rng.integers(99), sounds, rng) for one in kinds)
            return lambda speech, own: second(first(speech, own), own)
        case "speed":
            effects = f"speed {np.exp(rng.uniform(0.06, 0.36) * (-1) ** number):.3f}"
        case "pitch":
            effects = f"pitch {rng.uniform(150, 550) * (-1) ** number:.0f}"
        case "device":
            peaks = zip(np.geomspace(300, 3400, 6), rng.normal(0, 8, 6), strict=True)
            effects = "gain -20 " + " ".join(f"equalizer {hz:.0f} 3q {db:.1f}" for hz, db in peaks)
        case "effect":
            effects = EFFECTS[number].format(a=rng.integers(20, 90), b=rng.integers(2, 5))
    return lambda speech, _: sox(speech, effects)


@cache
def voice_of(path):
    return load(Path(path)).voice


def written(path, job):
    listed, start, length_s, alter, line = job
    if not path.exists():
        voice, rng = voice_of(listed.path), np.random.default_rng(list(path.stem.encode()))
        length_s = min(length_s, voice.net_speech_s * (0.5 if start in (0, 1) else 1))
        from_s = start * (voice.net_speech_s - length_s)
        start_s, end_s = voice.portion(from_s, from_s + length_s).spans[[0, -1], [0, 1]]
        speech = alter(voice.signal.read(start_s - 0.3, end_s + 0.3), rng)
        plain = write_wav(path.with_suffix(".plain.wav"), 0.5 * speech / np.abs(speech).max())
        band = ["sinc", "300-3400"] if line else []
        subprocess.run(
            ["sox", "-V1", "-R", plain, *LINES[line][1].split(), path, *band], check=True
        )
        plain.unlink()
    return path, listed


def domain(shared, kind, number):
    rng = np.random.default_rng([list(KINDS).index(kind), number])
    listing = "train/recordings.csv" if kind == "corpus" else "population/studio-only.csv"
    speakers = {}
    for one in sorted(read_source(shared / "speech" / listing), key=lambda m: (m.sex, m.path)):
        if kind != "corpus" or one.speaker.startswith(("so", "an")[number % 2]):
            speakers.setdefault(one.speaker, []).append(one)
    lengths_s = [rng.choice([5.0, 8.5, 13.0]), 13.0]
    if number % 4 == 3:
        lengths_s = [2 * length_s for length_s in lengths_s]
    elif number % 4 == 1:
        lengths_s[1] = 60.0
    lines = [rng.choice(["", "", "", "gsm", "amr", "a-law"])] * 2
    alters = [lambda speech, _: speech] * 2
    if kind == "own":
        lines = [rng.choice(list(LINES)), rng.choice(["", "", "gsm"])]
        alters = [background if line else alters[0] for line in lines]
    elif kind != "corpus":
        alters = [change(kind, number, shared / "sounds", rng)] * 2
    step = len(speakers) // 12 if kind == "corpus" else SPLITS
    sides = [], []
    for own in list(speakers.values())[number // (1 + (kind == "corpus")) % step :: step]:
        # A corpus has one session, and gives its two ends. The reported sets use a file's start.
        starts = (0, 1) if kind == "corpus" else rng.uniform(0.5, 1, 2)
        for side, session in enumerate(np.resize(rng.permutation(len(own)), 2)):
            job = (own[session], starts[side], lengths_s[side], alters[side], lines[side])
            name = f"{kind} {number} {own[0].speaker} {side}{LINES[lines[side]][0]}"
            sides[side].append(partial(written, BUILD / "domains" / name, job))
    sides = tuple(list(pmap(lambda make: make(), side)) for side in sides)
    held = frozenset(one.speaker for _, one in sides[0] if kind != "corpus")
    return Domain(("faster", "slower")[number % 2] if kind == "speed" else kind, held, sides)


def domains(shared):
    return (domain(shared, kind, n) for kind, count in KINDS.items() for n in range(count))
