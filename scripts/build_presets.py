"""Rebuild what ships trained: classic, the small models, the judge of sex, the built-in population.

    python scripts/build_presets.py SPEECH [classic] [small] [sex] [builtin]

SPEECH holds train/recordings.csv and population/studio-only.csv. Each step needs those before it,
but for `small`.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from forensic_spk.api import Array
from forensic_spk.audio import quality
from forensic_spk.audio.acoustics import analyse
from forensic_spk.audio.conditions import DURATIONS_S, Cell
from forensic_spk.audio.recording import REVISION
from forensic_spk.audio.simulate import Degradation
from forensic_spk.populations import builtin
from forensic_spk.populations.cuts import Cut
from forensic_spk.populations.matching import TELEPHONE, Matcher
from forensic_spk.populations.store import BUILTIN
from forensic_spk.populations.survey import survey
from forensic_spk.storage import arrays, files
from forensic_spk.systems import gauge, pieces
from forensic_spk.systems.recipes import PRESETS, read_recipe
from forensic_spk.systems.store import open_system
from forensic_spk.systems.system import System
from forensic_spk.training.train import train_recipe

NOTE = Degradation(high_hz=4000, codec="opus")
EVERY_S, SOME_S = DURATIONS_S[::-1], (24.0, 12.0, 6.0, 3.0)
# Cleanest and longest first: a case takes the first cell that is no cleaner than itself. Rarer
# conditions have fewer lengths, since the files must stay under 10 MB.
LENGTHS_S: dict[Degradation, tuple[float, ...]] = {
    Degradation(): EVERY_S,
    NOTE: EVERY_S,
    TELEPHONE: EVERY_S,
    Degradation(snr_db=20.0): (12.0, 6.0),
    replace(NOTE, snr_db=20.0): SOME_S,
    replace(TELEPHONE, snr_db=20.0): EVERY_S,
    replace(TELEPHONE, snr_db=10.0): SOME_S,
    replace(TELEPHONE, snr_db=5.0): SOME_S,
} | {
    replace(condition, reverb_s=reverb_s): lengths_s
    for reverb_s in (0.4, 0.6, 0.9)
    for condition, lengths_s in (
        (Degradation(), (12.0,)),
        (replace(NOTE, snr_db=20.0), (12.0, 4.0)),
        (replace(TELEPHONE, snr_db=10.0), (12.0, 3.0)),
    )[reverb_s > 0.4 :]
}
CELLS = [Cell(length_s, one) for one, lengths_s in LENGTHS_S.items() for length_s in lengths_s]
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
        assert side.pieces
        stored |= arrays.prefixed(str(number), builtin.packed(side.pieces))
    content = files.sha256(arrays.pack(None, stored))
    grid = builtin.Grid(system.sha256, REVISION, tuple(matches), content)
    builtin.VECTORS.write_bytes(arrays.pack(grid, stored, compress=True))
    members = tuple(
        replace(m, file=replace(m.file, listed=replace(m.file.listed, path="", origin="")))
        for m in population.members
    )
    listed = replace(population, name=BUILTIN, source=SOURCE, members=members)
    builtin.MEMBERS.write_bytes(arrays.pack(*listed.stored(), compress=True))


def sex(speech: Path) -> None:
    """The line from men's voices to women's, and a logistic regression on it and the pitch.

    `classic` tells its own training speakers apart too well for the regression, which uses others.
    """
    from sklearn.linear_model import LogisticRegression

    positions, _, women = _heard(speech / "train" / "recordings.csv", [Degradation()])
    axis = positions[women].mean(axis=0) - positions[~women].mean(axis=0)
    axis /= np.linalg.norm(axis)
    steps = [Degradation(), replace(TELEPHONE, snr_db=15.0), Degradation(reverb_s=0.5, snr_db=20.0)]
    positions, pitches_hz, women = _heard(speech / "population" / "studio-only.csv", steps)
    features = [
        gauge.sex_features(*pair)[:-1] for pair in zip(positions @ axis, pitches_hz, strict=True)
    ]
    fitted = LogisticRegression(C=3).fit(features, women)
    weights = np.r_[fitted.coef_[0], fitted.intercept_] / np.log(10)
    gauge.SEX_MODEL.write_bytes(arrays.pack(None, {"axis": axis, "weights": weights}))


def _heard(listing: Path, conditions: list[Degradation]) -> tuple[Array, ...]:
    """For 6 s of each recording in each condition: position, pitch, and whether a woman's."""
    system, rows = open_system("classic"), []
    for member, steps in product(survey(listing, False).members, conditions):
        if voice := Cut(member.file, 6.0, steps=steps).voice():
            windows = pieces.represent_windows(system, voice, pieces.WINDOW_S)
            measured = quality.measure(
                voice.signal, analyse(voice.signal), voice.spans, "none", 0.0
            )
            position = gauge.position(system, pieces.pool(system, windows, 6.0).parts)[0]
            rows.append((position, measured.pitch_hz, member.sex == "F"))
    return tuple(map(np.array, zip(*rows, strict=True)))


if __name__ == "__main__":
    steps = {"classic": classic, "small": small, "sex": sex, "builtin": built_in}
    for name in sys.argv[2:] or steps:
        steps[name](Path(sys.argv[1]))
