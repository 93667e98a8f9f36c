"""LRs that may move only together with a revision, on which caches and re-runs rely."""

import pytest

import forensic_spk as fspk
from forensic_spk.audio.simulate import Degradation
from forensic_spk.comparison.run import REVISIONS

# The unbounded log10 LR, the Cllr and the departure.
PINNED = [
    (0.785, 0.316, 0.677),
    (-3.257, 0.316, 0.547),
    (0.467, 0.375, 0.734),
    (-0.177, 0.389, 0.677),
    (0.756, 0.264, 4.594),
]


def test_no_lr_moves_without_a_revision(compared_case, population, voices):
    call = fspk.Plan(
        "classic", population, questioned_as=("snr_db=10", "codec=gsm", "high_hz=3400")
    )
    looks = [
        fspk.quick_look(voices["questioned"], [voices["same"]], plan, sex="M")
        for plan in (call, fspk.Plan("mfcc+gmm-ubm", population), fspk.Plan())
    ]
    assert looks[0].bases[0].questioned.cell.condition != Degradation()
    comparisons = [*compared_case[1].comparisons, *(one.comparisons[0] for one in looks)]
    found = [(one.log10_lr_unbounded, one.validation.cllr, one.fit.distance) for one in comparisons]
    assert REVISIONS == {"audio": 2, "gauge": 1, "validation": 5}
    assert found == [pytest.approx(row, abs=0.02) for row in PINNED], "Raise the revision."
