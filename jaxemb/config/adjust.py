"""The settings of compression and fine-tuning."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from jaxemb.checks import ADVANCED, Range, Settings
from jaxemb.errors import JaxembError

_Depth = Annotated[int | None, Range(1, 16)]
_Steps = Annotated[int | None, Range(1, 1_000_000)]
_Rate = Annotated[float | None, Range(0, 1, above=True), ADVANCED]
_Weight = Annotated[float, Range(0, 10_000)]


@dataclass(frozen=True, kw_only=True)
class ShrinkConfig(Settings):
    """How a model is made small for queries."""

    int8: bool = True
    """Store each number of the tables in one byte."""
    ngram_mb: Annotated[float | None, Range(0, math.inf)] = None
    """Prune the n-grams to this many megabytes; inf keeps all. Default: 120 bytes for each word."""


_AUTOENCODER_RECIPES: dict[str, dict[str, Any]] = {
    "default": dict(
        steps=500, shares=(0.75,), rate=3e-4, prepared=True, count_power=0.5, shrink=True
    ),
    "paper": dict(
        steps=4000, shares=(0.75, 0.5), rate=2e-3, prepared=False, count_power=0, shrink=False
    ),
}


@dataclass(frozen=True, kw_only=True)
class AutoencoderConfig(ShrinkConfig):
    """Stacked autoencoders. A setting left at None follows the recipe."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' is Gao and Ichise's: raw inputs and random weights. Its model is not shrunk."""
    widths: tuple[Annotated[int, Range(1, 4096)], ...] | None = None
    """Each layer's width, from 1 to 4096. Default: 3/4 of the model's; paper: 3/4, then 1/2."""
    layer: _Depth = None
    """The layer whose output is the model, counted from 1. By default, the last."""
    steps: _Steps = None
    """Steps of Adam for each layer. Default: 500; paper: 4,000."""
    shares: Annotated[tuple[Annotated[float, Range(0, 4, above=True)], ...] | None, ADVANCED] = None
    """The widths as shares of the model's, where `widths` gives none."""
    rate: _Rate = None
    """The first learning rate. A start from the principal axes needs only a low one."""
    prepared: Annotated[bool | None, ADVANCED] = None
    """Put vectors at unit length, and start from their principal axes: cosines are what counts."""
    count_power: Annotated[float | None, Range(0, 1), ADVANCED] = None
    """Words are drawn by their count to this power. Most words are rare, and so noisy."""
    shrink: Annotated[bool | None, ADVANCED] = None
    """Prune and round the result. Otherwise it keeps its inputs, for the paper's fine-tuning."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(0 < len(each) <= 16 for each in (self.widths, self.shares) if each is not None):
            raise JaxembError("widths must be those of 1 to 16 layers")
        shrinks = (
            _AUTOENCODER_RECIPES[self.recipe]["shrink"] if self.shrink is None else self.shrink
        )
        if self.ngram_mb is not None and not shrinks:
            raise JaxembError("ngram_mb is not for the recipe 'paper', which keeps every n-gram")

    def resolved(self, dim: int) -> Any:
        """With the recipe's values filled in, and the widths that are trained for this `dim`."""
        config = self.filled(_AUTOENCODER_RECIPES[self.recipe])
        widths = self.widths or [max(1, int(share * dim)) for share in config.shares]
        if config.prepared and [dim, *widths] != sorted([dim, *widths], reverse=True):
            raise JaxembError(
                f"widths must not grow from the model's {dim}, unless the recipe is 'paper'"
            )
        return replace(config, widths=widths[: require_layer(self.layer, len(widths))])


def require_layer(layer: int | None, depth: int) -> int:
    """How many layers lead to the output that was asked for."""
    if layer is not None and layer > depth:
        raise JaxembError(f"there is no layer {layer}: the encoder has {depth}")
    return layer or depth


@dataclass(frozen=True, kw_only=True)
class SynonymLossConfig(Settings):
    """The terms of the fine-tuning loss. The defaults are the paper's."""

    sharpness: Annotated[float, Range(0, 100, above=True)] = 1.0
    """What cosines are multiplied by. When it is high, only the nearest negatives push."""
    negatives: Annotated[float, Range(1, 10_000)] = 5.0
    """How many words the negatives together count as."""
    tie: _Weight = 0.0
    """The weight of each word's squared distance from its start, which keeps other relations."""
    antonym_weight: _Weight = 0.0
    """The weight of pushing antonyms apart. Text puts them side by side."""
    antonym_cosine: Annotated[float, Range(-1, 1)] = 0.3
    """Antonyms are pushed to below about this. They still share a topic, so it is above 0."""


_FINETUNE_RECIPES: dict[str, dict[str, Any]] = {
    "default": dict(
        network="residual",
        network_loss=SynonymLossConfig(sharpness=14, negatives=300, tie=2, antonym_weight=0.2),
        network_rate=5e-3,
        offset_loss=SynonymLossConfig(sharpness=7, negatives=30, tie=0.45, antonym_weight=0.15),
        offset_steps=160,
        related_weight=0.4,
        carry=1.25,
    ),
    "paper": dict(
        network="encoder",
        network_loss=SynonymLossConfig(),
        network_rate=3e-3,
        offset_loss=SynonymLossConfig(),
        offset_steps=0,
        related_weight=0,
        carry=0,
    ),
}


@dataclass(frozen=True, kw_only=True)
class FinetuneConfig(Settings):
    """Fine-tuning on a lexicon. A setting left at None follows the recipe."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' is Gao and Ichise's loss, on the encoder. It harms the vectors."""
    strength: Annotated[float, Range(0.01, 100)] = 1.0
    """How far words may move. More brings synonyms closer, and loosens other relations."""
    weigh_pairs: bool = True
    """Count each pair only as far as the vectors already support it. Not in the paper's recipe."""
    thesaurus: bool = True
    """Learn the sure pairs of the model's own thesaurus too, if it has one."""
    hold_out: Annotated[float, Range(0, 1, below=True)] = 0.0
    """Leave this share of the words out of the lexicon, for `eval.synonyms` to test on."""
    layer: _Depth = None
    """For the paper's recipe: the layer whose output is the model. By default, the last."""
    steps: _Steps = None
    """Steps of Adam for the network. By default, they follow the size of the lexicon."""
    network: Annotated[Literal["residual", "encoder"] | None, ADVANCED] = None
    """What moves other words: a new layer that starts as no change, or the autoencoders' own."""
    network_loss: Annotated[SynonymLossConfig | None, ADVANCED] = None
    network_rate: _Rate = None
    """The network's first learning rate."""
    offset_loss: Annotated[SynonymLossConfig | None, ADVANCED] = None
    """For the offset by which each of the lexicon's words moves on its own."""
    offset_steps: Annotated[int | None, Range(0, 100_000), ADVANCED] = None
    """Adam rewrites every offset in each step, so the steps are few and large."""
    related_weight: Annotated[float | None, Range(0, 1), ADVANCED] = None
    """How often words of linked synsets are drawn, against synonyms. People call them similar."""
    carry: Annotated[float | None, Range(0, 5), ADVANCED] = None
    """Other words move by this times their neighbours' mean offset, which averaging shrinks."""

    def __post_init__(self) -> None:
        super().__post_init__()
        is_encoder = (self.network or _FINETUNE_RECIPES[self.recipe]["network"]) == "encoder"
        if self.layer is not None and not is_encoder:
            raise JaxembError("layer is a setting of the recipe 'paper'")
        if is_encoder and self.strength != 1:
            raise JaxembError("strength is not a setting of the recipe 'paper'")

    def resolved(self) -> Any:
        """With the recipe's values filled in."""
        return self.filled(_FINETUNE_RECIPES[self.recipe])
