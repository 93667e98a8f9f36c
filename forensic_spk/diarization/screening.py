"""Leaving out what the segmentation network hears as no speech, or as two voices at once."""

import numpy as np

from forensic_spk.audio import spans
from forensic_spk.audio.facts import LeftOut
from forensic_spk.audio.recording import Recording
from forensic_spk.diarization.segmentation import segment, stretches
from forensic_spk.systems import networks

EDGE_S = 0.15
"""Kept beside speech: a population is not screened, and keeps its soft onsets and ends too."""
LEAST_S = 0.2


def screened(recording: Recording) -> Recording:
    """Unchanged where the network is not installed. What remains may be no speech at all."""
    if not recording.has_speech or not networks.is_installed(networks.SEGMENTATION):
        return recording
    segmentation = segment(recording.voice)
    silent = stretches(segmentation.counts[:, 0] > 0.5) + np.array([EDGE_S, -EDGE_S])
    heard = {
        "not-speech": silent[silent[:, 1] > silent[:, 0]],
        "overlap": stretches(segmentation.overlap(0.5)),
    }
    left_out = [
        LeftOut(code, start_s, end_s)
        for code, own in heard.items()
        for start_s, end_s in spans.intersection(own, recording.voice.spans).round(3).tolist()
        if end_s - start_s >= LEAST_S
    ]
    return recording.without(sorted(left_out, key=lambda one: one.start_s))
