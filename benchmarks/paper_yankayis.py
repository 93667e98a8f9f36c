"""Table 5 of Yankayis et al. (2018): EER in percent, within and across sessions.

    python benchmarks/paper_yankayis.py SHARED

Each cell is ours within a session / ours across sessions (the paper's figure). As in the paper, the
scores are raw, and every enrolled speaker meets every test.
"""

import sys
from pathlib import Path

import numpy as np
from common import BUILD, print_table

from forensic_spk.lr.metrics import eer
from forensic_spk.parallel import pmap
from forensic_spk.populations.cuts import represent
from forensic_spk.populations.store import open_population
from forensic_spk.research.protocols import Protocol
from forensic_spk.training.train import open_or_train

PUBLISHED = {
    ("lpcc", 8): (4.589, 4.348, 4.483, 10.145, 6.522),
    ("lpcc", 12): (5.507, 5.217, 4.174, 3.884, 4.309),
    ("lpcc", 16): (17.382, 11.894, 10.812, 6.087, 6.956),
    ("lpcc", 20): (23.478, 20.869, 19.488, 12.348, 3.478),
    ("mfcc", 12): (3.043, 2.174, 1.961, 1.739, 1.739),
    ("mfcc", 13): (2.927, 2.609, 2.174, 1.739, 1.739),
    ("mfcc", 14): (3.043, 3.043, 2.174, 1.739, 1.353),
    ("mfcc", 28): (3.043, 3.043, 2.579, 2.174, 2.609),
    ("mfcc", 42): (3.043, 3.014, 2.609, 1.739, 3.130),
}
COMPONENTS = (32, 64, 128, 256)


def recipe(extractor, size):
    """One system whose five parts are a row of the table, so that its audio is read once."""
    own = f"{'order' if extractor == 'lpcc' else 'feature_set'} = {size}"
    modelers = [f'name = "gmm-ubm", components = {count}' for count in COMPONENTS]
    modelers.append('name = "ivector", components = 256, rank = 100, lda = 100')
    text = "[training]\ncopies = 0\ncut_s = 6\n" + "".join(
        "[[part]]\nextractor = "
        f'{{ name = "{extractor}", {own}, rate_hz = 16000, frame_ms = 32, hop_ms = 16 }}\n'
        f"modeler = {{ {modeler}, ubm_frames = 200000 }}\n"
        for modeler in modelers
    )
    (path := BUILD / f"{extractor}-{size}.toml").write_text(text)
    return str(path)


def rates(system, members, within):
    tests, known = Protocol(utterances=3, within_session=within).items(members)
    sides = [represent(system, [cut for _, cut in side], "")[1] for side in (known, tests)]
    same = np.array([[k.speaker == t.speaker for t, _ in tests] for k, _ in known])

    def rate(n):
        modeler = system.parts[n].modeler
        scores = modeler.score([modeler.enrol([one]) for one in sides[0][n]], sides[1][n])
        return 100 * eer(scores[same], scores[~same])

    return list(pmap(rate, range(len(system.parts))))


def main(shared):
    members, rows = open_population(shared / "speech/population/studio-only.csv").members, []
    for (extractor, size), published in PUBLISHED.items():
        system = open_or_train(recipe(extractor, size), data=shared / "speech/train/recordings.csv")
        cells = zip(
            rates(system, members, True), rates(system, members, False), published, strict=True
        )
        rows.append(
            (f"{extractor.upper()} {size}", *(f"{a:.1f} / {b:.1f} ({c:.1f})" for a, b, c in cells))
        )
    print_table(("Features", *(f"GMM-UBM {count}" for count in COMPONENTS), "i-vector"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
