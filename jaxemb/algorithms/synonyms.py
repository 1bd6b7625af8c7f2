"""Pull synonyms together with a cosine softmax (Gao and Ichise, 2017, section 3.2)."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from jaxemb.algorithms import adam
from jaxemb.algorithms.adam import Info, Params, State
from jaxemb.algorithms.arrays import Array, unit
from jaxemb.algorithms.layers import Dense, Residual, encode
from jaxemb.config.adjust import SynonymLossConfig


class Words(NamedTuple):
    vectors: Array
    """[..., dim] As they were before this training."""
    slots: Array
    """[...] Their places among the lexicon's words; -1 for other words."""


class Batch(NamedTuple):
    synonyms: Words
    """[2, pairs] Words, then a synonym of each."""
    weights: Array
    """[pairs]"""
    pool: Words
    """[pool] Random words."""
    negatives: Array | None
    """[pairs, n] Each word's negatives, as places in the pool. `None` stands for all of it."""
    antonyms: Words | None
    """[2, any number]"""
    rate: Array
    """The learning rate."""


class Encoder(nn.Module):
    """The paper's network: the encoders of stacked autoencoders."""

    widths: tuple[int, ...]

    @nn.compact
    def __call__(self, words: Words) -> jax.Array:
        def new(key: jax.Array, dim: int, width: int) -> Dense:
            return Dense(jnp.eye(dim, width), jnp.zeros(width))

        shapes = zip((words.vectors.shape[-1], *self.widths), self.widths, strict=False)
        layers = [self.param(f"layer{index}", new, *shape) for index, shape in enumerate(shapes)]
        return encode(layers, words.vectors)


class Carrier(nn.Module):
    """A change to unit vectors that starts as none, and reaches words outside the lexicon."""

    width: int

    @nn.compact
    def __call__(self, words: Words) -> jax.Array:
        def new(key: jax.Array, dim: int) -> Residual:
            weights = jax.random.normal(key, (dim, self.width))
            return Residual(weights, jnp.zeros(self.width), jnp.zeros((self.width, dim)))

        return self.rescaled(self.param("layer", new, words.vectors.shape[-1]))(words.vectors)

    @staticmethod
    def rescaled(layer: Residual) -> Residual:
        """The layer for some parameters. Adam moves all alike, and the readout needs less."""
        return Residual(layer.weights, layer.bias / 5, layer.readout / 25)


class Offsets(nn.Module):
    """A move of its own for each of the lexicon's words."""

    count: int

    @nn.compact
    def __call__(self, words: Words) -> jax.Array:
        table = self.param("offsets", nn.initializers.zeros, (self.count, words.vectors.shape[-1]))
        moves = table.at[words.slots].get(mode="fill", fill_value=0, wrap_negative_indices=False)
        return words.vectors + moves


@partial(jax.jit, static_argnames=("network", "dim"))
def init(key: jax.Array, network: nn.Module, dim: int) -> State:
    """A network that hardly changes the directions of vectors of this length."""
    return adam.init(network.init(key, Words(jnp.zeros((1, dim)), jnp.zeros(1, int)))["params"])


def cosine_softmax(positives: jax.Array, negatives: jax.Array, weights: jax.Array) -> jax.Array:
    """[pairs] -log P(w⁺ | w), from scores [pairs] and weighted scores [pairs, n]: equation 5."""
    return jnp.log1p(jnp.sum(weights * jnp.exp(negatives - positives[:, None]), axis=1))


@partial(jax.jit, static_argnames=("network", "config"))
def loss(params: Params, batch: Batch, network: nn.Module, config: SynonymLossConfig) -> jax.Array:
    """Equation 4 as a mean over pairs, plus the terms for antonyms and for straying, if any."""
    groups = [group for group in (batch.synonyms, batch.pool, batch.antonyms) if group is not None]
    start = Words(
        jnp.concatenate([jax.lax.collapse(group.vectors, 0, -1) for group in groups]),
        jnp.concatenate([group.slots.ravel() for group in groups]),
    )
    moved = unit(network.apply({"params": params}, start))
    pairs, pool_size = len(batch.weights), len(batch.pool.slots)
    words, synonyms, pool, antonyms = jnp.split(moved, [pairs, 2 * pairs, 2 * pairs + pool_size])

    negatives = words @ pool.T
    if batch.negatives is None:
        counts = (batch.synonyms.slots[:, :, None] != batch.pool.slots).all(axis=0) / pool_size
    else:
        negatives = jnp.take_along_axis(negatives, batch.negatives, axis=1)
        counts = jnp.ones(negatives.shape) / negatives.shape[1]
    positives = config.sharpness * jnp.sum(words * synonyms, axis=1)
    losses = cosine_softmax(positives, config.sharpness * negatives, config.negatives * counts)
    total = jnp.mean(batch.weights * losses)

    if batch.antonyms is not None:
        excess = jnp.sum(jnp.multiply(*jnp.split(antonyms, 2)), axis=1) - config.antonym_cosine
        total += config.antonym_weight * jnp.mean(jax.nn.softplus(config.sharpness * excess))
    if config.tie:
        total += config.tie * jnp.sum((moved - start.vectors) ** 2) / pairs
    return total


@partial(jax.jit, static_argnames=("network", "config"))
def step(
    key: jax.Array, state: State, batch: Batch, network: nn.Module, config: SynonymLossConfig
) -> tuple[State, Info]:
    """One step of Adam. It draws nothing from the key."""
    return adam.update(state, lambda params: loss(params, batch, network, config), batch.rate)
