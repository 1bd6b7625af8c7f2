"""Frozen settings. Their docstrings are the commands' help, and a model stores their values."""

from dataclasses import dataclass
from typing import Literal

from jaxemb.errors import JaxembError, require_at_least, require_one_of

MAX_LEARNING_RATE = 0.5
MAX_SENSES = 32


@dataclass(frozen=True, kw_only=True)
class NgramConfig:
    """Which character n-grams a word has."""

    min_ngram: int = 3
    """The shortest n-gram, counting the < and > around a word."""
    max_ngram: int = 6
    """The longest n-gram. 0 switches n-grams off."""
    buckets: int = 2_000_000
    """N-grams whose hashes are equal modulo this share a row. Empty buckets take no space."""

    def __post_init__(self) -> None:
        require_at_least(1, min_ngram=self.min_ngram, buckets=self.buckets)
        if self.max_ngram:
            require_at_least(self.min_ngram, max_ngram=self.max_ngram)
        if self.buckets >= 2**31:
            raise JaxembError(f"buckets must be below 2**31, not {self.buckets}")


@dataclass(frozen=True, kw_only=True)
class SkipgramConfig(NgramConfig):
    """Skip-gram or CBOW, with negative sampling. The defaults are fastText's."""

    architecture: Literal["skipgram", "cbow"] = "skipgram"
    """'cbow' predicts a word from the mean of its context."""
    dim: int = 100
    """The length of a vector."""
    window: int = 5
    """How many words on each side are a word's context."""
    negatives: int = 5
    """The weight of negative samples for each word pair."""
    epochs: int = 5
    """Passes over the text."""
    learning_rate: float = 0.05
    """The first rate. It falls to zero in a straight line."""
    subsample: float = 1e-4
    """Words that make up more than about this share of the text are thinned out. 0 keeps all."""
    replicas: int | None = None
    """Threads that train side by side. By default, as many as the cores and the corpus can use."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_of(("skipgram", "cbow"), architecture=self.architecture)
        require_at_least(
            1, dim=self.dim, window=self.window, negatives=self.negatives, epochs=self.epochs
        )
        require_at_least(0, subsample=self.subsample)
        if self.replicas is not None:
            require_at_least(1, replicas=self.replicas)
        if not 0 < self.learning_rate <= MAX_LEARNING_RATE:
            raise JaxembError(
                f"learning_rate must be above 0 and at most {MAX_LEARNING_RATE}, not "
                f"{self.learning_rate}: higher rates give noisy vectors"
            )


@dataclass(frozen=True, kw_only=True)
class KMeansConfig:
    """Spherical k-means."""

    clusters: int = 8
    iterations: int = 8

    def __post_init__(self) -> None:
        require_at_least(1, clusters=self.clusters, iterations=self.iterations)


@dataclass(frozen=True, kw_only=True)
class ContextConfig:
    """How the words around an occurrence make its context."""

    radius: int
    """Words on each side."""
    skipped: int
    """This many of the most frequent words are dropped from the text first."""
    weighted: bool
    """Whether words count by their nearness and their relevance to the occurrence."""

    def __post_init__(self) -> None:
        require_at_least(1, radius=self.radius)


@dataclass(frozen=True, kw_only=True)
class SensesConfig:
    """How words are split into senses. A setting left at None follows the recipe."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' is Liu and Jiang's: plain means, a fixed number of senses, training from scratch."""
    senses: int | None = None
    """Give this many senses to every word that can be split. Default: chosen by word; paper: 2."""
    max_senses: int = 5
    """The most senses that are chosen for a word."""
    window: int | None = None
    """Context words on each side. Default: 20, not counting the commonest words; paper: 5."""
    min_occurrences: int = 50
    """Rarer words keep one sense."""
    dim: int | None = None
    """The length of a vector. Default: the model's, which cannot change; paper: 50."""
    epochs: int | None = None
    """Passes over the relabelled text. Default: 1; paper: as many as made the model."""
    repeats: int = 1
    """How often to cluster and retrain."""
    examples: int = 3
    """Passages of the text that the model keeps, to show each sense."""
    random_split: bool = False
    """A control: shuffle each word's sense labels before retraining."""
    replicas: int | None = None
    """Threads that train side by side. By default, as many as the cores and the corpus can use."""

    def __post_init__(self) -> None:
        require_one_of(("default", "paper"), recipe=self.recipe)
        require_at_least(0, examples=self.examples)
        for name, value in vars(self).items():
            if name not in ("recipe", "examples", "random_split") and value is not None:
                require_at_least(1, **{name: value})
        if max(self.senses or 0, self.max_senses) > MAX_SENSES:
            raise JaxembError(f"senses and max_senses must be at most {MAX_SENSES}")

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"

    @property
    def fixed_senses(self) -> int | None:
        return self.senses or (2 if self.is_paper else None)

    @property
    def kmeans(self) -> KMeansConfig:
        """More clusters than senses, so that a rare sense gets one; they are merged afterwards."""
        return KMeansConfig(clusters=self.fixed_senses or max(8, self.max_senses + 3))
