"""The settings of pretraining."""

from dataclasses import dataclass
from typing import Literal

from jaxemb.errors import JaxembError, require_at_least, require_one_of, require_positive_or_none

MAX_LEARNING_RATE = 0.5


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
    """Skip-gram or CBOW, with negative sampling. The numbers' defaults are fastText's."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' has fastText's scores, window weights and starting values. Its vectors are worse."""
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
    """Threads or devices that train side by side. By default, as many as the corpus can use."""
    lanes: int | None = None
    """Tiles in a step, a multiple of 16. By default 16 on a CPU, and up to 512 on a GPU."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lanes is not None and (self.lanes < 1 or self.lanes % 16):
            raise JaxembError(f"lanes must be a positive multiple of 16, not {self.lanes}")
        require_one_of(("default", "paper"), recipe=self.recipe)
        require_one_of(("skipgram", "cbow"), architecture=self.architecture)
        require_at_least(
            1, dim=self.dim, window=self.window, negatives=self.negatives, epochs=self.epochs
        )
        require_at_least(0, subsample=self.subsample)
        require_positive_or_none(replicas=self.replicas)
        if not 0 < self.learning_rate <= MAX_LEARNING_RATE:
            raise JaxembError(
                f"learning_rate must be above 0 and at most {MAX_LEARNING_RATE}, not "
                f"{self.learning_rate}: higher rates give noisy vectors"
            )

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"
