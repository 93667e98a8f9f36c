"""What a plugin implements and what the host hands it.

A plugin module returns descriptors from the two hooks. The class that a descriptor names is
imported on first use and built as ``Class(settings, parameters)``. The host calls its methods from
several threads at once and may copy it to other machines, so they must not change it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Protocol, TypeAlias, TypeVar

import pluggy

# Looking for plugins imports this module, and should not have to wait for NumPy.
if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any
Arrays: TypeAlias = Mapping[str, Array]
Kind: TypeAlias = Literal["frames", "embeddings"]
SettingsT = TypeVar("SettingsT")

hookspec = pluggy.HookspecMarker("fspk")
hookimpl = pluggy.HookimplMarker("fspk")


@dataclass(frozen=True)
class Descriptor:
    """Announces one method without importing it."""

    name: str
    summary: str
    target: str
    """The implementation, as ``"module:Class"``."""
    revision: int = 1
    """Raise it whenever the method's numbers change: caches and trained systems depend on it."""
    kind: Kind = "frames"
    """What an extractor gives, or a modeler takes."""


@hookspec
def fspk_extractors() -> list[Descriptor]:
    """The extractors that this plugin provides."""
    raise NotImplementedError


@hookspec
def fspk_modelers() -> list[Descriptor]:
    """The modelers that this plugin provides."""
    raise NotImplementedError


@dataclass(frozen=True)
class Speech:
    """At most a minute or so of one speaker, at a standard level."""

    samples: Array
    """(n,) float32."""
    rate_hz: int
    spans: Array
    """(k, 2) start and end of each stretch of speech, in seconds. The rest is pause."""


class Corpus(Protocol):
    """Background data, one matrix per cut of speech, which the host streams in batches.

    The functions passed in run in parallel, perhaps on other machines.
    """

    @property
    def speakers(self) -> Array:
        """(cuts,) the speaker number of each cut."""

    def map(self, function: Callable[[list[Array]], list[Array]], label: str) -> "Corpus":
        """A corpus of what `function` derives from each cut. `label` names the progress bar."""

    def sum(self, function: Callable[[list[Array]], Arrays], label: str) -> dict[str, Array]:
        """Add up the statistics that `function` gives for each batch."""

    def sample(self, rows: int) -> "Corpus":
        """A corpus of about that many rows, drawn evenly from all cuts."""

    def stack(self) -> Array:
        """Every row in one matrix. For small corpora only."""


@dataclass(frozen=True)
class NoSettings:
    """For a method with nothing to set."""


class Method(Generic[SettingsT]):
    """Settings, which a user chooses, and parameters, which training finds."""

    Settings: ClassVar[type] = NoSettings
    """A frozen dataclass with a default for every field."""
    needs_training: ClassVar[bool] = False

    def __init__(self, settings: SettingsT, parameters: Arrays) -> None:
        self.settings = settings
        self.parameters = parameters


class Extractor(Method[SettingsT], ABC):
    """Turns speech into a matrix: a row per frame, or a row per embedding."""

    @property
    @abstractmethod
    def rate_hz(self) -> int:
        """The sample rate at which `extract` and `fit` get their speech."""

    @abstractmethod
    def extract(self, speech: Speech) -> Array:
        """(rows, features) float32, finite, with at least one row."""

    def fit(self, background: Iterable[Speech]) -> Arrays:
        """Learn the parameters. Called only where `needs_training` is set."""
        return {}


class Modeler(Method[SettingsT], ABC):
    """Turns features into raw scores: the higher, the more alike. Never into LRs."""

    def train(self, background: Corpus) -> Arrays:
        """Learn the parameters. Called only where `needs_training` is set."""
        return {}

    def represent(self, features: Sequence[Array]) -> list[Array]:
        """What scoring needs of each recording. The host caches it."""
        return list(features)

    @abstractmethod
    def enrol(self, recordings: Sequence[Array]) -> Array:
        """A speaker's model, from the representations of one or more recordings."""

    @abstractmethod
    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        """(speakers, tests) scores of enrolled models against representations."""


class VectorModeler(Modeler[SettingsT], ABC):
    """A modeler whose `represent` gives one vector of fixed length for any recording.

    The host centres the vectors on the population, calls `adapt`, and normalises the scores.
    """

    cohort_share: ClassVar[float] = 1 / 3
    """A score is measured against this share of the population, the nearest. It is no count, so
    that scores keep their scale when speakers are held out."""
    pools: ClassVar[bool] = False
    """Whether the mean of 2 s windows' vectors serves as well as the vector of all the speech.

    The host then represents each window once, for every length of speech that it needs.
    """

    def enrol(self, recordings: Sequence[Array]) -> Array:
        return sum(recordings[1:], recordings[0]) / len(recordings)

    def score(self, speakers: Sequence[Array], tests: Sequence[Array]) -> Array:
        import numpy as np

        return self.score_vectors(np.asarray(speakers), np.asarray(tests))

    @abstractmethod
    def score_vectors(self, speakers: Array, tests: Array) -> Array:
        """(m, n) scores of (m, d) against (n, d) vectors."""

    def scaled(self, vectors: Array) -> Array:
        """(n, d) vectors with each axis weighted by how well it tells speakers apart."""
        return vectors

    def adapt(self, vectors: Array, speakers: Array) -> "VectorModeler[SettingsT]":
        """This modeler with its back end refitted to centred (n, d) population vectors."""
        return self
