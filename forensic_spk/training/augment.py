"""Turning one training recording into many cuts: other speeds, rooms, noises and channels."""

from collections.abc import Iterator

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal, resample
from forensic_spk.audio.simulate import Degradation, degrade, reverberate, suppress_noise
from forensic_spk.systems.recipes import Augmentation

REVISION = 1
"""Raise it when the cuts change: interrupted and cached trainings depend on them."""
LONGEST_S = 120.0
LEAST_CUT_S = 1.0


def cuts(voice: Voice, plan: Augmentation, rate_hz: int, seed: int) -> Iterator[tuple[int, Voice]]:
    """Each cut, with the number of its speed. `rate_hz` is the highest that the system needs."""
    for number, piece in enumerate(voice.pieces(LONGEST_S)):
        if plan.speeds == (1.0,) and not plan.copies:
            yield from ((0, cut) for cut in piece.pieces(plan.cut_s))
            continue
        own_hz = min(piece.signal.rate_hz, 8000 if rate_hz <= 8000 else 16000)
        speech = piece.speech(own_hz, pause_s=0.3)
        for index, speed in enumerate(plan.speeds):
            samples = resample(speech.samples, own_hz * speed, own_hz)
            copies = [Voice(Signal.of(samples, own_hz), speech.spans / speed)]
            for copy in range(plan.copies):
                rng = np.random.default_rng([seed, number, index, copy])
                kind = (_telephone, _telephone, _room, _enhanced)[copy % 4]
                copies.append(Voice.find(Signal.of(*kind(samples, own_hz, rng))))
            for one in copies:
                if one.net_speech_s >= LEAST_CUT_S:
                    yield from ((index, cut) for cut in one.pieces(plan.cut_s))


def _telephone(samples: Array, rate_hz: int, rng: np.random.Generator) -> tuple[Array, int]:
    reverb_s, in_a_room = rng.uniform(0.15, 0.5), rng.random() < 0.3
    steps = Degradation(
        snr_db=rng.uniform(10, 28),
        low_hz=int(rng.uniform(150, 380)),
        high_hz=int(rng.uniform(3200, 3900)),
        codec=str(rng.choice(["gsm", "gsm", "g711", "amr", "mp3"])),
    )
    samples = resample(samples, rate_hz, 8000)
    if in_a_room:
        samples = reverberate(samples, 8000, reverb_s, rng, distance=1)
    return degrade(samples, 8000, steps, rng)


def _room(samples: Array, rate_hz: int, rng: np.random.Generator) -> tuple[Array, int]:
    samples = reverberate(samples, rate_hz, rng.uniform(0.15, 0.8), rng, rng.uniform(0.5, 4))
    steps = Degradation(snr_db=rng.uniform(12, 40), low_hz=int(rng.uniform(0, 150)))
    return degrade(samples, rate_hz, steps, rng)


def _enhanced(samples: Array, rate_hz: int, rng: np.random.Generator) -> tuple[Array, int]:
    """Unless a system learns to ignore noise suppression, it takes its traces for a voice's."""
    noisy, rate_hz = degrade(samples, rate_hz, Degradation(snr_db=rng.uniform(8, 28)), rng)
    return suppress_noise(noisy, rate_hz, rng), rate_hz
