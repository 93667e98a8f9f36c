"""Placing the changes of speaker by the spectrum, which resolves a tenth of a second."""

import math

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array
from forensic_spk.audio.recording import Voice
from forensic_spk.diarization.grouping import affinities_of, viterbi
from forensic_spk.diarization.windows import WINDOW_S, windows_at

STEP_S = 0.1
SWITCH_COST = 12.0


def steps_of(edges_s: Array) -> Array:
    """The window that each step of the speech lies in."""
    return windows_at(edges_s, max(round(edges_s[-1] / STEP_S), 1))


def place_changes(cepstra: Array, vectors: Array, labels: Array, edges_s: Array) -> Array:
    """A label for each step, by a Gaussian of each speaker's cepstra, guided by the windows."""
    window_of = steps_of(edges_s)
    steps = labels[window_of]
    guide = np.clip(affinities_of(vectors, labels), -4, 4)[window_of] * 2 * STEP_S / WINDOW_S
    step_of = np.arange(len(cepstra)) * len(steps) // len(cepstra)
    overall = np.cov(cepstra.T) + 1e-3 * np.eye(cepstra.shape[1])
    for _ in range(3):
        scores = np.full(guide.shape, -1e3)
        for speaker in (speakers := np.unique(steps)):
            own = cepstra[steps[step_of] == speaker]
            mean = own.mean(axis=0)
            root = np.linalg.cholesky(
                ((own - mean).T @ (own - mean) + 100 * overall) / (len(own) + 100)
            )
            white = (cepstra - mean) @ np.linalg.inv(root).T.astype(np.float32)
            density = -0.5 * np.einsum("ij,ij->i", white, white) - np.log(np.diag(root)).sum()
            scores[:, speaker] = np.bincount(step_of, density, len(steps))
        # Neighbouring frames repeat each other, so each counts for a fraction.
        relabelled = viterbi(0.25 * scores + guide, SWITCH_COST)
        if len(np.unique(relabelled)) < len(speakers):
            break
        steps = relabelled
    return steps


def cepstra_of(voice: Voice) -> Array:
    """Mel cepstra 1 to 20 of all the speech, at the signal's full bandwidth and not normalised."""
    settings = dsp.FrameSettings(rate_hz=voice.signal.rate_hz)
    size = dsp.fft_size(settings.length)
    bins = dsp.mel(np.fft.rfftfreq(size, 1 / settings.rate_hz))
    filters, dct = (
        dsp.triangular_filters(bins, bins[2], bins[-4], 32),
        dsp.dct_matrix(32, 21)[:, 1:],
    )
    blocks = []
    for start_s in np.arange(0, voice.net_speech_s - 0.01, 60):
        piece = voice.portion(start_s, start_s + 60)
        speech = piece.speech(settings.rate_hz)
        block = settings.transform(
            speech.samples,
            speech.spans,
            lambda f: dsp.safe_log(dsp.power_spectrum(f, size) @ filters) @ dct,
        )
        blocks.append(
            block[np.linspace(0, len(block) - 1, math.ceil(100 * piece.net_speech_s)).astype(int)]
        )
    return np.concatenate(blocks)
