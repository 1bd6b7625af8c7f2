"""The settings of pretraining."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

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


_RECIPES = {
    "default": RecipeValues(noise_exponent=0.5, context_weights="harmonic", shift=1, start_scale=5),
    "paper": RecipeValues(noise_exponent=0.5, context_weights="linear", shift=0, start_scale=1),
}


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
    learning_rate: Annotated[float, Range(0, 0.5, above=True)] = 0.05
    """The first rate. It falls to zero in a straight line. Higher ones give noisy vectors."""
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
        """The recipe's values, but for those that are set here."""
        filled = self.resolved()
        return RecipeValues(*(getattr(filled, name) for name in RecipeValues._fields))

    def resolved(self, earlier: "SkipgramConfig | None" = None) -> "SkipgramConfig":
        """With nothing left to the recipe. What is not set comes from `earlier`, if given."""
        return self.filled((earlier.values if earlier else _RECIPES[self.recipe])._asdict())

    def with_recipe(self, recipe: Recipe) -> "SkipgramConfig":
        """With all of a recipe's values in place of these."""
        return replace(self, recipe=recipe, **_RECIPES[recipe]._asdict())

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
