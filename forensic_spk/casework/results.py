"""The results that a case has stored."""

import msgspec

from forensic_spk.casework.case import Case
from forensic_spk.casework.records import Run
from forensic_spk.comparison.results import FORMAT, Comparison, Result
from forensic_spk.errors import CaseError


def read_result(case: Case, run: Run) -> Result:
    try:
        result = msgspec.json.decode(case.checked(run.result).read_bytes(), type=Result)
    except msgspec.DecodeError as error:
        raise CaseError(f"{run.result} cannot be read by this release of fspk: {error}.") from error
    if result.format != FORMAT:
        raise CaseError(f"{run.result} was written by a later fspk. Upgrade to read it.")
    return result


def superseded(case: Case, result: Result, comparison: Comparison) -> str:
    """Why a comparison no longer speaks for the case's exhibits, or nothing."""
    used = [comparison.evidence_id, *(one.reference_id for one in comparison.references)]
    for exhibit in (case.exhibits[one] for one in used):
        if exhibit.state != result.recordings[exhibit.id].state:
            return f"{exhibit.id} was {'withdrawn' if exhibit.withdrawn else 'selected anew'}"
    own = (e.id for e in case.active("reference") if e.speaker == comparison.speaker)
    return next((f"{one} was added" for one in own if one not in used), "")
