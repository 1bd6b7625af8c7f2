"""The settings of pretraining."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple

from jaxemb.checks import ADVANCED, Range, Settings
from jaxemb.errors import JaxembError

Epochs = Annotated[int, Range(1, 10_000)]
Replicas = Annotated[int | None, Range(1, 256)]
Recipe = Literal["default", "paper"]
ContextWeights = (
    Literal["harmonic", "linear", "equal"] | tuple[Annotated[float, Range(0, 1e6)], ...]
)


class RecipeValues(NamedTuple):
    """What a recipe decides. Each is a field of `SkipgramConfig`, which describes it."""

    noise_exponent: float
    context_weights: ContextWeights
    shift: float
    start_scale: float
    learning_rate: float
    decay: float


_FASTTEXT = RecipeValues(
    noise_exponent=0.5,
    context_weights="linear",
    shift=0,
    start_scale=1,
    learning_rate=0.05,
    decay=0,
)


def _values_of(recipe: Recipe, dim: int, words: float) -> RecipeValues:
    """A recipe's values, for vectors of a length and text of a size.

    Vectors that are too long for their text spend the spare dimensions on its accidents, which
    n-grams then copy to words that look alike. Decay removes directions that are weaker than that
    noise, which falls with the root of the text's size. A larger start and rate let the real ones
    grow against it.
    """
    if recipe == "paper":
        return _FASTTEXT
    wide = min(max(dim - 100, 0) / 200, 1)
    spare = wide * min(math.sqrt(5_000_000 / words), 1)
    return _FASTTEXT._replace(
        context_weights="harmonic",
        shift=1,
        start_scale=5 + 10 * wide,
        learning_rate=round(0.05 + 0.1 * spare, 4),
        decay=round(0.02 * spare, 4),
    )


@dataclass(frozen=True, kw_only=True)
class NgramConfig(Settings):
    """Which character n-grams a word has."""

    min_ngram: Annotated[int, Range(1, 100)] = 3
    """The shortest n-gram, counting the < and > around a word."""
    max_ngram: Annotated[int, Range(0, 100)] = 6
    """The longest n-gram. 0 switches n-grams off."""
    buckets: Annotated[int, Range(1, 2**31 - 1)] = 2_000_000
    """N-grams whose hashes are equal modulo this share a row. Empty buckets take no space."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.max_ngram < self.min_ngram:
            raise JaxembError(
                f"max_ngram must be 0 or at least min_ngram, {self.min_ngram}, not {self.max_ngram}"
            )


@dataclass(frozen=True, kw_only=True)
class SkipgramConfig(NgramConfig):
    """Skip-gram or CBOW, with negative sampling. The numbers' defaults are fastText's."""

    recipe: Recipe = "default"
    """'paper' has fastText's scores, window weights and starting values. Its vectors are worse."""
    architecture: Literal["skipgram", "cbow"] = "skipgram"
    """'cbow' predicts a word from the mean of its context."""
    dim: Annotated[int, Range(1, 4096)] = 100
    """The length of a vector."""
    window: Annotated[int, Range(1, 1000)] = 5
    """How many words on each side are a word's context."""
    negatives: Annotated[int, Range(1, 100)] = 5
    """The weight of negative samples for each word pair."""
    epochs: Epochs = 5
    """Passes over the text."""
    learning_rate: Annotated[float | None, Range(0, 0.5, above=True)] = None
    """The first rate, which falls to zero in a straight line. By default 0.05; over 100 dimensions,
    up to 0.15 on small text."""
    subsample: Annotated[float, Range(0, 1)] = 1e-4
    """Words that make up more than about this share of the text are thinned out. 0 keeps all."""
    replicas: Replicas = None
    """Threads or devices that train side by side. By default, as many as the corpus can use."""
    lanes: Annotated[int | None, Range(16, 4096)] = None
    """Tiles in a step, a multiple of 16. By default 16 on a CPU, and up to 512 on a GPU."""

    # None leaves each of these to the recipe.
    noise_exponent: Annotated[float | None, Range(-1, 1), ADVANCED] = None
    """Negatives are drawn by count to this power. word2vec's 0.75 scores as fastText's 0.5 does."""
    context_weights: Annotated[ContextWeights | None, ADVANCED] = None
    """A context's weight at distance d: 1 / d, window + 1 - d as in fastText, 1, or a number for
    each distance. 'harmonic' is the default because near words say more about a word's form."""
    shift: Annotated[float | None, Range(0, 2), ADVANCED] = None
    """Scores are lowered by this times log(negatives), the log odds against any pair being real.
    At fastText's 0, all vectors must share a large mean to say so."""
    start_scale: Annotated[float | None, Range(0, 100, above=True), ADVANCED] = None
    """Starting values, in multiples of fastText's ±1 / dim. Zero is a saddle point, which a short
    run is slow to leave."""
    decay: Annotated[float | None, Range(0, 0.1), ADVANCED] = None
    """Each pair adds this times (|u|² + |v|²) / 2 to the loss, which keeps long vectors from
    memorising small text."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lanes and self.lanes % 16:
            raise JaxembError(f"lanes must be a multiple of 16, not {self.lanes}")
        weights = self.context_weights
        if isinstance(weights, tuple) and (len(weights) != self.window or not any(weights)):
            raise JaxembError(
                f"context_weights must be {self.window} numbers, one for each distance in the "
                f"window, and not all 0; not {weights!r:.60}"
            )

    @property
    def values(self) -> RecipeValues:
        """The recipe's values for unlimited text, but for those that are set here."""
        filled = self.resolved()
        return RecipeValues(*(getattr(filled, name) for name in RecipeValues._fields))

    def resolved(self, words: float = math.inf) -> "SkipgramConfig":
        """With nothing left to the recipe, for a text of this many words."""
        return self.filled(_values_of(self.recipe, self.dim, words)._asdict())

    def following(self, earlier: "SkipgramConfig") -> "SkipgramConfig":
        """With an earlier run's values for those that are not set, but for its learning rate."""
        return self.filled(earlier.values._replace(learning_rate=_FASTTEXT.learning_rate)._asdict())

    def with_recipe(self, recipe: Recipe) -> "SkipgramConfig":
        """With all the values left to a recipe."""
        unset: dict[str, Any] = dict.fromkeys(RecipeValues._fields)
        return replace(self, recipe=recipe, **unset)

    @property
    def by_distance(self) -> tuple[float, ...]:
        """`context_weights` as a number for each distance."""
        weights, distances = self.values.context_weights, range(1, self.window + 1)
        if isinstance(weights, tuple):
            return weights
        named: dict[str, list[float]] = {
            "harmonic": [1 / distance for distance in distances],
            "linear": list(reversed(distances)),
            "equal": [1] * self.window,
        }
        return tuple(named[weights])


def epochs_for(words: int) -> int:
    """Epochs that suit a text of this many words. Small text is undertrained by the usual 5."""
    return max(5, min(round(40_000_000 / max(words, 1)), 20))
