"""Computing a case's results again in stages, with nothing from outside the case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from forensic_spk.api import Arrays
from forensic_spk.audio.conditions import unmatchable
from forensic_spk.casework.case import Case
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.casework.locations import LOG
from forensic_spk.casework.plans import other_revisions
from forensic_spk.casework.records import Run
from forensic_spk.casework.results import read_result
from forensic_spk.comparison import recordings
from forensic_spk.comparison.results import Basis, Examined, Result
from forensic_spk.comparison.rules import Material, decide
from forensic_spk.comparison.run import REVISIONS, revalidated, stored_portions
from forensic_spk.comparison.weigher import Weigher
from forensic_spk.disclosure.agreement import against_trail, reworded
from forensic_spk.disclosure.differences import differences, same_lrs, same_vectors
from forensic_spk.disclosure.stages import Stage
from forensic_spk.errors import FspkError
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.storage import arrays, files
from forensic_spk.storage.chain import Entry
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System

TRAIL, AUDIO, SCORES, FIGURES = (
    "trail to result", "audio to vectors", "vectors to scores", "scores to figures"
)  # fmt: skip
TAKEN_AS_STORED = (
    "Taken as stored: the system's parameters; the population's vectors and what is said of it; "
    "and for each exhibit its findings, what is left out of it, the condition chosen for it, and "
    "whether it holds several voices or copies another."
)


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
        yield TRAIL, list(against_trail(self.case, entry, run, result, system)), ""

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
            skip = ("findings", *reworded(result))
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
            figures += differences(subject, old, new, (score, *reworded(result)))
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
