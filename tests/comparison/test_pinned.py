"""LRs that may move only together with a revision, on which caches and re-runs rely."""

import pytest

import forensic_spk as fspk
from forensic_spk.audio.simulate import Degradation
from forensic_spk.comparison.run import REVISIONS

# The unbounded log10 LR, the Cllr and the departure.
PINNED = [
    (1.488, 0.327, 0.556),
    (-3.909, 0.327, 0.14),
    (0.644, 0.357, 0.417),
    (-0.177, 0.36, 0.556),
    (0.408, 0.232, 3.623),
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
    assert REVISIONS == {"audio": 2, "gauge": 3, "validation": 6}
    assert found == [pytest.approx(row, abs=0.02) for row in PINNED], "Raise the revision."
