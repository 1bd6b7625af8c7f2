"""Cut a stream of tokens into tiles, so that word pairs become small matrix products.

A tile is a run of centre words and its targets: the same run with a window's width more on each
side, followed by negatives that all its centres share.

In CBOW the means of a run's windows predict its centres. A step's means are then regrouped, one
from each run, so that each one's word is a negative for the others and no more rows are read.
"""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms.skipgram.indexing import take
from jaxemb.config.skipgram import SkipgramConfig

CENTERS = 16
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


class Shape(NamedTuple):
    """The settings that fix a tile's shape."""

    window: int
    negatives: int
    is_cbow: bool = False
    lanes: int = LANES
    is_paper: bool = False

    @classmethod
    def of(cls, config: SkipgramConfig) -> "Shape":
        is_cbow = config.architecture == "cbow"
        return cls(config.window, config.negatives, is_cbow, config.lanes or LANES, config.is_paper)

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
    def shift(self) -> float:
        """The log odds against a pair being real, which the vectors' common mean must else hold."""
        return 0.0 if self.is_paper else math.log(self.negatives)

    @property
    def nearness(self) -> np.ndarray:
        """[centers, targets] A context's weight. Each side's add up to fastText's mean radius."""
        offsets = np.arange(len(self.signs)) - (self.window + np.arange(CENTERS)[:, None])
        distances = np.arange(1, self.window + 1)
        # The paper's is how often a window of random radius holds that distance.
        weights = distances[::-1] if self.is_paper else 1 / distances
        weights = weights * (distances.mean() / weights.sum())
        return np.pad(weights, 1).take(np.abs(offsets), mode="clip").astype(np.float32)


class Tiles(NamedTuple):
    """Weighted word pairs."""

    centers: jax.Array
    """[tiles, centers]"""
    targets: jax.Array
    """[tiles, targets]"""
    weights: jax.Array
    """[tiles, centers, targets] How many times each pair counts."""
    signs: jax.Array
    """[targets] +1 for a context and -1 for a negative. In CBOW, [means, targets]."""
    pairs: jax.Array
    """The total weight of the positive pairs."""
    shift: jax.Array | float
    """What is taken off every product of two vectors, to give its score."""
    pooling: jax.Array | None = None
    """CBOW only. [tiles, means, centers] The words' weights in the means that `weights` is for."""

    def pool(self, vectors: jax.Array) -> jax.Array:
        """What predicts the targets, given the vectors [tiles, centers, dim] of `centers`."""
        if self.pooling is None:
            return vectors
        totals = self.pooling.sum(axis=2, keepdims=True)
        return _regroup((self.pooling / jnp.where(totals > 0, totals, 1)) @ vectors)

    def margins(self, centers: jax.Array, targets: jax.Array) -> jax.Array:
        """[tiles, centers, targets] The scores of pooled and target vectors, times their signs."""
        return self.signs * (jnp.einsum("bcd,btd->bct", centers, targets) - self.shift)

    def unpool(self, changes: jax.Array) -> jax.Array:
        """Give each word the changes [tiles, means, ...] of its means, undivided as in word2vec."""
        if self.pooling is None:
            return changes
        return jnp.einsum("bcm,bm...->bc...", transposed(self.pooling), _regroup(changes))


def transposed(matrices: jax.Array) -> jax.Array:
    """Left to itself, XLA folds a transpose into the next product and picks a slower kernel."""
    return jax.lax.optimization_barrier(matrices.swapaxes(1, 2))


def _regroup(values: jax.Array) -> jax.Array:
    """Swap each 16 lanes with the 16 places in a tile. Twice gives the values back."""
    by_step = values.reshape(-1, CENTERS, CENTERS, *values.shape[2:])
    return by_step.swapaxes(1, 2).reshape(values.shape)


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
    """The tiles of one step of a schedule, in indices into `batch.words`."""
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

    # Negatives are tokens of the batch, reweighted to stand for fastText's noise distribution.
    # Placing each at the sum of two draws takes a tenth of the random numbers.
    negatives = tokens_at(batch, draws[: shape.lanes, None] + draws[shape.lanes :])
    targets = jnp.concatenate([contexts, negatives], axis=1)
    shares = take(batch.noise_weights, targets) * (shape.negatives / shape.shared_negatives)
    weights = jnp.where(shape.signs > 0, positive, pairs * shares[:, None, :])
    signs = jnp.asarray(shape.signs)
    return Tiles(contexts[:, inner], targets, weights, signs, pairs.sum(), shape.shift)


def _cbow_tiles(batch: Batch, contexts: jax.Array, pooling: jax.Array, shape: Shape) -> Tiles:
    targets = _regroup(contexts[:, shape.window : shape.window + CENTERS])
    has_context = _regroup(pooling.sum(axis=2) > 0).astype(np.float32)
    others = jnp.maximum(has_context.sum(axis=1, keepdims=True) - 1, 1)
    shares = take(batch.noise_weights, targets) * has_context * (shape.negatives / others)
    is_own = np.eye(CENTERS, dtype=np.float32)
    weights = has_context[:, :, None] * (is_own + (1 - is_own) * shares[:, None, :])
    signs = jnp.asarray(2 * is_own - 1)
    return Tiles(contexts, targets, weights, signs, has_context.sum(), shape.shift, pooling)
