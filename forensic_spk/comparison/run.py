"""One run of comparisons, from recordings and a population to a result and what it rests on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from forensic_spk.api import Array, Arrays
from forensic_spk.audio import conditions, recording
from forensic_spk.comparison import leaks, recordings, rules, validation
from forensic_spk.comparison.backend import TrialData
from forensic_spk.comparison.plan import Plan, Task
from forensic_spk.comparison.recordings import Load
from forensic_spk.comparison.results import Basis, Examined, PopulationRecord, Result, SystemRecord
from forensic_spk.comparison.rules import Material
from forensic_spk.comparison.weigher import Setting, Weigher, weighers
from forensic_spk.libraries import software_versions
from forensic_spk.parallel import one_blas_thread, one_job
from forensic_spk.populations.builtin import BuiltinMatcher
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.population import repeat_speakers
from forensic_spk.populations.store import BUILTIN, open_population
from forensic_spk.remarks import Remark, remark
from forensic_spk.storage import arrays
from forensic_spk.storage.cache import Cache
from forensic_spk.systems import gauge
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.system import System

REVISIONS = {
    "audio": recording.REVISION,
    "gauge": gauge.REVISION,
    "validation": validation.REVISION,
}


@dataclass(frozen=True)
class Outcome:
    result: Result
    material: Material
    weighers: Mapping[Setting, Weigher]

    def stored(self, store: Callable[[bytes], str]) -> Result:
        """The result, naming the files that `store` has kept and given the paths of."""

        def keep(content: Arrays) -> str:
            return store(arrays.pack(None, content))

        data = {setting[:2]: one.data for setting, one in self.weighers.items()}
        trials = {cells: keep(one.stored()) for cells, one in data.items()}
        bases = (
            replace(one.basis, file=keep(arrays.prefixed("lrs", one.lrs)), trials=trials[key[:2]])
            for key, one in self.weighers.items()
        )
        vectors = {
            f"{one}/{name}": rows
            for one, portions in self.material.portions.items()
            for name, rows in recordings.stored(portions).items()
        }
        return replace(self.result, bases=tuple(bases), file=keep(vectors))


def stored_portions(result: Result, read: Callable[[str], Arrays]) -> dict[str, list[Pieces]]:
    """Each recording's pieces, as `Outcome.stored` kept them. `read` opens a file by its path."""
    each: dict[str, dict[str, Array]] = {one: {} for one in result.recordings}
    for name, rows in read(result.file).items():
        one, _, rest = name.partition("/")
        each[one][rest] = rows
    return {one: recordings.restored(own) for one, own in each.items()}


def revalidated(system: System, basis: Basis, read: Callable[[str], Arrays]) -> Weigher:
    """The basis validated again from its stored trial data."""
    data = TrialData.restored(read(basis.trials))
    figures, lrs = validation.validate(system, data, basis.sex)
    return Weigher(system, replace(basis, validation=figures), data, lrs)


def open_matcher(plan: Plan, system: System) -> Matcher:
    if plan.population == BUILTIN:
        return BuiltinMatcher(system, plan.where)
    population = open_population(plan.population, plan.each_file_is_a_session)
    population.require_usable()
    return Matcher(population, system, plan.where)


def run(
    matcher: Matcher,
    plan: Plan,
    examined: Sequence[Examined],
    tasks: Sequence[Task],
    load: Load,
    store: Cache | None = None,
    *,
    halves: bool = False,
    brief: bool = False,
    investigative: bool = False,
) -> Outcome:
    """`store` caches what is derived from the recordings, and `halves` adds that check.

    A `brief` run has no intervals, and does not look for the known speakers in the population.
    Nor does an `investigative` one look, as a run on the built-in population always is.
    """
    system, population = matcher.system, matcher.population
    with one_job(), one_blas_thread():
        prepared = recordings.prepare(matcher, plan, examined, tasks, load, store, halves=halves)
        excluded = leaks.trained_on(system, population) | leaks.in_the_case(population, prepared)
        matcher = matcher.without(excluded)
        material = Material(
            {one.examined.id: one.examined for one in prepared},
            {one.examined.id: one.portions for one in prepared},
        )
        pairs = list(material.pairs(tasks))
        made, refusals = weighers(matcher, (setting for setting, _, _ in pairs))
        investigative |= plan.population == BUILTIN
        comparisons = rules.decide(
            tasks, material, made, refusals, investigative=investigative, intervals=not brief
        )
        found = [*population.remarks, *(_misstated(plan, one) for one in examined)]
        first = {known: setting for setting, _, known in reversed(pairs) if setting in made}
        for known, setting in () if brief or investigative else reversed(first.items()):
            suspect, own = material.recordings[known].speaker, material.portions[known][0]
            found.append(leaks.resembling(made[setting], matcher.side(setting[0]), suspect, own))
    remarks = tuple({one.message: one for one in found if one}.values())
    result = Result(
        system=system.spec.name,
        investigative=investigative,
        comparisons=comparisons,
        recordings=dict(material.recordings),
        bases=tuple(one.basis for one in made.values()),
        plan=plan,
        system_record=SystemRecord(
            system.sha256, system.spec.parts, system.spec.models, system.spec.trained_on
        ),
        population=PopulationRecord(
            population.name,
            population.sha256,
            dict(repeat_speakers(matcher.included)),
            len(matcher.included),
            {name: why.message.partition(", because ")[2][:-1] for name, why in excluded.items()},
            tuple(excluded.values()),
        ),
        notes=tuple(one.message for one in remarks),
        versions=software_versions(),
        remarks=remarks,
        revisions=REVISIONS,
        refusals=refusals,
    )
    return Outcome(result, material, made)


def _misstated(plan: Plan, examined: Examined) -> Remark | None:
    quality, stated = examined.description.quality, plan.stated_for(examined.speaker)
    wanted = conditions.as_stated(conditions.on_grid(quality), stated)
    if not (stated and conditions.shortfalls(quality, wanted)):
        return None
    return remark(
        "misstated",
        "{name} measures clearly worse than the condition that the examiner states.",
        name=examined.name,
    )
