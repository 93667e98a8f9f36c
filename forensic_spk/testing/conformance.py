"""The contract that the host relies on, as checks of any extractor or modeler."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from forensic_spk.api import Array, Arrays, Extractor, Kind, Method, Modeler, Speech, VectorModeler
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal
from forensic_spk.testing.memory_corpus import MemoryCorpus
from forensic_spk.testing.voices import RATE_HZ, Speaker


@dataclass(frozen=True)
class Outcome:
    check: str
    problem: str
    """Empty where the check passed."""


def failures(outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.problem]


def check_extractor(kind: type[Extractor[Any]], parameters: Arrays | None = None) -> list[Outcome]:
    """Check an extractor at its default settings. `parameters` are any that it cannot learn."""

    def speech(rate_hz: int, seed: int) -> Speech:
        return Voice.find(Signal.of(Speaker(seed).speak(4), RATE_HZ)).speech(rate_hz)

    @cache
    def built() -> Extractor[Any]:
        blank = kind(kind.Settings(), parameters or {})
        background = (speech(blank.rate_hz, seed) for seed in range(4))
        learned = _plain(blank.fit(background)) if kind.needs_training else {}
        return kind(blank.settings, {**blank.parameters, **learned})

    def gives_a_matrix(samples: Array | None = None) -> Array:
        rate_hz = built().rate_hz
        given = speech(rate_hz, 9)
        if samples is not None:
            given = Speech(
                samples.astype(np.float32), rate_hz, np.array([[0, len(samples) / rate_hz]])
            )
        given.samples.flags.writeable = False
        features = built().extract(given)
        _require(features.ndim == 2 and features.size > 0, f"its shape is {features.shape}")
        _require(features.dtype == np.float32, f"its type is {features.dtype}")
        _require(np.isfinite(features).all(), "some values are NaN or infinite")
        return features

    def keeps_its_width(samples: Array) -> None:
        _require(gives_a_matrix(samples).shape[1] == gives_a_matrix().shape[1], "the width changes")

    def is_repeatable() -> None:
        first, other = gives_a_matrix(), built().extract(speech(built().rate_hz, 8))
        _require(np.array_equal(first, gives_a_matrix()), "the same speech gave other features")
        _require(
            not np.allclose(first.std(axis=0) + first[0], other.std(axis=0) + other[0]),
            "two voices are alike",
        )

    return _run(
        {
            "Settings are a frozen dataclass of plain values.": lambda: _settings(kind),
            "Speech gives a finite float32 matrix, and is left unchanged.": gives_a_matrix,
            "Features depend on the speech, and on nothing else.": is_repeatable,
            "Digital silence gives finite features.": lambda: keeps_its_width(np.zeros(16000)),
            "A few samples give at least one row.": lambda: keeps_its_width(np.sin(np.arange(40))),
        }
    )


def check_modeler(kind: type[Modeler[Any]], takes: Kind = "frames") -> list[Outcome]:
    """Check a modeler at its default settings, on generated features."""
    rows = 200 if takes == "frames" else 2

    def cut(speaker: int, take: int) -> Array:
        """One sequence of eight sounds, which each speaker shifts in their own way."""
        sounds = 2 * np.random.default_rng(0).standard_normal((8, 12))
        own = np.random.default_rng([1, speaker]).standard_normal((9, 12))
        order = np.arange(rows) * 24 // rows % 8
        noise = np.random.default_rng([2, speaker, take]).standard_normal((rows, 12))
        features: Array = (sounds[order] + own[8] + 0.5 * own[order] + 0.4 * noise).astype(
            np.float32
        )
        features.flags.writeable = False
        return features

    def trained() -> Modeler[Any]:
        blank = kind(kind.Settings(), {})
        corpus = MemoryCorpus(
            [cut(s, take) for s in range(40) for take in range(4)], np.arange(160) // 4
        )
        return kind(blank.settings, _plain(blank.train(corpus))) if kind.needs_training else blank

    built = cache(trained)
    known, tests = ([cut(100 + s, take) for s in range(5)] for take in (0, 1))

    def scores(
        known: Sequence[Array], tests: Sequence[Array], modeler: Modeler[Any] | None = None
    ) -> Array:
        modeler = modeler or built()
        matrix = modeler.score(
            [modeler.enrol([one]) for one in modeler.represent(known)], modeler.represent(tests)
        )
        _require(matrix.shape == (len(known), len(tests)), f"the scores' shape is {matrix.shape}")
        _require(np.isfinite(matrix).all(), "some scores are NaN or infinite")
        return matrix

    def agree(first: Array, second: Array, problem: str) -> None:
        _require(
            np.allclose(first, second, rtol=1e-3, atol=1e-3 * np.ptp(scores(known, tests))), problem
        )

    def knows_its_speakers() -> None:
        _require(
            (scores(known, tests).argmax(axis=0) == range(5)).sum() >= 4,
            "other speakers score higher",
        )
        several = built().enrol(built().represent([known[0], cut(100, 2)]))
        _require(
            built().score([several], built().represent(tests)).argmax() == 0,
            "enrolling on two fails",
        )

    def adapts() -> None:
        if isinstance(modeler := built(), VectorModeler):
            before = scores(known, tests)
            vectors = np.array(modeler.represent([*known, *tests, known[0][:1]]))
            _require(vectors.ndim == 2, "the representations are not vectors")
            scores(
                known,
                tests,
                modeler.adapt(vectors[:10] - vectors[:10].mean(axis=0), np.arange(10) % 5),
            )
            agree(before, scores(known, tests), "adapt changed the modeler itself")

    odd = [np.zeros((rows, 12), np.float32), known[0][:1], known[0]]
    return _run(
        {
            "Settings are a frozen dataclass of plain values.": lambda: _settings(kind),
            "Scores are a finite (speakers, tests) matrix.": lambda: scores(known[:2], tests),
            "A speaker scores highest with their own speech.": knows_its_speakers,
            "A score does not depend on the rest of the batch.": lambda: agree(
                scores(known, tests)[1:2, 3:4], scores(known[1:2], tests[3:4]), "it does"
            ),
            "Training is repeatable.": lambda: agree(
                scores(known, tests), scores(known, tests, trained()), "it is not"
            ),
            "Constant features and a single row give finite scores.": lambda: scores(odd, odd),
            "Any vectors have one length, and adapting leaves the modeler as it was.": adapts,
        }
    )


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)


def _plain(parameters: Arrays) -> Arrays:
    for name, array in parameters.items():
        _require(
            isinstance(array, np.ndarray) and array.dtype != object,
            f"parameter {name} is no plain array",
        )
    return parameters


def _settings(kind: type[Method[Any]]) -> None:
    settings = kind.Settings()
    _require(settings.__dataclass_params__.frozen, "the dataclass is not frozen")
    json.dumps(dataclasses.asdict(settings))


def _run(checks: dict[str, Callable[[], object]]) -> list[Outcome]:
    outcomes = []
    for name, check in checks.items():
        try:
            check()
            outcomes.append(Outcome(name, ""))
        except Exception as error:  # a plugin may raise anything
            outcomes.append(Outcome(name, f"{type(error).__name__}: {error}"))
    return outcomes
