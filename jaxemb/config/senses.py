"""The settings of the senses stage."""

from dataclasses import dataclass
from typing import Annotated, Literal

from jaxemb.checks import Range, Settings
from jaxemb.errors import JaxembError, require_at_least, require_one_of, require_positive_or_none

MAX_SENSES = 32


@dataclass(frozen=True, kw_only=True)
class KMeansConfig(Settings):
    """Spherical k-means."""

    clusters: Annotated[int, Range(1, 1024)] = 8
    iterations: Annotated[int, Range(1, 1000)] = 8


@dataclass(frozen=True, kw_only=True)
class ContextConfig(Settings):
    """How the words around an occurrence make its context. A model stores this.

    The defaults are the values of the models that store no others, so they must not change.
    """

    radius: Annotated[int, Range(1, 200)]
    """Words on each side."""
    skipped: Annotated[int, Range(0, 2**31 - 1)]
    """This many of the most frequent words are dropped from the text first."""
    weighted: bool
    """Whether words count by their nearness and their relevance to the occurrence."""
    relevance_offset: float = 0.3
    distance_scale: float = 1.5
    distance_power: float = 0.7
    target_removed: float = 0.3
    concentration: float = 15.0
    """How sharply a cosine to a centroid decides, against the logarithm of the cluster's size."""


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
    examples: int = 0
    """Passages of the text that the model keeps, to show each sense."""
    random_split: bool = False
    """A control: shuffle each word's sense labels before retraining."""
    replicas: int | None = None
    """Threads that train side by side. By default, as many as the cores and the corpus can use."""

    def __post_init__(self) -> None:
        require_one_of(("default", "paper"), recipe=self.recipe)
        require_at_least(0, examples=self.examples)
        others = "recipe", "examples", "random_split"
        require_positive_or_none(**{n: v for n, v in vars(self).items() if n not in others})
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
