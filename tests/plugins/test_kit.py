import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from forensic_spk.registry import registry
from forensic_spk.systems.plugin_checks import check_plugin
from forensic_spk.testing import check_extractor, failures
from fspk_plugins.extractors.mfcc import Mfcc


def fspk_with(site, *words):
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-m", "forensic_spk", *map(str, words), "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", [name for _, name in registry().plugins if name != "onnx"])
def test_every_installed_method_keeps_the_contract(name):
    assert failures(check_plugin(name)) == []


def test_the_checks_catch_a_faulty_extractor():
    class Faulty(Mfcc):
        def extract(self, speech):
            features = super().extract(speech)
            return features if speech.samples.any() else features * np.float32("nan")

    assert [one.check for one in failures(check_extractor(Faulty))] == [
        "Digital silence gives finite features."
    ]


def test_pncc_arrives_as_a_third_party_package():
    assert registry().get("extractor", "pncc").package == "fspk-pncc"


def test_new_plugins_install_and_evaluate_with_no_edit(run, tmp_path, listing):
    assert run("plugins", "new", "my-bands").status == 0
    assert run("plugins", "new", "moments", "--role", "modeler").status == 0
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
    ]
    subprocess.run([*install, "--target", "site", "./fspk-my-bands", "./fspk-moments"], check=True)
    tests = [sys.executable, "-m", "pytest", "-q", "fspk-my-bands/tests", "fspk-moments/tests"]
    subprocess.run(tests, env=os.environ | {"PYTHONPATH": "site"}, check=True)
    row = fspk_with(tmp_path / "site", "evaluate", listing, "--system", "my-bands+moments")[
        "systems"
    ][0]
    assert row["eer"] < 0.35


def test_a_broken_plugin_is_listed_with_its_cause_and_breaks_nothing_else(tmp_path):
    sources = {
        "crashes": "raise ImportError('no such library')",
        "squats": "from fspk_plugins import fspk_extractors",
    }
    for name, source in sources.items():
        (info := Path("site", f"{name}-1.0.dist-info")).mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[fspk]\na = {name}\n")
        Path("site", f"{name}.py").write_text(source)
    listed = fspk_with(tmp_path / "site", "plugins", "list")
    causes = {failure["package"]: failure["cause"] for failure in listed["failures"]}
    assert "no such library" in causes["crashes"]
    assert "taken by forensic-spk" in causes["squats"]
    assert next(p for p in listed["plugins"] if p["name"] == "mfcc")["package"] == "forensic-spk"
