"""The settings of compression and fine-tuning."""

from dataclasses import dataclass
from typing import Literal

from jaxemb.errors import JaxembError, require_at_least, require_one_of, require_positive_or_none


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
        require_positive_or_none(layer=self.layer, steps=self.steps)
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
        require_positive_or_none(layer=self.layer, steps=self.steps)
        if not 0 < self.strength < float("inf"):
            raise JaxembError(f"strength must be a number above 0, not {self.strength}")
        if not 0 <= self.hold_out < 1:
            raise JaxembError(f"hold_out must be at least 0 and below 1, not {self.hold_out}")
        if self.layer is not None and not self.is_paper:
            raise JaxembError("layer is a setting of the recipe 'paper'")

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"
