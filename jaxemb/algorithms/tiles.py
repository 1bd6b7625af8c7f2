"""Cut a stream of tokens into tiles, so that word pairs become small matrix products.

A tile is a run of centre words and its targets: the same run with a window's width more on each
side, followed by negatives that all its centres share.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms.indexing import take

CENTERS = 16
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

    @property
    def contexts(self) -> int:
        return CENTERS + 2 * self.window

    @property
    def shared_negatives(self) -> int:
        """At least half as many as fastText draws for a centre; fewer make rare words noisy."""
        wanted = self.negatives * (self.window + 1) // 2
        return wanted + -(self.contexts + wanted) % SIMD_WIDTH

    @property
    def signs(self) -> np.ndarray:
        """[targets] +1 for a context and -1 for a negative."""
        return np.repeat(np.array([1, -1], np.float32), [self.contexts, self.shared_negatives])


class Tiles(NamedTuple):
    """Weighted word pairs."""

    centers: jax.Array
    """[tiles, centers]"""
    targets: jax.Array
    """[tiles, targets]"""
    weights: jax.Array
    """[tiles, centers, targets] How often fastText would train on that pair, on average."""
    signs: jax.Array
    """[targets] +1 for a context and -1 for a negative."""
    pairs: jax.Array
    """The total weight of the positive pairs."""


def tokens_at(batch: Batch, fractions: jax.Array) -> jax.Array:
    """The tokens that lie these fractions of the way through the batch, wrapping round at 1."""
    places = ((fractions - jnp.floor(fractions)) * batch.size).astype(jnp.int32)
    return take(batch.tokens, places)


def cut(batch: Batch, starts: jax.Array, negatives: jax.Array, shape: Shape) -> Tiles:
    """The tiles whose centres begin at `starts`, in indices into `batch.words`."""
    inner = slice(shape.window, shape.window + CENTERS)
    positions = starts[:, None] + jnp.arange(shape.contexts) - shape.window
    in_text = (positions >= 0) & (positions < batch.size)
    positions = jnp.where(in_text, positions, 0)
    contexts = take(batch.tokens, positions)
    lines = jnp.where(in_text, take(batch.lines, positions), -1)
    lines = jnp.pad(lines, [(0, 0), (0, shape.shared_negatives)], constant_values=-1)

    # A window of random radius holds a context at distance d this often.
    distances = np.abs(np.arange(len(shape.signs)) - np.arange(shape.contexts)[inner, None])
    nearness = (distances > 0) * np.maximum(0, shape.window + 1 - distances) / shape.window
    same_line = (lines[:, inner, None] == lines[:, None, :]) & in_text[:, inner, None]
    positive = same_line * nearness.astype(np.float32)
    pairs = positive.sum(axis=2, keepdims=True)

    # Negatives are tokens of the batch, reweighted to stand for fastText's noise distribution.
    targets = jnp.concatenate([contexts, negatives], axis=1)
    shares = take(batch.noise_weights, targets) * (shape.negatives / shape.shared_negatives)
    weights = jnp.where(shape.signs > 0, positive, pairs * shares[:, None, :])
    return Tiles(contexts[:, inner], targets, weights, jnp.asarray(shape.signs), pairs.sum())
