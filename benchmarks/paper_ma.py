"""The LibriSpeech columns of tables 2 to 5 of Ma et al. (2020), within and across sessions.

    python benchmarks/paper_ma.py SHARED

Each cell is ours within a session / ours across sessions (the paper's figure).
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from common import print_table

from forensic_spk.populations.store import open_population
from forensic_spk.research.evaluation import identification_scores
from forensic_spk.research.protocols import Protocol
from forensic_spk.systems.store import open_system
from forensic_spk.training.train import open_or_train

SPEAKERS = (10, 20, 30, 40)
# The paper's MFCC has 13 dimensions, and it normalises no feature.
MFCC = (
    "extractor.feature_set=13",
    "extractor.rate_hz=16000",
    "extractor.frame_ms=20",
    "extractor.normalise=none",
)
PUBLISHED_DIMENSIONS = {"gmm": 1.0, "hmm": 0.95}
# By utterances, then modeler and extractor.
PUBLISHED = {
    1: [
        (1, 0.95, 0.97, 0.975),
        (1, 1, 0.97, 0.95),
        (1, 1, 1, 1),
        (1, 0.9, 0.93, 0.95),
        (1, 0.95, 0.93, 0.925),
        (1, 0.95, 0.93, 0.95),
    ],
    3: [
        (1, 1, 1, 1),
        (1, 1, 0.978, 0.992),
        (1, 1, 1, 1),
        (1, 0.933, 0.925, 0.9),
        (1, 0.95, 0.956, 0.958),
        (1, 0.95, 0.967, 0.975),
    ],
    5: [
        (1, 0.99, 0.987, 0.99),
        (0.97, 1, 0.96, 0.97),
        (1, 1, 0.987, 0.99),
        (1, 0.94, 0.953, 0.94),
        (1, 0.89, 0.953, 0.955),
        (1, 0.95, 0.92, 0.965),
    ],
}


def accuracies(members, system, utterances, published):
    """A cell for each number of speakers. A smaller set is the start of the largest."""
    columns = []
    for within in (True, False):
        protocol = Protocol(utterances=utterances, within_session=within, speakers=SPEAKERS[-1])
        detail = identification_scores(system, members, protocol)
        truth = np.array([detail.enrolled.index(name) for name in detail.tests])
        columns.append(
            [
                np.mean(detail.scores[truth < n, :n].argmax(axis=1) == truth[truth < n])
                for n in SPEAKERS
            ]
        )
    return [
        f"{a:.3f} / {b:.3f} ({theirs:.3f})"
        for a, b, theirs in zip(*columns, published, strict=True)
    ]


def main(shared):
    members = open_population(shared / "speech/population/studio-only.csv").members

    def system(extractor, modeler, changes=()):
        changes = [*changes, "training.copies=0"]
        return open_or_train(
            f"{extractor}+{modeler}", changes, shared / "speech/train/recordings.csv"
        )

    def shipped_or_mfcc(extractor, modeler):
        return (
            system(extractor, modeler, MFCC)
            if extractor == "mfcc"
            else open_system(f"{extractor}+{modeler}")
        )

    print("Table 2: accuracy by E-vector dimensions, 40 speakers\n")
    rows = []
    for modeler, theirs in PUBLISHED_DIMENSIONS.items():
        systems = [open_system(f"evector+{modeler}")]
        systems += [system("evector", modeler, [f"extractor.dimensions={n}"]) for n in (25, 35)]
        rows.append((modeler, *(accuracies(members, one, 1, [theirs] * 4)[-1] for one in systems)))
    print_table(("Modeler", 15, 25, 35), rows)
    pairs = list(product(("gmm", "hmm"), ("mfcc", "hdcc", "evector")))
    systems = [shipped_or_mfcc(extractor, modeler) for modeler, extractor in pairs]
    for table, (utterances, published) in enumerate(PUBLISHED.items(), 3):
        print(
            f"Table {table}: {'accuracy' if utterances == 1 else 'micro-F1'}, "
            f"{utterances} per speaker\n"
        )
        rows = [
            (one.spec.parts[0].name, *accuracies(members, one, utterances, theirs))
            for one, theirs in zip(systems, published, strict=True)
        ]
        print_table(("System", *(f"{n} speakers" for n in SPEAKERS)), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
