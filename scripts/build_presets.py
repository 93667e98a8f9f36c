"""Rebuild what ships trained: classic, the small background models, the built-in population.

    python scripts/build_presets.py SPEECH [classic] [small] [builtin]

SPEECH holds train/recordings.csv and population/studio-only.csv. `builtin` must follow `classic`.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from forensic_spk import dsp
from forensic_spk.api import Array
from forensic_spk.audio.conditions import Cell
from forensic_spk.audio.recording import REVISION
from forensic_spk.audio.simulate import Degradation
from forensic_spk.populations import builtin
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.population import Population
from forensic_spk.populations.store import BUILTIN
from forensic_spk.populations.survey import survey
from forensic_spk.storage import arrays, files
from forensic_spk.systems.recipes import PRESETS, read_recipe
from forensic_spk.systems.store import open_system
from forensic_spk.systems.system import System
from forensic_spk.training.train import train_recipe

# Longest and cleanest first: a case takes the first cell that is no cleaner than itself.
DURATIONS_S = (45.0, 20.0, 12.0, 8.0, 5.0, 3.0)
CONDITIONS = (
    Degradation(),
    *(Degradation(snr_db=snr, high_hz=4000, codec="opus") for snr in (None, 20.0)),
    *(
        Degradation(snr_db=snr, low_hz=300, high_hz=3400, codec="gsm")
        for snr in (None, 20.0, 15.0, 10.0, 5.0)
    ),
)
NOISY_CALL = Degradation(snr_db=10.0, low_hz=300, high_hz=3400, codec="gsm")
# Rooms come last, and with fewer choices: the file must stay under 10 MB.
IN_ROOMS = (
    (20.0, Degradation()),
    *product((20.0, 5.0), [Degradation(snr_db=20.0, high_hz=4000, codec="opus")]),
    *product((12.0, 3.0), [NOISY_CALL]),
)
CELLS = [Cell(*pair) for pair in product(DURATIONS_S, CONDITIONS)] + [
    Cell(speech_s, replace(condition, reverb_s=reverb_s))
    for reverb_s in (0.28, 0.4, 0.6, 0.9)
    for speech_s, condition in IN_ROOMS[reverb_s > 0.4 :]
]
SOURCE = "LibriSpeech dev-clean and dev-other"


def trained(system: str, speech: Path) -> System:
    result = train_recipe(read_recipe(system), speech / "train" / "recordings.csv")
    assert result.spec.training
    training = replace(result.spec.training, source="LibriSpeech, speechocean762, AN4")
    return replace(result, spec=replace(result.spec, training=training))


def classic(speech: Path) -> None:
    (PRESETS / "classic.npz").write_bytes(trained("classic", speech).pack())


def small(speech: Path) -> None:
    """Trained as the parts of one system, so that the audio is read and degraded once."""
    pairs = product(("evector", "hdcc", "lpcc", "mfcc"), ("gmm", "gmm-ubm", "hmm"))
    whole = trained(",".join(map("+".join, pairs)), speech)
    for number, part in enumerate(whole.spec.parts):
        own = arrays.prefixed("0", arrays.under(str(number), whole.parameters))
        system = System(replace(whole.spec, name=part.name, parts=(part,)), own)
        (PRESETS / f"{part.name}.npz").write_bytes(system.pack())


def built_in(speech: Path) -> None:
    system = open_system("classic")
    population = survey(speech / "population" / "studio-only.csv", False)
    matcher, matches = Matcher(population, system), []
    stored: dict[str, Array] = {}
    for number, cell in enumerate(CELLS):
        side = matcher.side(cell)
        matches.append(side.match)
        stored[f"{number}/members"] = np.array(
            [population.members.index(m) for m in side.members], np.int16
        )
        for part, vectors in enumerate(side.parts):
            mean = np.mean(vectors, axis=0)
            stored |= arrays.prefixed(
                f"{number}/{part}", {"mean": mean, **dsp.pack(vectors - mean)}
            )
    content = files.sha256(arrays.pack(None, stored))
    grid = builtin.Grid(system.sha256, REVISION, tuple(matches), content)
    builtin.VECTORS.write_bytes(arrays.pack(grid, stored, compress=True))
    members = tuple(
        replace(m, file=replace(m.file, listed=replace(m.file.listed, path="", origin="")))
        for m in population.members
    )
    roll = replace(population.roll, name=BUILTIN, source=SOURCE, members=members)
    builtin.ROLL.write_bytes(
        arrays.pack(*Population(roll, population.fingerprints).stored(), compress=True)
    )


if __name__ == "__main__":
    steps = {"classic": classic, "small": small, "builtin": built_in}
    for name in sys.argv[2:] or steps:
        steps[name](Path(sys.argv[1]))
