"""HDCC (Al-Rawahy et al. 2012), as Ma et al. (2020) use it: the DCT cepstrum in 15 fixed bins."""

import numpy as np

from forensic_spk.api import Array
from fspk_plugins.extractors.dct_cepstrum import CepstrumSettings, GroupedCepstrum

EDGES_HZ = np.r_[0, 50:501:50, 600:1001:100]


class Hdcc(GroupedCepstrum[CepstrumSettings]):
    """Edges map to columns in proportion: 1000 Hz is the end of the cepstrum.

    Read as pitch periods instead, the lowest bins would lie outside a 20 ms frame.
    """

    Settings = CepstrumSettings

    def groups(self) -> Array:
        length = self.settings.length
        group = np.searchsorted(EDGES_HZ * length, np.arange(length) * 1000, side="right") - 1
        return np.eye(len(EDGES_HZ) - 1)[group]
