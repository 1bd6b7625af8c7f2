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
        _require_positive_or_none(replicas=self.replicas)
        if not 0 < self.learning_rate <= MAX_LEARNING_RATE:
            raise JaxembError(
                f"learning_rate must be above 0 and at most {MAX_LEARNING_RATE}, not "
                f"{self.learning_rate}: higher rates give noisy vectors"
            )

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"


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
    max_words: int | None = None
    """Use an even sample of this many words of the text. Default: 60M; paper: all."""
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
        others = "recipe", "examples", "random_split"
        _require_positive_or_none(**{n: v for n, v in vars(self).items() if n not in others})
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


@dataclass(frozen=True, kw_only=True)
class ShrinkConfig:
    """How a model is made small for queries."""

    int8: bool = True
    """Store each number of the tables in one byte."""
    ngram_mb: float | None = None
    """Prune the n-grams to this many megabytes; inf keeps all. Default: 120 bytes for each word."""

    def __post_init__(self) -> None:
        if self.ngram_mb is not None:
            require_at_least(0, ngram_mb=self.ngram_mb)


@dataclass(frozen=True, kw_only=True)
class AutoencoderConfig(ShrinkConfig):
    """Stacked autoencoders. A setting left at None follows the recipe."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' is Gao and Ichise's: raw inputs and random weights. Its model is not shrunk."""
    widths: tuple[int, ...] | None = None
    """Each layer's width. Default: 3/4 of the model's; paper: 3/4, then 1/2."""
    layer: int | None = None
    """The layer whose output is the model, counted from 1. By default, the last."""
    steps: int | None = None
    """Steps of Adam for each layer. Default: 500; paper: 4,000."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_of(("default", "paper"), recipe=self.recipe)
        _require_positive_or_none(layer=self.layer, steps=self.steps)
        if self.widths is not None:
            require_at_least(1, layers=len(self.widths), width=min(self.widths, default=1))

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"


@dataclass(frozen=True, kw_only=True)
class SynonymLossConfig:
    """The terms of the fine-tuning loss. The defaults are the paper's."""

    sharpness: float = 1.0
    """What cosines are multiplied by: one over the temperature."""
    negatives: float = 5.0
    """How many words the negatives together count as."""
    tie: float = 0.0
    """The weight of each word's squared distance from its start, against one pair's loss."""
    antonym_weight: float = 0.0
    antonym_cosine: float = 0.3
    """Antonyms are pushed to below about this."""


@dataclass(frozen=True, kw_only=True)
class FinetuneConfig:
    """Fine-tuning on a lexicon. A setting left at None follows the recipe."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' is Gao and Ichise's loss, on the encoder. It harms the vectors."""
    strength: float = 1.0
    """How far words may move. More brings synonyms closer, and loosens other relations."""
    weigh_pairs: bool = True
    """Count each pair only as far as the vectors already support it. Not in the paper's recipe."""
    hold_out: float = 0.0
    """Leave this share of the words out of the lexicon, for `eval.synonyms` to test on."""
    layer: int | None = None
    """For the paper's recipe: the layer whose output is the model. By default, the last."""
    steps: int | None = None
    """Steps of Adam for the network. By default, they follow the size of the lexicon."""

    def __post_init__(self) -> None:
        require_one_of(("default", "paper"), recipe=self.recipe)
        _require_positive_or_none(layer=self.layer, steps=self.steps)
        if not 0 < self.strength < float("inf"):
            raise JaxembError(f"strength must be a number above 0, not {self.strength}")
        if not 0 <= self.hold_out < 1:
            raise JaxembError(f"hold_out must be at least 0 and below 1, not {self.hold_out}")
        if self.layer is not None and not self.is_paper:
            raise JaxembError("layer is a setting of the recipe 'paper'")

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"


@dataclass(frozen=True, kw_only=True)
class MiningConfig:
    """Which pairs of words are offered as synonyms."""

    top: int = 20_000
    """Only this many of the most frequent words are paired."""
    per_word: int = 3
    """Each of the two must be among this many nearest words of the other."""
    min_cosine: float = 0.7
    """The lowest cosine of a pair."""

    def __post_init__(self) -> None:
        require_at_least(1, top=self.top, per_word=self.per_word)
        require_at_least(-1, min_cosine=self.min_cosine)


def _require_positive_or_none(**settings: int | None) -> None:
    require_at_least(1, **{name: value for name, value in settings.items() if value is not None})
