"""Cut a stream of tokens into tiles, so that word pairs become small matrix products.

A tile is a run of centre words and its targets: the same run with a window's width more on each
side, followed by negatives that all its centres share.

In CBOW the means of a run's windows predict its centres. A step's means are then regrouped, one
from each run, so that each one's word is a negative for the others and no more rows are read.
"""

import math
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jaxemb.algorithms.skipgram.objective import CENTERS, Tiles, regroup
from jaxemb.algorithms.skipgram.subwords import take
from jaxemb.config.skipgram import SkipgramConfig

# Tiles in a step on a CPU. Each lane reads its own stretch of the batch, to mix topics.
LANES = 16
SIMD_WIDTH = 16


class Batch(NamedTuple):
    """Subsampled text, padded to fixed shapes, with the working set of words that it holds."""

    words: jax.Array
    """[n] Vocabulary ids. Padding may repeat any id: no token refers to it."""
    noise_weights: jax.Array
    """[n] A word's probability as a negative, over its probability as a token."""
    tokens: jax.Array
    """[capacity] Indices into `words`."""
    lines: jax.Array
    """[capacity] Equal for the tokens of one line."""
    size: jax.Array
    """How many tokens are not padding."""
    rate: jax.Array
    """The learning rate."""
    decay: jax.Array | None = None
    """See `objective.penalty`."""


class Shape(NamedTuple):
    """The settings that fix a tile's shape and weights."""

    by_distance: tuple[float, ...]
    """The relative weight of a context at each distance, from 1 to the window."""
    negatives: int
    shift: float
    is_cbow: bool
    lanes: int

    @classmethod
    def of(cls, config: SkipgramConfig) -> "Shape":
        shift = config.values.shift * math.log(config.negatives)
        is_cbow = config.architecture == "cbow"
        return cls(config.by_distance, config.negatives, shift, is_cbow, config.lanes or LANES)

    @property
    def window(self) -> int:
        return len(self.by_distance)

    @property
    def contexts(self) -> int:
        return CENTERS + 2 * self.window

    @property
    def shared_negatives(self) -> int:
        """At least half as many as fastText draws for a centre; fewer make rare words noisy."""
        wanted = self.negatives * (self.window + 1) // 2
        return 0 if self.is_cbow else wanted + -(self.contexts + wanted) % SIMD_WIDTH

    @property
    def signs(self) -> np.ndarray:
        """[targets] +1 for a context and -1 for a negative."""
        return np.repeat(np.array([1, -1], np.float32), [self.contexts, self.shared_negatives])

    @property
    def nearness(self) -> np.ndarray:
        """[centers, targets] A context's weight. Each side's add up to fastText's mean radius."""
        offsets = np.arange(len(self.signs)) - (self.window + np.arange(CENTERS)[:, None])
        weights = np.array(self.by_distance) * ((self.window + 1) / 2 / sum(self.by_distance))
        return np.pad(weights, 1).take(np.abs(offsets), mode="clip").astype(np.float32)


class Schedule(NamedTuple):
    """One replica's steps. Those past `steps` are padding, and hold no pairs."""

    steps: jax.Array
    starts: jax.Array
    """[max steps, lanes] Where each tile's centres begin."""
    draws: jax.Array
    """[max steps, lanes + shared negatives] The random numbers that place the negatives."""


def schedule(
    key: jax.Array, batch: Batch, shape: Shape, replica: jax.Array | int = 0, replicas: int = 1
) -> Schedule:
    """Between them, the replicas make each token a centre exactly once."""
    tokens_per_step = replicas * shape.lanes * CENTERS
    steps = -(-batch.size // tokens_per_step)
    index = jnp.arange(-(-len(batch.tokens) // tokens_per_step))[:, None]
    starts = ((replica * shape.lanes + jnp.arange(shape.lanes)) * steps + index) * CENTERS
    draws_shape = len(index), shape.lanes + shape.shared_negatives
    draws = jax.random.uniform(jax.random.fold_in(key, replica), draws_shape, jnp.float32)
    return Schedule(steps, jnp.where(index < steps, starts, batch.size), draws)


def tokens_at(batch: Batch, fractions: jax.Array) -> jax.Array:
    """The tokens that lie these fractions of the way through the batch, wrapping round at 1."""
    places = ((fractions - jnp.floor(fractions)) * batch.size).astype(jnp.int32)
    return take(batch.tokens, places)


def cut(batch: Batch, starts: jax.Array, draws: jax.Array, shape: Shape) -> Tiles:
    """The tiles of one step of a schedule, with places in `batch.words` for ids."""
    inner = slice(shape.window, shape.window + CENTERS)
    positions = starts[:, None] + jnp.arange(shape.contexts) - shape.window
    in_text = (positions >= 0) & (positions < batch.size)
    positions = jnp.where(in_text, positions, 0)
    contexts = take(batch.tokens, positions)
    lines = jnp.where(in_text, take(batch.lines, positions), -1)
    lines = jnp.pad(lines, [(0, 0), (0, shape.shared_negatives)], constant_values=-1)

    same_line = (lines[:, inner, None] == lines[:, None, :]) & in_text[:, inner, None]
    positive = same_line * shape.nearness
    pairs = positive.sum(axis=2, keepdims=True)
    if shape.is_cbow:
        return _cbow_tiles(batch, contexts, positive, shape)

    # Negatives are tokens of the batch, reweighted to stand for the noise distribution.
    # Placing each at the sum of two draws takes a tenth of the random numbers.
    negatives = tokens_at(batch, draws[: shape.lanes, None] + draws[shape.lanes :])
    targets = jnp.concatenate([contexts, negatives], axis=1)
    shares = take(batch.noise_weights, targets) * (shape.negatives / shape.shared_negatives)
    weights = jnp.where(shape.signs > 0, positive, pairs * shares[:, None, :])
    signs = jnp.asarray(shape.signs)
    return Tiles(contexts[:, inner], targets, weights, signs, pairs.sum(), shape.shift, batch.decay)


def _cbow_tiles(batch: Batch, contexts: jax.Array, pooling: jax.Array, shape: Shape) -> Tiles:
    targets = regroup(contexts[:, shape.window : shape.window + CENTERS])
    has_context = regroup(pooling.sum(axis=2) > 0).astype(np.float32)
    others = jnp.maximum(has_context.sum(axis=1, keepdims=True) - 1, 1)
    shares = take(batch.noise_weights, targets) * has_context * (shape.negatives / others)
    is_own = np.eye(CENTERS, dtype=np.float32)
    weights = has_context[:, :, None] * (is_own + (1 - is_own) * shares[:, None, :])
    signs = jnp.asarray(2 * is_own - 1)
    pairs = has_context.sum()
    return Tiles(contexts, targets, weights, signs, pairs, shape.shift, batch.decay, pooling)


@partial(jax.jit, static_argnames="config")
def make_tiles(key: jax.Array, batch: Batch, config: SkipgramConfig) -> Tiles:
    """The input of `loss`: all the pairs that `step` trains on with this key."""
    shape = Shape.of(config)
    _, starts, draws = schedule(key, batch, shape)
    steps = jax.vmap(lambda starts, draws: cut(batch, starts, draws, shape))(starts, draws)
    return Tiles(
        centers=lax.collapse(batch.words[steps.centers], 0, 2),
        targets=lax.collapse(batch.words[steps.targets], 0, 2),
        weights=lax.collapse(steps.weights, 0, 2),
        signs=steps.signs[0],
        pairs=steps.pairs.sum(),
        shift=shape.shift,
        decay=batch.decay,
        pooling=None if steps.pooling is None else lax.collapse(steps.pooling, 0, 2),
    )
