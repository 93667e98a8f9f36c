"""Set every number of `lr/caution.json`, on the domains of `domains.py` alone.

    python benchmarks/fit_caution.py SHARED [write]

It prints how each kind of domain fares under numbers that were set without that kind, and with
`write` it replaces the shipped ones. Then raise the validation's revision. It needs sox with AMR.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from common import install_test_model, print_table
from domains import domains
from held_out import CACHE, item
from scipy.optimize import minimize
from scipy.special import expit

from forensic_spk.audio.channels import load
from forensic_spk.audio.conditions import on_grid
from forensic_spk.audio.facts import Selection
from forensic_spk.comparison import recordings
from forensic_spk.comparison.plan import Plan
from forensic_spk.comparison.weigher import weighers
from forensic_spk.lr import caution
from forensic_spk.lr.metrics import cllr
from forensic_spk.parallel import one_blas_thread, pmap
from forensic_spk.populations.matching import Matcher
from forensic_spk.populations.store import open_population
from forensic_spk.systems.store import open_system

SYSTEMS = {"other": "classic", "network": "neural"}
LEAST_RECORDINGS = 40
"""A rarer condition is not worth a pass over the population."""
BOUNDS = (-1.4, 2.5)
"""About what 25 speakers of a sex support."""
OWN_WEIGHT = 8.0
"""Of the population's own kind of speech, against all other kinds together."""
TAIL_WEIGHT, WORST_WEIGHT = 3.0, 90.0
"""Of a domain's share of different speakers with a high LR, and of its square."""
AIM, AIM_WEIGHT = 0.02, 300.0
"""No kind should give more different speakers an LR over 10. The weight is of a squared excess."""
FITTING_SHARE = 0.95
"""Of the population's own kind of trials."""


class QuickMatcher(Matcher):
    quick = True


@dataclass(frozen=True)
class Trials:
    kinds: np.ndarray
    domains: np.ndarray
    same: np.ndarray
    log10_lrs: np.ndarray
    excesses: np.ndarray

    def where(self, chosen):
        return Trials(*(own[chosen] for own in vars(self).values()))

    def given(self, rule):
        return rule(self.log10_lrs.T, self.excesses)

    def cost(self, log10_lrs):
        bounded = log10_lrs.clip(*BOUNDS)
        return cllr(bounded[self.same], bounded[~self.same])


def heard(matcher, sides, usual):
    """Each side's usable recordings, by cell and sex."""
    items = [
        one
        for side in sides
        for one in side
        if matcher.cell(q := one.examined.description.quality, on_grid(q), "").condition in usual
    ]
    paths = {one.examined.id: one.path for one in items}
    examined = [replace(one.examined, selection=Selection(one_voice=True)) for one in items]
    prepared = recordings.prepare(
        matcher, Plan(), examined, (), lambda one: load(paths[one.id]), CACHE, halves=False
    )
    found = defaultdict(list), defaultdict(list)
    for one, ready in zip(items, prepared, strict=True):
        if ready.portions:
            own = found[bool(one.examined.speaker)][ready.examined.treatment.cell, one.sex]
            own.append((one.speaker, ready.portions[0]))
    return found


def gathered(population, system, listed):
    matcher, wanted, rows = Matcher(population, system), defaultdict(list), []
    qualities = [one.examined.description.quality for _, two in listed for s in two for one in s]
    counts = Counter(matcher.cell(one, on_grid(one), "").condition for one in qualities)
    usual = {one for one, count in counts.items() if count >= LEAST_RECORDINGS}
    for number, (domain, sides) in enumerate(listed):
        questioned, known = heard(matcher, sides, usual)
        for (cell, sex), first in questioned.items():
            for (other, other_sex), second in known.items():
                if sex == other_sex:
                    wanted[domain.held].append(((cell, other, sex), number, first, second))
    for held, jobs in wanted.items():
        made, _ = weighers(QuickMatcher(population, system, (), held), (job[0] for job in jobs))
        for setting, number, first, second in (job for job in jobs if job[0] in made):
            (speakers, pieces), (others, known) = (
                zip(*first, strict=True),
                zip(*second, strict=True),
            )
            features = np.concatenate(made[setting].features(pieces, known))
            rule, same = (
                made[setting].basis.validation.rule,
                np.equal.outer(speakers, others).ravel(),
            )
            labels = (np.full(len(same), one) for one in (listed[number][0].kind, number))
            readings = np.column_stack(rule.calibrated(features)), rule.norms.excesses(features)
            rows.append((*labels, same, *readings))
    return Trials(*map(np.concatenate, zip(*rows, strict=True)))


def fitted(trials):
    """The numbers with the least Cllr over the kinds. High LRs for two speakers cost extra."""
    own, same = trials.kinds == "own", trials.same
    measures, distances = trials.excesses.shape[1], trials.log10_lrs.shape[1] - 1
    _, groups, sizes = np.unique(
        np.char.add(trials.kinds, same.astype(str)), return_inverse=True, return_counts=True
    )
    shares = np.where(own, OWN_WEIGHT, 1 / (len(sizes) / 2 - 1)) / (2 * sizes[groups])
    risked = shares * ~(same | own)
    totals = np.bincount(trials.domains, risked) + 1e-12

    def rule_of(numbers, unit):
        scales, (middle,), weights = np.split(numbers, [measures, measures + 1])
        knots, weights = np.array([0, middle, 1]) / unit, weights.reshape(3, -1)
        return caution.Caution(scales / unit, knots, weights, np.inf, last_word=distances > 2)

    def loss(numbers):
        # The floor past a departure of 1 is a step, which the search must not meet.
        given = trials.given(rule_of(numbers, 1000))
        misled = np.logaddexp(0, np.where(same, -1, 1) * np.log(10) * np.maximum(given, BOUNDS[0]))
        over_10, over_100 = expit(10 * (given - 1)), expit(10 * (given - 2))
        rates = np.bincount(trials.domains, risked * (over_10 + 3 * over_100)) / totals
        missed = np.maximum(np.bincount(groups, over_10 * ~(same | own)) / sizes - AIM, 0)
        tails = totals @ (TAIL_WEIGHT * rates + WORST_WEIGHT * rates**2)
        return shares @ misled / np.log(2) + tails + AIM_WEIGHT * missed @ missed

    start = [0.15] * measures + [0.5]
    for total, constant in ((1, 1), (0.6, 0.4), (0.5, 0)):
        start += [total / distances] * distances + [constant]
    limits = [(0, 1)] * measures + [(0.2, 0.8)] + ([(0, 1)] * distances + [(-1, 2)]) * 3
    best = minimize(loss, start, bounds=limits, options={"ftol": 1e-8, "maxfun": 1e5}).x
    departures = rule_of(best, 1).departure(trials.excesses[own])
    rule = rule_of(best, np.quantile(departures, FITTING_SHARE))
    # Beyond every trial here, nothing is known of the rule.
    numbers = (rule.scales, rule.knots, rule.weights, trials.excesses[:, 0].max())
    return caution.Caution(*(np.round(one, 2).tolist() for one in numbers), rule.last_word)


def rows(trials, rule):
    for kind in dict.fromkeys(trials.kinds):
        own = trials.where(trials.kinds == kind)
        without = rule if kind == "own" else fitted(trials.where(trials.kinds != kind))
        cells = (
            f"{own.cost(one):.2f}, {(one[~own.same] > 1).mean():.1%}, "
            f"{(one[~own.same] >= 2).mean():.1%}"
            for one in (own.log10_lrs[:, 0], own.given(rule), own.given(without))
        )
        yield kind, f"{own.same.sum()} + {(~own.same).sum()}", *cells


def listed_domains(shared):
    def side_items(side, known):
        items = pmap(lambda pair: item(*pair, known=known), side)
        return [one for one in items if one.examined]

    return [(one, list(map(side_items, one.sides, (False, True)))) for one in domains(shared)]


def main(shared, words):
    install_test_model(shared)
    population = open_population(shared / "speech/population/studio-only.csv")
    listed, rules = listed_domains(shared), {}
    for name, system in SYSTEMS.items():
        with one_blas_thread():
            trials = gathered(population, open_system(system), listed)
            rules[name] = fitted(trials)
            headings = (system, "Pairs", "No test of fit", "As set", "Set without this kind")
            print_table(headings, rows(trials, rules[name]))
    if "write" in words:
        caution.SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(rules)) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
