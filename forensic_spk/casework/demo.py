"""A whole case on generated voices, through the real pipeline."""

import tempfile
from pathlib import Path

from forensic_spk.casework import intake
from forensic_spk.casework.case import Case
from forensic_spk.casework.compare import compare
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.results import Result
from forensic_spk.storage import home
from forensic_spk.systems.store import open_system
from forensic_spk.testing.voices import Speaker, write_population

SPEAKERS = 24
SECONDS = 12.0
WORDS = {
    "instructions": "Show how fspk compares one questioned recording with two known speakers.",
    "same_speaker": "The questioned recording is of the known synthetic speaker.",
    "different_speaker": "The questioned recording is of another synthetic male speaker.",
    "population_reason": "All voices in this demonstration come from the same synthesiser.",
    "assumptions": "By construction, Synthetic A is the questioned speaker and Synthetic B is not.",
}


def demo(folder: str | Path, system: str = "classic") -> tuple[Case, Result]:
    open_system(system)
    case = Case.create(folder, "Demonstration with synthetic voices", synthetic=True)
    case.set(**WORDS)
    population = write_population(
        home.home() / "synthetic-voices", [Speaker(n) for n in range(SPEAKERS)], 2, SECONDS
    )
    first, second = Speaker(101), Speaker(102)
    with tempfile.TemporaryDirectory() as made:
        intake.add_evidence(case, [first.write(Path(made, "questioned.wav"), SECONDS, 1)], sex="M")
        for letter, speaker in (("A", first), ("B", second)):
            paths = [
                speaker.write(Path(made, f"interview-{letter}{n}.wav"), SECONDS, 1 + n)
                for n in (1, 2)
            ]
            intake.add_references(case, f"Synthetic {letter}", paths)
    return case, compare(case, Plan(system=system, population=str(population)))
