"""Computing a case's results again in stages, with nothing from outside the case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from forensic_spk.api import Arrays
from forensic_spk.audio.conditions import unmatchable
from forensic_spk.casework.case import LOG, Case
from forensic_spk.casework.exhibits import as_examined, load_exhibit
from forensic_spk.casework.plans import other_revisions
from forensic_spk.casework.questions import tasks
from forensic_spk.casework.records import Run
from forensic_spk.casework.results import read_result
from forensic_spk.comparison import recordings
from forensic_spk.comparison.plan import Task
from forensic_spk.comparison.results import Basis, Examined, Result, SystemRecord
from forensic_spk.comparison.rules import Material, decide
from forensic_spk.comparison.run import REVISIONS, revalidated, stored_portions
from forensic_spk.comparison.weigher import Weigher
from forensic_spk.disclosure.differences import differences, same_lrs, same_vectors
from forensic_spk.disclosure.stages import Stage
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations.store import BUILTIN
from forensic_spk.storage import arrays, files
from forensic_spk.storage.chain import Entry
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System
from forensic_spk.version import __version__

TRAIL, AUDIO, SCORES, FIGURES = (
    "trail to result", "audio to vectors", "vectors to scores", "scores to figures"
)  # fmt: skip
TAKEN_AS_STORED = (
    "Taken as stored: the system's parameters; the population's vectors and what is said of it; "
    "and for each exhibit its findings, what is left out of it, the condition chosen for it, and "
    "whether it holds several voices or copies another."
)
SENTENCES = ("message", "template", "withheld", "left_out", "trained_on")
"""Another release may word these otherwise. Their codes and arguments are still compared."""
NOT_ON_THE_TRAIL = (
    "treatment", "half_treatment", "log10_odds_female", "seed", "unusable", "copies"
)  # fmt: skip


@dataclass(frozen=True)
class _Heard:
    """An exhibit as its audio gives it now."""

    examined: Examined
    portions: list[Pieces]


def rerun_case(case: Case) -> tuple[list[Stage], list[str]]:
    """The stages of every run, and what a reader should know of them."""
    rerun = _Rerun(case)
    stages = [stage for n, pair in enumerate(case.runs, 1) for stage in rerun.stages(n, *pair)]
    now, repeated = software_versions(), {s.run for s in stages if s.name != TRAIL and not s.needs}
    account = [TAKEN_AS_STORED] if repeated else []
    account += dict.fromkeys(
        f"Version: {name} was {version} and is {now.get(name, 'absent')} here."
        for number in sorted(repeated)
        for name, version in case.runs[number - 1][0].versions.items()
        if now.get(name) != version
    )
    if any(entry.action in ("link", "quick-look") for entry in case.chain.entries):
        account.append("Links and quick looks are not computed again.")
    if any(one.needs for one in stages):
        account += [
            f"fspk {last.versions['fspk']} reads only the first {last.number} entries. Give it a "
            f"copy of the case with {LOG} cut to that many lines."
            for last, following in pairwise(case.chain.entries)
            if following.format > last.format
        ]
    return stages, account


class _Rerun:
    """Runs share most of their exhibits and validations, so each is computed once."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._system = cache(lambda path: System.load(case.checked(path)))
        self._heard: dict[str, _Heard] = {}
        self._weighers: dict[tuple[str, str, str], Weigher] = {}

    def stages(self, number: int, entry: Entry, run: Run) -> list[Stage]:
        done: list[Stage] = []
        try:
            for name, problems, needs in self._stages(entry, run):
                done.append(Stage.of(number, name, problems, needs))
        except FspkError as error:
            problem = f"It could not be repeated. {error}"
        except (LookupError, ValueError, AssertionError) as error:
            problem = f"The result does not fit its stored data ({error!r})."
        else:
            return done
        return [*done, Stage.of(number, (TRAIL, AUDIO, SCORES, FIGURES)[len(done)], [problem])]

    def _stages(self, entry: Entry, run: Run) -> Iterator[tuple[str, list[str], str]]:
        """Each stage's name, its differences, and the releases that it needs if not this one."""
        result, system = read_result(self.case, run), self._system(run.system_file)
        yield TRAIL, list(_against_trail(self.case, entry, run, result, system)), ""

        def needs(*stages: str) -> str:
            if any(result.revisions.get(one) != REVISIONS[one] for one in stages):
                return f"fspk {entry.versions['fspk']}"
            return ", ".join(other_revisions(system))

        other = needs("audio", "gauge")
        fresh, problems = (None, []) if other else self._from_audio(result, system)
        yield AUDIO, problems, other
        if other := needs(*(REVISIONS.keys() - {"audio"})):
            yield from ((name, [], other) for name in (SCORES, FIGURES))
            return
        # Where the audio gave other vectors, the later stages are still judged on their own.
        if not fresh or problems:
            fresh = Material(result.recordings, stored_portions(result, self._read))
        with one_blas_thread():
            weighers = [self._weigher(system, basis) for basis in result.bases]
            scores, figures = self._from_vectors(result, fresh, weighers)
        yield SCORES, scores, ""
        yield FIGURES, figures, ""

    def _from_audio(self, result: Result, system: System) -> tuple[Material, list[str]]:
        def hear(one: Examined) -> _Heard:
            if (key := files.digest(system.sha256, one)) not in self._heard:
                self._heard[key] = _hear(self.case, system, one)
            return self._heard[key]

        found = pmap(hear, list(result.recordings.values()), "Analysing exhibits", local=True)
        heard = dict(zip(result.recordings, found, strict=True))
        stored = stored_portions(result, self._read)
        problems: list[str] = []
        for one, now in heard.items():
            skip = ("findings", *_reworded(result))
            problems += differences(one, result.recordings[one], now.examined, skip)
            if not same_vectors(recordings.stored(stored[one]), recordings.stored(now.portions)):
                problems.append(f"{one}: its audio does not give the stored vectors.")
        return Material(result.recordings, {n: one.portions for n, one in heard.items()}), problems

    def _from_vectors(
        self, result: Result, material: Material, weighers: Sequence[Weigher]
    ) -> tuple[list[str], list[str]]:
        """The differences in the trials' and the case's own LRs, and those in all the rest."""
        scores: list[str] = []
        figures: list[str] = []
        for number, (basis, weigher) in enumerate(zip(result.bases, weighers, strict=True), 1):
            if not same_lrs(arrays.under("lrs", self._read(basis.file)), weigher.lrs):
                scores.append(f"Validation {number}: its trials do not give the stored LRs.")
            figures += differences(f"Validation {number}", basis, weigher.basis)
        settings = ((b.questioned.cell, b.known.cell, b.sex) for b in result.bases)
        again = decide(
            [one.task for one in result.comparisons],
            material,
            dict(zip(settings, weighers, strict=True)),
            result.refusals,
            investigative=result.investigative,
        )
        for old, new in zip(result.comparisons, again, strict=True):
            subject, score = f"{old.evidence_id} against {old.speaker}", "log10_lr_unbounded"
            scores += differences(subject, *({score: one.log10_lr_unbounded} for one in (old, new)))
            figures += differences(subject, old, new, (score, *_reworded(result)))
        return scores, figures

    def _weigher(self, system: System, basis: Basis) -> Weigher:
        if (key := (system.sha256, basis.trials, basis.sex)) not in self._weighers:
            self._weighers[key] = revalidated(system, basis, self._read)
        weigher = self._weighers[key]
        return replace(weigher, basis=replace(basis, validation=weigher.basis.validation))

    def _read(self, path: str) -> Arrays:
        return arrays.load(self.case.checked(path), type(None))[1]


def _hear(case: Case, system: System, stored: Examined) -> _Heard:
    recording = load_exhibit(case, stored)
    examined = replace(stored, description=recording.description, log10_odds_female=None)
    guarded = stored.unusable and stored.unusable.code == recordings.SEVERAL_VOICES
    portions = [] if guarded else recordings.represent(system, examined, recording.voice)
    unusable = unmatchable(stored.name, recording.quality) or (
        None if portions else stored.unusable
    )
    return _Heard(recordings.judged(replace(examined, unusable=unusable), portions), portions)


def _against_trail(
    case: Case, entry: Entry, run: Run, result: Result, system: System
) -> Iterator[str]:
    """Where a result says other than the trail did of its exhibits, speakers and method."""
    latest = max(one.state for one in result.recordings.values())
    then = Case(case.folder, until=min(run.entries or latest, entry.number))
    # Format 1 stored no stated sex, nor the moment at which a run read the case.
    skip = NOT_ON_THE_TRAIL + ("sex",) * (entry.format == 1)
    for one, examined in result.recordings.items():
        yield from differences(one, examined, as_examined(then, then.exhibits[one]), skip)
    asked, answered = dict.fromkeys(tasks(then)), dict.fromkeys(c.task for c in result.comparisons)
    for task in answered:
        if task not in asked and (entry.format > 1 or not _is_of(result, task)):
            yield f"The trail does not set {task.evidence_name} against {task.speaker} in this way."
    for task in asked if entry.format > 1 else ():
        if task not in answered:
            yield f"{task.evidence_name} against {task.speaker} is missing from the result."
    spec = system.spec
    recorded = {
        "format": entry.format,
        "versions": entry.versions,
        "plan": run.plan,
        "system": spec.name,
        "system_record": SystemRecord(system.sha256, spec.parts, spec.models, spec.trained_on),
        "investigative": result.investigative or run.plan.population == BUILTIN,
    }
    stated = {name: getattr(result, name) for name in recorded}
    yield from differences("The run", stated, recorded, _reworded(result))
    if result.population.sha256 != run.population_sha256:
        yield "The result names another population than the trail does."
    if run.gave_lrs != any(one.log10_lr is not None for one in result.comparisons):
        yield "The trail and the result disagree on whether it gave any LR."


def _reworded(result: Result) -> tuple[str, ...]:
    return () if result.versions.get("fspk") == __version__ else SENTENCES


def _is_of(result: Result, task: Task) -> bool:
    """Whether a comparison bears the names of its own recordings."""
    speakers = {result.recordings[one].speaker for one in task.references}
    name = result.recordings[task.evidence_id].name
    return (name, speakers) == (task.evidence_name, {task.speaker})
