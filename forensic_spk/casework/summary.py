"""Each audit entry in a line of words."""

from forensic_spk.audio.facts import Selection, clock
from forensic_spk.casework.case import Case
from forensic_spk.casework.records import ExhibitChange, Issued, Note, PlanChange, Run
from forensic_spk.comparison.plan import Plan
from forensic_spk.storage.chain import Entry

LISTED_RANGES = 6


def summarise(case: Case, entry: Entry) -> str:
    reason = ""
    match entry.action:
        case "case.new":
            words = str(case.details(entry, dict)["title"])
        case "case.set":
            words = ", ".join(case.details(entry, dict)).replace("_", " ")
        case "case.plan":
            change = case.details(entry, PlanChange)
            words, reason = plan_in_words(change.plan), change.reason
        case "exhibit.add" | "exhibit.select" | "exhibit.withdraw":
            event = case.details(entry, ExhibitChange)
            exhibit, reason = event.exhibit, event.reason
            words = "; ".join(
                filter(
                    None, [f"{exhibit.id} {exhibit.name}", selection_in_words(exhibit.selection)]
                )
            )
        case "note" | "custody":
            note = case.details(entry, Note)
            words = f"{note.exhibit}: {note.text}" if note.exhibit else note.text
        case "compare":
            run = case.details(entry, Run)
            words, reason = plan_in_words(run.plan), run.reason
        case "report":
            issued = case.details(entry, Issued)
            words = f"number {issued.number}, {'final' if issued.final else 'draft'}"
        case "export":
            bundle = case.details(entry, dict)
            words = f"{bundle['name']}, SHA-256 {bundle['sha256'][:12]}"
            words += ", with the population's audio" if bundle["population_audio"] else ""
        case _:
            words = ", ".join(
                f"{name} {value}" for name, value in case.details(entry, dict).items()
            )
    return f"{words}. Reason: {reason}" if reason else words


def selection_in_words(selection: Selection) -> str:
    ranges = ", ".join(
        f"{clock(start)}–{clock(end)}" for start, end in selection.ranges[:LISTED_RANGES]
    )
    if len(selection.ranges) > LISTED_RANGES:
        ranges += f" and {len(selection.ranges) - LISTED_RANGES} more ranges"
    parts = [
        selection.track and f"track {selection.track}",
        selection.channel and f"channel {selection.channel}",
        ranges,
        selection.one_voice and "one voice, as the examiner states",
    ]
    return ", ".join(str(part) for part in parts if part)


def plan_in_words(plan: Plan) -> str:
    parts = {
        "system": plan.system,
        # A folder's path says more of the examiner's machine than of the population.
        "population": plan.population.replace("\\", "/").rpartition("/")[2],
        "where": ", ".join(plan.where),
        "questioned condition": ", ".join(
            filter(None, [plan.questioned_condition, *plan.questioned_as])
        ),
        "known condition": ", ".join(filter(None, [plan.known_condition, *plan.known_as])),
    }
    return "; ".join(f"{name} {value}" for name, value in parts.items() if value)
