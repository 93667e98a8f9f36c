"""The audio of a case's exhibits."""

from forensic_spk.audio.channels import load
from forensic_spk.audio.recording import Recording
from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Exhibit
from forensic_spk.comparison.results import Examined


def load_exhibit(case: Case, exhibit: Exhibit | Examined) -> Recording:
    path = case.checked(f"exhibits/{exhibit.sha256}")
    recording = load(path, exhibit.name, exhibit.selection, case.scratch)
    return recording.without(exhibit.description.left_out)
