import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.vq import kmeans2
from scipy.linalg import subspace_angles
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

from forensic_spk.api import Speech
from forensic_spk.testing import Speaker
from forensic_spk.testing.memory_corpus import MemoryCorpus
from fspk_plugins.extractors.mfcc import Mfcc, MfccSettings
from fspk_plugins.modelers import dtw, factors, gaussians, scatter
from fspk_plugins.modelers.cosine import AdaptationSettings, Cosine
from fspk_plugins.modelers.gmm import Gmm, GmmSettings
from fspk_plugins.modelers.gmm_ubm import GmmUbm, GmmUbmSettings
from fspk_plugins.modelers.hmm import Hmm, HmmSettings
from fspk_plugins.modelers.jfa import Jfa, JfaSettings
from fspk_plugins.modelers.plda import Plda, PldaSettings
from fspk_plugins.modelers.scatter import contrasts
from fspk_plugins.modelers.svm import Svm, SvmSettings
from fspk_plugins.modelers.vq import Vq, VqSettings


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


UBM = gaussians.Mixture(
    np.float32([0.1, 0.2, 0.3, 0.4]), 2 * normal(0, 4, 3), np.exp(0.3 * normal(1, 4, 3))
)


def speech(seed, count=600):
    """Frames from the background model, with means moved by the speaker."""
    order = np.random.default_rng(count).integers(4, size=count)
    return (UBM.means + 0.4 * normal(seed, 4, 3))[order] + normal(seed + count, count, 3)


def joint(frames, weights, means, variances):
    return np.log(weights) + norm.logpdf(frames[:, None], means, np.sqrt(variances)).sum(axis=2)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_agrees_with_scikit_learn():
    frames, mixture = speech(2, 3000), UBM
    start = {
        "weights_init": [0.1, 0.2, 0.3, 0.4],
        "means_init": UBM.means,
        "precisions_init": 1 / UBM.variances,
    }
    oracle = GaussianMixture(4, covariance_type="diag", max_iter=5, tol=0, **start).fit(
        frames.astype(float)
    )
    for _ in range(5):
        mixture = gaussians.maximise(mixture.statistics(frames))
    np.testing.assert_allclose(mixture.means, oracle.means_, atol=1e-3)
    np.testing.assert_allclose(mixture.variances, oracle.covariances_, atol=1e-3)
    np.testing.assert_allclose(
        mixture.log_likelihoods(frames), oracle.score_samples(frames), atol=2e-3
    )


def test_gmm_ubm_is_map_adaptation_and_a_likelihood_ratio():
    known, test = speech(3), speech(3, 200)
    logs = joint(known, *UBM.arrays().values())
    shares = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    means = (shares.T @ known + 16 * UBM.means) / (shares.sum(axis=0) + 16)[:, None]
    own, background = (
        logsumexp(joint(test, UBM.weights, m, UBM.variances), axis=1) for m in (means, UBM.means)
    )
    modeler = GmmUbm(GmmUbmSettings(), UBM.arrays())
    assert modeler.score([modeler.enrol([known])], [test])[0, 0] == pytest.approx(
        (own - background).mean(), abs=1e-4
    )


def test_gmm_scores_are_mean_log_likelihood_ratios():
    other, test = gaussians.grow(speech(4), 4), speech(5)
    own, background = (logsumexp(joint(test, *m.arrays().values()), axis=1) for m in (other, UBM))
    found = Gmm(GmmSettings(components=4), UBM.arrays()).score([other.projection], [test])
    assert found[0, 0] == pytest.approx((own - background).mean(), abs=1e-3)


def test_the_batched_forward_pass_agrees_with_hmmlearn():
    transitions = np.random.default_rng(0).dirichlet(np.ones(4), 4)
    oracle = GaussianHMM(4, "diag", init_params="")
    oracle.startprob_, oracle.transmat_ = np.full(4, 0.25), transitions
    oracle.means_, oracle.covars_ = UBM.means, UBM.variances
    model = np.vstack(
        [gaussians.Mixture(np.ones(4), UBM.means, UBM.variances).projection, transitions]
    )
    tests = [speech(6, count) for count in (3, 300, 129)]
    expected = [oracle.score(t) / len(t) - UBM.log_likelihoods(t).mean() for t in tests]
    found = Hmm(HmmSettings(components=4), UBM.arrays()).score([model.astype(np.float32)], tests)
    np.testing.assert_allclose(found[0], expected, atol=1e-3)


def test_vq_is_k_means():
    modeler = Vq(VqSettings(components=4), UBM.arrays())
    frames, start = modeler.represent([speech(7), UBM.means])
    np.testing.assert_allclose(
        modeler.enrol([frames]), kmeans2(frames, start, 10, minit="matrix")[0], atol=1e-4
    )


def test_the_svm_agrees_with_one_trained_on_the_vectors_themselves():
    impostors, own, tests = (
        scatter.unit(normal(n, count, 12)) for n, count in enumerate((50, 2, 6))
    )
    modeler = Svm(SvmSettings(), {"impostors": impostors})
    oracle = SVC(C=10, kernel="linear").fit(np.vstack([own, impostors]), np.arange(52) < 2)
    found = modeler.score([modeler.enrol(own)], tests)[0]
    np.testing.assert_allclose(found, oracle.decision_function(tests), atol=0.01)


def test_an_ivector_is_the_posterior_mean_and_training_finds_the_true_subspace():
    true, counts = normal(0, 6, 5, 2), np.random.default_rng(1).uniform(5, 30, (400, 6, 1))
    first = counts * np.einsum("cfr,nr->ncf", true, normal(2, 400, 2)) + np.sqrt(counts) * normal(
        3, 400, 6, 5
    )
    statistics = list(np.concatenate([counts, first], axis=2, dtype=np.float32))
    flat = true.reshape(30, 2)
    expected = np.linalg.solve(
        np.eye(2) + flat.T * counts[0].repeat(5) @ flat, flat.T @ first[0].ravel()
    )
    np.testing.assert_allclose(factors.Subspace(true).factors(statistics)[0], expected, rtol=1e-3)
    found = factors.train_subspace(
        MemoryCorpus(statistics, np.arange(400)), (6, 5), 2, 8
    ).loadings.reshape(30, 2)
    assert subspace_angles(found, flat).max() < 0.03
    assert np.linalg.norm(found) == pytest.approx(np.linalg.norm(flat), rel=0.1)


def test_jfa_finds_the_direction_of_sessions_and_that_of_speakers():
    voice, channel = normal(0, 3), normal(1, 3)
    shifts = [
        0.3 * (normal(10 + n // 5, 1) * voice + normal(900 + n, 1) * channel) for n in range(300)
    ]
    cuts = [normal(n, 200, 3) + shift for n, shift in enumerate(shifts)]
    settings = JfaSettings(components=1, voices=1, channels=1)
    found = Jfa(settings, {}).train(MemoryCorpus(cuts, np.arange(300) // 5))
    spread = np.sqrt(found["variances"][0])[:, None]
    assert subspace_angles(found["channels"][0] * spread, channel[:, None]) < 0.1
    assert subspace_angles(found["voices"][0] * spread, voice[:, None]) < 0.3


def test_lda_agrees_with_scikit_learn():
    speakers = np.arange(400) // 10
    vectors = (normal(0, 400, 5) + 2 * normal(1, 40, 5)[speakers]).astype(float) @ normal(2, 5, 5)
    axes, _ = scatter.discriminant_axes(*scatter.scatter(vectors - vectors.mean(axis=0), speakers))
    oracle = LinearDiscriminantAnalysis(solver="eigen").fit(vectors, speakers).scalings_
    assert subspace_angles(axes[:, :2], oracle[:, :2]).max() < 1e-5


def test_plda_is_the_ratio_of_two_gaussian_densities():
    within, between = np.exp(normal(0, 2, 4)).astype(float)
    x, y = scatter.unit(normal(1, 2, 4))
    total, shared = np.diag(within + between), np.diag(between)
    together = multivariate_normal(cov=np.block([[total, shared], [shared, total]])).logpdf(
        np.r_[x, y]
    )
    expected = together - multivariate_normal(cov=total).logpdf([x, y]).sum()
    found = Plda(PldaSettings(), {"within": within, "between": between}).score([x], [y])
    assert found[0, 0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("count", [20, 200])
def test_adaptation_damps_what_varies_within_speakers(count):
    vectors = normal(0, count // 2, 30).repeat(2, axis=0)
    vectors[:, 0] += 5 * normal(1, count)
    adapted = Cosine(AdaptationSettings(1.0), {}).adapt(vectors, np.arange(count) // 2)
    damped = adapted.compensated(np.eye(30)[:1] + np.eye(30)[1:2])[0]
    assert damped[0] < 0.3 * damped[1]


def test_dtw_agrees_with_the_plain_recursion():
    first, second = normal(0, 7, 3), normal(1, 11, 3)
    best = np.full((8, 12), np.inf)
    best[0, 0] = 0
    for i, j in np.ndindex(7, 11):
        cost = np.linalg.norm(first[i] - second[j])
        best[i + 1, j + 1] = min(
            best[i, j] + 2 * cost, best[i, j + 1] + cost, best[i + 1, j] + cost
        )
    assert dtw.distance(first, second) == pytest.approx(best[-1, -1] / 18, rel=1e-5)


def test_dtw_knows_generated_speakers_who_repeat_a_phrase():
    mfcc, modeler = Mfcc(MfccSettings(rate_hz=16000), {}), dtw.Dtw(None, {})
    known, tests = (
        [
            mfcc.extract(
                Speech(Speaker(n).speak(2.5, session, phrase=7), 16000, np.array([[0, 9]]))
            )
            for n in range(8)
        ]
        for session in (1, 2)
    )
    scores = modeler.score([modeler.enrol([one]) for one in known], tests)
    assert (scores.argmax(axis=0) == range(8)).sum() >= 7


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30))
def test_contrasts_give_the_within_speaker_scatter(labels):
    speakers = np.array(labels)
    vectors = np.random.default_rng(0).standard_normal((len(labels), 4))
    left = vectors - [vectors[speakers == one].mean(axis=0) for one in labels]
    rows = contrasts(vectors, speakers)
    assert len(rows) == len(labels) - len(set(labels))
    assert rows.T @ rows == pytest.approx(left.T @ left)
