"""Opening a system by its name."""

import pytest

import forensic_spk as fspk
from forensic_spk.systems.store import open_system


@pytest.mark.parametrize("extractor", ["evector", "hdcc", "lpcc", "mfcc"])
@pytest.mark.parametrize("modeler", ["gmm", "gmm-ubm", "hmm"])
def test_the_small_background_models_ship_trained(extractor, modeler):
    assert open_system(f"{extractor}+{modeler}").spec.training.hours > 3


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("mfcc+cosine", "cannot work"),
        ("plp+svm", r"fspk train plp\+svm"),
        ("neural", "model pull"),
        ("mfc+gmm", "There are: mfcc"),
    ],
)
def test_a_system_that_cannot_run_says_why(system, words):
    with pytest.raises(fspk.FspkError, match=words):
        open_system(system)
