"""How often a speaker's sex is misjudged, on speech that the judge was not fitted on.

python benchmarks/sexes.py SHARED
"""

import sys
from pathlib import Path

import numpy as np
from common import print_table

from forensic_spk.audio import quality
from forensic_spk.audio.acoustics import analyse
from forensic_spk.audio.simulate import Degradation
from forensic_spk.parallel import pmap
from forensic_spk.populations.cuts import Cut
from forensic_spk.populations.store import open_population
from forensic_spk.systems import gauge, pieces
from forensic_spk.systems.store import classic

CONDITIONS = {
    "As recorded": Degradation(),
    "GSM with noise at 15 dB": Degradation(snr_db=15, low_hz=300, high_hz=3400, codec="gsm"),
}


def log10_odds_right(member, steps):
    voice = Cut(member.file, 12.0, steps=steps).voice()
    windows = pieces.represent_windows(classic(), voice, pieces.WINDOW_S)
    along = pieces.pool(classic(), windows, 12.0).gauged["sex"].mean()
    pitch_hz = quality.measure(voice.signal, analyse(voice.signal), voice.spans, "none", 0).pitch_hz
    by_pitch = quality.sex_from_pitch(pitch_hz) == member.sex
    return gauge.log10_odds_female(along, pitch_hz) * (1 if member.sex == "F" else -1), by_pitch


def main(shared):
    members = [
        member
        for name in ("volunteers", "mandarin")
        for member in open_population(shared / f"speech/foreign/{name}/recordings.csv").members
    ]
    rows = []
    for name, steps in CONDITIONS.items():
        odds, by_pitch = np.array(list(pmap(lambda m, s=steps: log10_odds_right(m, s), members))).T
        counts = (odds <= -gauge.DOUBT, np.abs(odds) < gauge.DOUBT, by_pitch == 0)
        rows.append((name, len(odds), *(int(one.sum()) for one in counts)))
    print_table(("Speech", "Recordings", "Wrong", "In doubt", "Wrong by pitch alone"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
