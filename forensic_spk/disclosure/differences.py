"""Where a stored record and its recomputation differ by more than two machines would."""

from collections.abc import Collection, Iterator

import msgspec
import numpy as np

from forensic_spk.api import Arrays

LOG10_TOLERANCE = 0.01
"""For LRs, their bounds and intervals, and distances of fit."""
ABSOLUTE, RELATIVE = 0.0005, 0.002
"""For every other figure: half the last printed digit of a rate, or this share of it."""
VECTOR_TOLERANCE = 0.02
"""Of an array's length. A smaller change still shows in the LRs, if it moves them."""
WORDS = {
    "log10_lr": "log10 LR", "log10_lr_unbounded": "unbounded log10 LR", "cllr": "Cllr",
    "cllr_min": "Cllr_min", "eer": "EER",
}  # fmt: skip


def differences(
    subject: str, stored: object, found: object, skip: Collection[str] = ()
) -> Iterator[str]:
    """A sentence for each field of two records that differs, but for fields named in `skip`."""
    first, second = msgspec.to_builtins(stored), msgspec.to_builtins(found)
    for path, then, now in _unequal((), first, second, skip):
        name = " ".join(WORDS.get(one, one.replace("_", " ")) for one in path)
        yield f"{subject}: the {name} is stored as {_shown(then)}, and is found as {_shown(now)}."


def same_vectors(stored: Arrays, found: Arrays) -> bool:
    return _same_shapes(stored, found) and all(
        np.linalg.norm(stored[name] - own) <= VECTOR_TOLERANCE * np.linalg.norm(own)
        for name, own in found.items()
    )


def same_lrs(stored: Arrays, found: Arrays) -> bool:
    return _same_shapes(stored, found) and all(
        np.allclose(stored[name], own, RELATIVE, LOG10_TOLERANCE) for name, own in found.items()
    )


def _same_shapes(stored: Arrays, found: Arrays) -> bool:
    first, second = ({name: own.shape for name, own in one.items()} for one in (stored, found))
    return first == second


def _unequal(
    path: tuple[str, ...], then: object, now: object, skip: Collection[str]
) -> Iterator[tuple[tuple[str, ...], object, object]]:
    match then, now:
        case dict(first), dict(second):
            for key in first | second:
                if key not in skip:
                    yield from _unequal((*path, key), first.get(key), second.get(key), skip)
        case ([*firsts], [*seconds]) if len(firsts) == len(seconds):
            for number, (one, other) in enumerate(zip(firsts, seconds, strict=True), 1):
                yield from _unequal((*path, f"({number})"), one, other, skip)
        case (float(a), float(b)):
            in_logs = any(one.startswith("log10") or one == "distance" for one in path)
            tolerance = LOG10_TOLERANCE if in_logs else max(ABSOLUTE, RELATIVE * abs(b))
            if not round(abs(a - b), 9) <= tolerance:
                yield path, a, b
        case _ if then != now:
            yield path, then, now


def _shown(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else msgspec.json.encode(value).decode()
    return text if len(text) <= 80 else f"{text[:79]}…"
