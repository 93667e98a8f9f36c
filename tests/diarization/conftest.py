import os
import shutil

import numpy as np
import pytest
import soundfile

from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal
from forensic_spk.errors import FspkError
from forensic_spk.systems import networks


@pytest.fixture(scope="session")
def downloaded(tmp_path_factory):
    """The segmentation network, from the real hub."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSPK_HOME", str(tmp_path_factory.mktemp("hub")))
        try:
            networks.pull(networks.SEGMENTATION)
        except FspkError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        return networks.path(networks.SEGMENTATION)


@pytest.fixture
def segmentation(downloaded, empty_home):
    (empty_home / "models").mkdir(parents=True, exist_ok=True)
    return shutil.copy(downloaded, empty_home / "models")


@pytest.fixture
def campplus(shared, empty_home):
    (empty_home / "models").mkdir(parents=True, exist_ok=True)
    return shutil.copy(shared / "models/campplus-test-copy.onnx", networks.path(networks.DEFAULT))


@pytest.fixture(scope="session")
def men(shared):
    """20 s of each of four men, at one level."""
    rows = [line.split(",") for line in (shared / "speech/population/studio-only.csv").open()]
    paths = list({row[1]: row[0] for row in rows if row[3].strip() == "M"}.values())[:4]
    found = [
        soundfile.read(shared / "speech/population" / p, 320000, dtype="float32")[0] for p in paths
    ]
    return [samples / samples.std() / 30 for samples in found]


@pytest.fixture
def in_turns():
    def voice(*sources):
        """They take turns of 5 s."""
        turns = np.stack([one.reshape(-1, 80000) for one in sources], axis=1)
        return Voice.find(Signal.of(turns.ravel(), 16000))

    return voice
