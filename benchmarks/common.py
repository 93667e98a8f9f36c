"""What the benchmarks share. They keep their files under build/, never in the user's FSPK_HOME."""

import os
from pathlib import Path

BUILD = Path(os.environ.get("FSPK_BENCH_DIR", Path(__file__).parent.parent / "build")).absolute()
os.environ["FSPK_HOME"] = str(BUILD / "home")


def install_test_model(shared):
    from forensic_spk.systems import networks

    if not networks.path(networks.DEFAULT).exists():
        networks.add(shared / "models/campplus-test-copy.onnx")


def print_table(headings, rows):
    """As Markdown, for the docs."""
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
