"""Commands on cases and populations."""

from forensic_spk.cli.casework import (
    case,
    compare,
    demo,
    exhibits,
    population,
    questions,
    report,
    review,
    verify,
)

COMMANDS = (demo.demo, compare.compare, report.report, verify.verify, review.review)
GROUPS = (
    ("case", "Start, describe, approve, export and import cases.", case.COMMANDS),
    ("evidence", "Questioned recordings.", exhibits.commands("evidence")),
    ("reference", "Recordings of known speakers.", exhibits.commands("reference")),
    ("question", "What the case asks: this evidence against that speaker.", questions.COMMANDS),
    ("population", "The speakers that LRs are validated on.", population.COMMANDS),
)
