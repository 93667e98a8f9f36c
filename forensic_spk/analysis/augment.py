"""Turning one training recording into many cuts: other speeds, rooms, noises and channels."""

from collections.abc import Iterator

import numpy as np

from forensic_spk.analysis.recipes import Augmentation
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal, resample
from forensic_spk.audio.simulate import Degradation, degrade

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
                steps = _telephone(rng) if copy % 3 < 2 else _room(rng)
                copies.append(Voice.find(Signal.of(*degrade(samples, own_hz, steps, rng))))
            for one in copies:
                if one.net_speech_s >= LEAST_CUT_S:
                    yield from ((index, cut) for cut in one.pieces(plan.cut_s))


def _telephone(rng: np.random.Generator) -> Degradation:
    return Degradation(
        reverb_s=rng.uniform(0.15, 0.5) * (rng.random() < 0.3),
        snr_db=rng.uniform(10, 28),
        low_hz=int(rng.uniform(150, 380)),
        high_hz=int(rng.uniform(3200, 3900)),
        codec=str(rng.choice(["gsm", "gsm", "g711", "amr", "mp3"])),
    )


def _room(rng: np.random.Generator) -> Degradation:
    return Degradation(
        reverb_s=rng.uniform(0.15, 0.7) * (rng.random() < 0.5),
        snr_db=rng.uniform(12, 40),
        low_hz=int(rng.uniform(0, 150)),
    )
