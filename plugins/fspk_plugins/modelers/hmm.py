"""An ergodic hidden Markov model per speaker, with a diagonal Gaussian in each state."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array
from forensic_spk.errors import PluginError
from fspk_plugins.modelers import gaussians
from fspk_plugins.modelers.gaussians import Mixture
from fspk_plugins.modelers.gmm_ubm import UbmModeler, UbmSettings

CHUNK_FRAMES = 128


@dataclass(frozen=True)
class HmmSettings(UbmSettings):
    components: int = 8
    """The number of states."""
    passes: int = 8


class Hmm(UbmModeler[HmmSettings]):
    """hmmlearn trains each model from the background mixture. Scoring runs all models at once."""

    Settings = HmmSettings

    def enrol(self, recordings: Sequence[Array]) -> Array:
        """Rows: the emissions' `Mixture.projection`, then the transition matrix."""
        # Imported here: it takes most of a second to load.
        try:
            from hmmlearn.hmm import GaussianHMM
        except ImportError as error:
            raise PluginError(
                "The hmm modeler needs hmmlearn, which has no wheel for this Python. Install the "
                "hmm extra, which needs a C++ compiler."
            ) from error

        # It warns of short input, which the priors below take care of.
        logging.getLogger("hmmlearn").setLevel(logging.ERROR)
        ubm, states = self.ubm, self.settings.components
        # Priors worth a frame or two keep a state that no frame visits at the background's.
        model = GaussianHMM(
            states,
            "diag",
            transmat_prior=1.1,
            means_prior=ubm.means,
            means_weight=1,
            covars_prior=2 * ubm.variances,
            covars_weight=3,
            n_iter=self.settings.passes,
            params="tmc",
            init_params="",
        )
        model.startprob_ = np.full(states, 1 / states)
        model.transmat_ = 0.7 * np.eye(states) + 0.3 / states
        model.means_, model.covars_ = ubm.means.astype(float), ubm.variances.astype(float)
        model.fit(np.concatenate(recordings).astype(float), [len(one) for one in recordings])
        variances = np.diagonal(model.covars_, axis1=1, axis2=2)
        emissions = Mixture(np.ones(states), model.means_, variances)
        return np.vstack([emissions.projection, model.transmat_]).astype(np.float32)

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        """The forward log-likelihood per frame, less the background mixture's."""
        states = self.settings.components
        models = np.stack(speakers)
        scores = np.empty((len(speakers), len(tests)))
        # Tests of like length advance together, so that each step is one large array operation.
        order = np.argsort([-len(frames) for frames in tests], kind="stable")
        step = max(gaussians.BLOCK_CELLS // (len(speakers) * states), 1)
        for start in range(0, len(order), step):
            group = order[start : start + step]
            scores[:, group] = _forward(
                models[:, :-states], models[:, -states:], [tests[i] for i in group.tolist()]
            )
        scores -= [self.ubm.log_likelihoods(frames).mean() for frames in tests]
        return scores


def _forward(emissions: Array, transitions: Array, tests: list[Array]) -> Array:
    """(speakers, tests) log-likelihoods per frame from a uniform start. Longest test first."""
    count, width, states = emissions.shape
    flat = emissions.transpose(0, 2, 1).reshape(-1, width)
    onward = transitions.transpose(0, 2, 1).copy()
    lengths = np.array([len(frames) for frames in tests])
    predicted = np.full((count, states, len(tests)), 1 / states, np.float32)
    totals = np.zeros((count, len(tests)))
    for start in range(0, lengths[0], CHUNK_FRAMES):
        chunk = np.zeros((CHUNK_FRAMES, width, len(tests)), np.float32)
        for index, frames in enumerate(tests):
            part = gaussians.expand(frames[start : start + CHUNK_FRAMES])
            chunk[: len(part), :, index] = part
        for time, expanded in enumerate(chunk[: lengths[0] - start], start):
            running = int(np.count_nonzero(lengths > time))
            joint = (flat @ expanded[:, :running]).reshape(count, states, running)
            peak = gaussians.exponentiate(joint, axis=1)
            joint *= predicted[:, :, :running]
            scale = joint.sum(axis=1)
            totals[:, :running] += peak + np.log(scale)
            joint /= scale[:, None]
            predicted = onward @ joint
    per_frame: Array = totals / lengths
    return per_frame
