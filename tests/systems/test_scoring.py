"""Scores before calibration."""

import numpy as np

from forensic_spk.systems import scoring
from forensic_spk.systems.store import open_system


def test_scoring_in_blocks_gives_the_mean_of_the_parts_own_scores(monkeypatch):
    monkeypatch.setattr(scoring, "VECTOR_BLOCK", (3, 4))
    system, rng = open_system("classic"), np.random.default_rng(0)
    sizes = [len(part.modeler.parameters["within"]) for part in system.parts]
    models, tests = ([list(rng.standard_normal((n, size))) for size in sizes] for n in (9, 7))
    whole = [p.modeler.score(m, t).T for p, m, t in zip(system.parts, models, tests, strict=True)]
    np.testing.assert_allclose(scoring.fused_scores(system, models, tests), np.mean(whole, axis=0))
