"""Pitch and long-term formants of the speech that was compared. They describe, and give no LR."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from forensic_spk.api import Arrays
from forensic_spk.audio.recording import Voice
from forensic_spk.casework.case import Case
from forensic_spk.casework.phonetics import voice_tracks
from forensic_spk.errors import CaseError
from forensic_spk.parallel import pmap
from forensic_spk.report import pictures
from forensic_spk.report.contents.exhibits import ExhibitView, analysed_signal
from forensic_spk.report.language import Language
from forensic_spk.report.rendering import data_uri

MOST = 24


def phonetics_figure(case: Case, exhibits: Sequence[ExhibitView], language: Language) -> str:
    shown = [one for one in exhibits if one.compared and not one.exhibit.withdrawn]
    if not 0 < len(shown) <= MOST:
        raise CaseError(
            f"--phonetics draws 1 to {MOST} recordings, and the comparison has {len(shown)}. "
            "For others, use: fspk inspect --phonetics"
        )
    if not all(one.description.speech for one in shown):
        raise CaseError("--phonetics needs the speech stored with a new run. Run: fspk compare")
    shown.sort(key=lambda one: one.exhibit.speaker)
    # Formants found with other settings could not be set side by side.
    high_hz = min(one.description.quality.high_hz for one in shown)
    tracks = pmap(
        partial(_tracks, case, high_hz), shown, "Measuring pitch and formants", local=True
    )
    rows = [
        (one.exhibit.id, bool(one.exhibit.speaker), own)
        for one, own in zip(shown, tracks, strict=True)
    ]
    return data_uri(pictures.voice_distributions(rows, language))


def _tracks(case: Case, high_hz: int, view: ExhibitView) -> Arrays:
    signal = analysed_signal(case, view.exhibit, view.selection, view.description)
    quality = replace(view.description.quality, high_hz=high_hz)
    return voice_tracks(Voice(signal, np.array(view.description.speech)), quality)
