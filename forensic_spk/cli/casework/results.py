"""A comparison's result on the terminal."""

from typing import TYPE_CHECKING

from forensic_spk.cli import terminal

if TYPE_CHECKING:
    from forensic_spk.comparison.results import Comparison, Result
    from forensic_spk.report.wording import Wording

IN_FULL = 6


def show_result(result: "Result") -> None:
    from forensic_spk.report.wording import load_wording, number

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
        rows = [
            (c.evidence_name, c.speaker, "withheld", c.withheld, "")
            if c.log10_lr is None or not c.validation
            else (
                c.evidence_name,
                c.speaker,
                number(c.log10_lr),
                wording.support(c.log10_lr),
                f"{c.validation.cllr:.2f}",
            )
            for c in result.comparisons
        ]
        terminal.table(("Evidence", "Speaker", "LR", "Meaning", "Cllr"), rows)
    terminal.say()
    for speaker, why in list(result.population.excluded.items())[:10]:
        terminal.say(f"Left out of the population: {speaker}, because {why}.", "yellow")
    for note in result.notes:
        terminal.say(note, "yellow")
    if result.system == "classic":
        terminal.say(
            "The neural system errs far less: fspk model pull, then --system neural with "
            "a population.",
            "dim",
        )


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
        if comparison.log10_interval and not comparison.bound_hit:
            rows.append(("Interval", " to ".join(map(number, comparison.log10_interval))))
        rows += [("Left out", one.left_out) for one in comparison.references if one.left_out]
    if (figures := comparison.validation) and comparison.basis is not None:
        basis = result.bases[comparison.basis]
        costs = f"Cllr {figures.cllr:.2f}, Cllr_min {figures.cllr_min:.2f}"
        rows.append(("Validation", f"{costs}, EER {figures.eer:.1%}"))
        if figures.pooled:
            each = (f"Cllr {cost:.2f} for {sex}" for sex, cost in figures.cllr_by_sex.items())
            rows.append(("By sex", ", ".join(each)))
        rows.append(("Trials", trials_in_words(figures, comparison)))
        for name, match in (("Questioned", basis.questioned), ("Known", basis.known)):
            condition = match.cell.label or in_words(match.cell.condition)
            rows.append((name, f"matched at {match.cell.speech_s:g} s, {condition}"))
            if match.differences:
                rows.append(("Still differs", "; ".join(match.differences)))
    for one in (comparison.evidence_id, *(p.reference_id for p in comparison.references)):
        rows += [
            ("Finding", f"{result.recordings[one].name}: {f.message}")
            for f in result.recordings[one].description.findings
        ]
    terminal.table(("", ""), [(f"  {name}", words) for name, words in rows])
