"""Pull synonyms together with a cosine softmax (Gao and Ichise, 2017, section 3.2)."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from jaxemb.algorithms import descent
from jaxemb.algorithms.arrays import Array, unit
from jaxemb.algorithms.descent import Info, Params, State
from jaxemb.algorithms.layers import Activation, Dense, Residual
from jaxemb.config.adjust import SynonymLossConfig


class Words(NamedTuple):
    vectors: Array
    """[..., dim] As they were before this training."""
    places: Array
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


class Encoder(nn.Module):
    """The paper's network: the encoders of stacked autoencoders."""

    widths: tuple[int, ...]
    activations: tuple[Activation, ...] = ()
    """tanh for each layer, if there are none."""

    @nn.compact
    def __call__(self, words: Words) -> jax.Array:
        def new(key: jax.Array, dim: int, width: int) -> tuple[jax.Array, jax.Array]:
            return jnp.eye(dim, width), jnp.zeros(width)

        vectors = words.vectors
        for index, width in enumerate(self.widths):
            weights, bias = self.param(f"layer{index}", new, vectors.shape[-1], width)
            vectors = Dense(weights, bias, *self.activations[index : index + 1])(vectors)
        return vectors


class Carrier(nn.Module):
    """A change to unit vectors that starts as none, and reaches words outside the lexicon."""

    width: int

    @nn.compact
    def __call__(self, words: Words) -> jax.Array:
        dim = words.vectors.shape[-1]
        params = {
            "weights": self.param("weights", nn.initializers.normal(0.1), (dim, self.width)),
            "bias": self.param("bias", nn.initializers.zeros, (self.width,)),
            "readout": self.param("readout", nn.initializers.zeros, (self.width, dim)),
        }
        return self.layer(params)(words.vectors)

    @staticmethod
    def layer(params: Params) -> Residual:
        """Adam moves all parameters alike, but unit vectors need large weights in and small out."""
        return Residual(10 * params["weights"], params["bias"], params["readout"] / 10, "relu")


class Offsets(nn.Module):
    """A move of its own for each of the lexicon's words."""

    count: int

    @nn.compact
    def __call__(self, words: Words) -> jax.Array:
        table = self.param("offsets", nn.initializers.zeros, (self.count, words.vectors.shape[-1]))
        moves = table.at[words.places].get(mode="fill", fill_value=0, wrap_negative_indices=False)
        return words.vectors + moves


@partial(jax.jit, static_argnames=("network", "dim", "optimizer"))
def init(
    key: jax.Array,
    network: nn.Module,
    dim: int,
    optimizer: optax.GradientTransformation = descent.ADAM,
) -> State:
    """A network that hardly changes the directions of vectors of this length."""
    words = Words(jnp.zeros((1, dim)), jnp.zeros(1, int))
    return descent.init(network.init(key, words)["params"], optimizer)


def cosine_softmax(positives: jax.Array, negatives: jax.Array, weights: jax.Array) -> jax.Array:
    """[pairs] -log P(w⁺ | w), from scores [pairs] and weighted scores [pairs, n]: equation 5."""
    return jax.nn.softplus(jax.nn.logsumexp(negatives, axis=1, b=weights + 1e-20) - positives)


@partial(jax.jit, static_argnames=("network", "config"))
def loss(params: Params, batch: Batch, network: nn.Module, config: SynonymLossConfig) -> jax.Array:
    """Equation 4 as a mean over pairs, plus the terms for antonyms and for straying, if any."""
    groups = [group for group in (batch.synonyms, batch.pool, batch.antonyms) if group is not None]
    start = Words(
        jnp.concatenate([jax.lax.collapse(group.vectors, 0, -1) for group in groups]),
        jnp.concatenate([group.places.ravel() for group in groups]),
    )
    moved = unit(network.apply({"params": params}, start))
    pairs, pool_size = len(batch.weights), len(batch.pool.places)
    words, synonyms, pool, antonyms = jnp.split(moved, [pairs, 2 * pairs, 2 * pairs + pool_size])

    negatives = words @ pool.T
    if batch.negatives is None:
        counts = (batch.synonyms.places[:, :, None] != batch.pool.places).all(axis=0) / pool_size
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
    """One step of the state's optimiser. It draws nothing from the key."""
    return descent.update(state, lambda params: loss(params, batch, network, config))
