"""The peers' side of each race. It runs in their own environment, and prints its seconds."""

import json
import sys
import time
from pathlib import Path

import numpy as np


def timed(work):
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)


def embedder(model):
    import sherpa_onnx
    import soundfile

    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=model, num_threads=2)
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)

    def embed(path):
        samples, rate_hz = soundfile.read(path, dtype="float32")
        stream = extractor.create_stream()
        stream.accept_waveform(rate_hz, samples)
        stream.input_finished()
        vector = np.array(extractor.compute(stream))
        return vector / np.linalg.norm(vector)

    return embed


def neural(data, model):
    embed, paths = embedder(model), Path(data, "neural.txt").read_text().splitlines()
    timed(lambda: np.save(Path(data, "neural-peer.npy"), [embed(path) for path in paths]))


def pair(model, first, second):
    embed = embedder(model)
    print("score", embed(first) @ embed(second))


def files(model, *paths):
    embed = embedder(model)
    print(len([embed(path) for path in paths]))


def diarize(segmentation, model, output, *paths):
    import sherpa_onnx as sherpa
    import soundfile

    # sherpa-onnx reads these from the file. Protocol buffers merge when they are joined.
    facts = {
        "sample_rate": 16000, "window_size": 160000, "receptive_field_size": 991,
        "receptive_field_shift": 270, "num_speakers": 3, "powerset_max_classes": 2,
        "num_classes": 7,
    }  # fmt: skip
    content = Path(segmentation).read_bytes()
    for key, value in facts.items():
        entry = f"\n{len(key):c}{key}\x12{len(str(value)):c}{value}".encode()
        content += b"\x72" + bytes([len(entry)]) + entry
    (described := Path(output).with_suffix(".onnx")).write_bytes(content)

    def work():
        network = sherpa.OfflineSpeakerSegmentationPyannoteModelConfig(str(described))
        config = sherpa.OfflineSpeakerDiarizationConfig(
            sherpa.OfflineSpeakerSegmentationModelConfig(network, num_threads=2),
            sherpa.SpeakerEmbeddingExtractorConfig(model=model, num_threads=2),
            sherpa.FastClusteringConfig(),
        )
        diarizer, found = sherpa.OfflineSpeakerDiarization(config), []
        for path in paths:
            turns = diarizer.process(soundfile.read(path, dtype="float32")[0]).sort_by_start_time()
            found.append([(turn.start, turn.end, str(turn.speaker)) for turn in turns])
        Path(output).write_text(json.dumps(found))

    timed(work)


def features(data, kind):
    clips = np.load(Path(data, "clips.npy"))
    if kind == "mfcc":
        from librosa.feature import mfcc

        def extract(clip):
            return mfcc(
                y=clip, sr=16000, n_mfcc=20, n_fft=512, win_length=400, hop_length=160, n_mels=30
            )
    else:
        from spafe.features.lpc import lpcc
        from spafe.features.pncc import pncc

        # spafe fails on digital silence.
        clips = clips[:2] + 1e-5 * np.random.default_rng(0).standard_normal(clips[:2].shape)

        def extract(clip):
            return lpcc(clip, 16000, 16) if kind == "lpcc" else pncc(clip, 16000, nfilts=40)

    extract(clips[0][:16000])
    started = time.perf_counter()
    for clip in clips:
        extract(clip)
    print((time.perf_counter() - started) / len(clips))


def gmm(data):
    from sklearn.mixture import GaussianMixture

    frames = np.load(Path(data, "frames.npy"))
    start = {
        "init_params": "random_from_data",
        "weights_init": np.full(256, 1 / 256),
        "means_init": frames[:: len(frames) // 256][:256],
        "precisions_init": np.tile(1 / frames.var(axis=0), (256, 1)),
    }
    mixture = GaussianMixture(256, covariance_type="diag", max_iter=10, tol=0, **start)
    timed(lambda: mixture.fit(frames))
    Path(data, "gmm-peer.txt").write_text(f"log-likelihood {mixture.score(frames[::10]):.2f}")


def matrix(data, kind):
    from hmmlearn.hmm import GaussianHMM
    from sklearn.mixture import GaussianMixture

    stored, models = np.load(Path(data, f"{kind}.npz")), []
    for means, variances, transitions in zip(
        *(stored[k] for k in ("means", "variances", "transitions")), strict=True
    ):
        if kind == "hmm":
            model = GaussianHMM(len(means), "diag", implementation="scaling")
            model.startprob_, model.transmat_ = np.full(len(means), 1 / len(means)), transitions
            model.means_, model.covars_ = means, variances
        else:
            model = GaussianMixture(len(means), covariance_type="diag")
            model.weights_, model.means_, model.precisions_cholesky_ = (
                stored["weights"],
                means,
                variances**-0.5,
            )
        models.append(model)
    tests = stored["tests"]
    timed(
        lambda: np.save(
            Path(data, f"{kind}-peer.npy"), [[m.score(t) for t in tests] for m in models]
        )
    )


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
