import sys

import kaldi_native_fbank as knf
import numpy as np
import pytest

from forensic_spk.api import Speech
from forensic_spk.inference import open_network
from forensic_spk.systems import networks
from forensic_spk.systems.store import open_system
from forensic_spk.testing import Speaker


def test_a_file_that_is_no_model_is_not_installed(run, empty_home, voices):
    assert "not an ONNX model" in run("model", "add", voices["same"]).err
    assert not networks.installed()


def test_a_speaker_model_is_no_segmentation_network(run, empty_home, shared):
    done = run("model", "add", shared / "models/campplus-test-copy.onnx", "--name", "segmentation")
    assert "is not pyannote's" in done.err and not networks.installed()


def test_without_onnxruntime_only_the_networks_are_refused(run, empty_home, voices, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "need onnxruntime" in run("model", "add", voices["other"]).err
    assert run("diarize", voices["same"], "--json").json["system"] == "classic"


@pytest.mark.parametrize(
    ("framework", "window"), [("3d-speaker", "povey"), ("wespeaker", "hamming")]
)
def test_a_model_gets_the_window_that_it_was_trained_with(
    shared, empty_home, tmp_path, framework, window
):
    def entry(value):
        """The protocol buffer of one item of metadata."""
        return f"r{13 + len(value):c}\n\tframework\x12{len(value):c}{value}".encode()

    content = (shared / "models/campplus-test-copy.onnx").read_bytes()
    (path := tmp_path / "model.onnx").write_bytes(
        content := content.replace(entry("3d-speaker"), entry(framework))
    )
    networks.add(path)
    samples, options = Speaker(1).speak(2), knf.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type = 0, window
    options.mel_opts.num_bins = 80
    (kaldi := knf.OnlineFbank(options)).accept_waveform(16000, samples.tolist())
    frames = np.array([kaldi.get_frame(n) for n in range(kaldi.num_frames_ready)])
    (expected,) = open_network(content).run(None, {"x": (frames - frames.mean(axis=0))[None]})
    found = (
        open_system("neural")
        .parts[0]
        .extractor.extract(Speech(samples, 16000, np.array([[0, 2.0]])))
    )
    np.testing.assert_allclose(found, expected, atol=2e-3)
