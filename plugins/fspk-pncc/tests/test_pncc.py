import numpy as np

from forensic_spk.testing import check_extractor, failures
from fspk_pncc.extractor import Pncc, normalised


def test_it_keeps_the_contract():
    assert failures(check_extractor(Pncc)) == []


def one_cell_at_a_time(power):
    """The paper's equations, with plain loops."""
    frames, bands = power.shape
    medium = np.array([power[max(m - 2, 0) : m + 3].mean(axis=0) for m in range(frames)])

    def asymmetric(values):
        out, last = [], 0.9 * values[0]
        for value in values:
            memory = 0.999 if value >= last else 0.5
            out.append(last := memory * last + (1 - memory) * value)
        return np.array(out)

    kept = np.zeros_like(power)
    for band in range(bands):
        envelope = asymmetric(medium[:, band])
        rectified = np.maximum(medium[:, band] - envelope, 0)
        floor, peak = asymmetric(rectified), 0.0
        for m, value in enumerate(rectified):
            unmasked = value if value >= 0.85 * peak else 0.2 * peak
            peak = max(0.85 * peak, value)
            excited = medium[m, band] >= 2 * envelope[m]
            kept[m, band] = max(unmasked, floor[m]) if excited else floor[m]
    gains = [(kept / medium)[:, max(b - 4, 0) : b + 5].mean(axis=1) for b in range(bands)]
    shaped = power * np.transpose(gains)
    mean, rows = shaped.mean(), []
    for row in shaped:
        mean = 0.999 * mean + 0.001 * row.mean()
        rows.append(row / mean)
    return np.array(rows)


def test_the_suppression_follows_the_papers_equations():
    power = np.exp(2 * np.random.default_rng(0).standard_normal((300, 12)))
    expected = one_cell_at_a_time(power)
    np.testing.assert_allclose(normalised(power.astype(np.float32)), expected, rtol=2e-3)
