"""A comparison's result on the terminal."""

from typing import TYPE_CHECKING

from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.comparison.results import Comparison, Result
    from forensic_spk.report.wording import Wording

IN_FULL = 6


def show_result(result: "Result") -> None:
    from forensic_spk.report.wording import load_wording
    from forensic_spk.systems.store import default_system

    wording = load_wording()
    if result.investigative:
        terminal.say(f"Investigative. {wording.phrases['investigative']}", "bold yellow")
    speakers = sum(result.population.speakers.values())
    terminal.say(
        f"System {result.system}, population {result.population.name} ({speakers} speakers)"
    )
    if len(result.comparisons) <= IN_FULL:
        for comparison in result.comparisons:
            _show_comparison(result, comparison, wording)
    else:
        terminal.table(
            ("Evidence", "Speaker", "LR", "Meaning", "Fit", "Cllr"),
            [_row(one, wording) for one in result.comparisons],
        )
        said = (one.fit.message for one in result.comparisons if _is_unlike(one) and one.fit)
        remarks = (own.message for one in result.comparisons for own in one.remarks)
        for message in dict.fromkeys((*said, *remarks)):
            terminal.say(f"In some comparisons: {message}", "yellow")
    terminal.say()
    for one in result.population.remarks[:10]:
        terminal.say(one.message, "yellow")
    for note in result.notes:
        terminal.say(note, "yellow")
    if result.system == "classic" and default_system() == "classic":
        terminal.say("The neural system errs far less. Get it with: fspk setup", "dim")


def _is_unlike(comparison: "Comparison") -> bool:
    return bool(comparison.fit and comparison.fit.verdict == "unlike")


def _row(comparison: "Comparison", wording: "Wording") -> tuple[object, ...]:
    from forensic_spk.report.wording import number

    names = (comparison.evidence_name, comparison.speaker)
    if comparison.log10_lr is None or not comparison.validation:
        return (*names, "withheld", comparison.withheld, "", "")
    shown = number(comparison.log10_lr) + " (capped)" * comparison.bound_hit
    fit = (
        ("unlike", "unknown")
        if _is_unlike(comparison)
        else ("fits", f"{comparison.validation.cllr:.2f}")
    )
    return (*names, shown, wording.support(comparison.log10_lr), *fit)


def _show_comparison(result: "Result", comparison: "Comparison", wording: "Wording") -> None:
    from forensic_spk.audio.conditions import in_words
    from forensic_spk.report.wording import number, trials_in_words

    terminal.say()
    terminal.say(f"{comparison.evidence_name} against {comparison.speaker}", "bold")
    rows = []
    if comparison.log10_lr is None:
        terminal.say(f"No LR. {comparison.withheld}", "yellow")
    else:
        terminal.say(
            f"LR {number(comparison.log10_lr)}: {wording.support(comparison.log10_lr)}", "bold cyan"
        )
        terminal.say(wording.sentence(comparison))
        if comparison.fit:
            terminal.say(comparison.fit.message, "yellow" if _is_unlike(comparison) else "")
        if comparison.log10_interval and not comparison.bound_hit:
            rows.append(("Interval", " to ".join(map(number, comparison.log10_interval))))
        reasons = dict.fromkeys(one.left_out for one in comparison.references if one.left_out)
        rows += [("Left out", one) for one in reasons]
    rows += [("Note", one.message) for one in comparison.remarks]
    if (figures := comparison.validation) and comparison.basis is not None:
        basis = result.bases[comparison.basis]
        costs = f"Cllr {figures.cllr:.2f}, Cllr_min {figures.cllr_min:.2f}"
        if _is_unlike(comparison):
            rows.append(("Validation", "its error rates do not hold for such recordings"))
        else:
            rows.append(("Validation", f"{costs}, EER {figures.eer:.1%}"))
        rows.append(("Trials", trials_in_words(figures, comparison)))
        for name, match in (("Questioned", basis.questioned), ("Known", basis.known)):
            condition = match.cell.label or in_words(match.cell.condition)
            rows.append((name, f"matched at {match.cell.speech_s:g} s, {condition}"))
            if match.differences:
                rows.append(("Still differs", "; ".join(match.differences)))
    for one in (*comparison.exhibit_ids, *comparison.task.references):
        rows += [
            ("Finding", f"{result.recordings[one].name}: {f.message}")
            for f in result.recordings[one].description.findings
        ]
    terminal.table(("", ""), [(f"  {name}", words) for name, words in rows])
