"""fspk's side of each race, through its Python API. It prints its seconds."""

import json
import sys
import time
from dataclasses import astuple
from pathlib import Path

import numpy as np

from forensic_spk.api import Speech
from forensic_spk.audio.channels import load
from forensic_spk.diarization import turns
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.registry import registry
from forensic_spk.systems.store import open_system


def timed(work):
    started = time.perf_counter()
    with one_blas_thread():
        work()
    print(time.perf_counter() - started)


def embed(data, system, listing, output):
    system, paths = open_system(system), Path(data, listing).read_text().splitlines()

    def vectors(group):
        return system.represent([load(Path(path)).voice for path in group])[0]

    groups = [paths[start : start + 4] for start in range(0, len(paths), 4)]
    timed(lambda: np.save(Path(data, output), np.concatenate(list(pmap(vectors, groups)))))


def diarize(output, *paths):
    def work():
        system = open_system("neural")
        found = [turns.diarize(system, load(Path(path)).voice) for path in paths]
        Path(output).write_text(json.dumps([list(map(astuple, own)) for own in found]))

    timed(work)


def features(data, kind):
    clips, plugin = np.load(Path(data, "clips.npy")), registry().get("extractor", kind)
    parameters = (
        open_system("evector+gmm").parts[0].extractor.parameters if kind == "evector" else {}
    )
    extractor = plugin.load()(plugin.settings({"rate_hz": 16000, "deltas": 0}), parameters)
    speeches = [Speech(clip, 16000, np.array([[0, np.inf]])) for clip in clips]
    list(pmap(extractor.extract, speeches[:2]))
    started = time.perf_counter()
    list(pmap(extractor.extract, speeches))
    print((time.perf_counter() - started) / len(clips))


def gmm(data):
    from fspk_plugins.modelers.gaussians import Mixture, maximise

    frames = np.load(Path(data, "frames.npy"))
    means = frames[:: len(frames) // 256][:256]
    mixtures = [Mixture(np.full(256, 1 / 256), means, np.tile(frames.var(axis=0), (256, 1)))]

    def train():
        for _ in range(10):
            mixtures.append(maximise(sum(pmap(mixtures[-1].statistics, np.array_split(frames, 4)))))

    timed(train)
    likelihood = mixtures[-1].log_likelihoods(frames[::10]).mean()
    Path(data, "gmm-ours.txt").write_text(f"log-likelihood {likelihood:.2f}")


def matrix(data, kind):
    """Also stores the models in the form that the peer takes."""
    part, clips = open_system(f"mfcc+{kind}").parts[0], np.load(Path(data, "clips.npy"))
    frames = [
        part.extractor.extract(Speech(clip[::2], 8000, np.array([[0, 60]]))) for clip in clips
    ]
    tests = np.array([own[-600:] for own in frames])
    models = np.array([part.modeler.enrol([own[:2500]]) for own in frames])
    ubm, width = part.modeler.ubm, tests.shape[2]
    if kind == "hmm":
        variances = -0.5 / models[:, 1 + width : 1 + 2 * width].transpose(0, 2, 1)
        means = models[:, 1 : 1 + width].transpose(0, 2, 1) * variances
    else:
        variances = np.broadcast_to(ubm.variances, models[:, :, 1:].shape)
        means = ubm.means + models[:, :, 1:] * variances
    stored = {"means": means, "variances": variances, "transitions": models[:, 1 + 2 * width :]}
    np.savez(Path(data, f"{kind}.npz"), weights=ubm.weights, tests=tests, **stored)

    def score():
        halves = pmap(lambda own: part.modeler.score(models, own), np.array_split(tests, 2))
        np.save(Path(data, f"{kind}-ours.npy"), np.hstack(list(halves)))

    timed(score)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
