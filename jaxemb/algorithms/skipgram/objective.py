"""What skip-gram learns: the scores, the loss, and a step along its gradient.

Training differentiates `tile_loss` as it stands here. The equations' numbers are those of Liu and
Jiang, "Learning Multi-Prototype word representation based on subword information".
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.skipgram import bounds
from jaxemb.algorithms.skipgram.subwords import Layout, add, mean_of_rows, take

CENTERS = 16
"""The centre words of a tile."""

# Keeps a hopeless pair's loss finite. `log_sigmoid` needs none, but makes a step 15% slower.
_FLOOR = 1e-30


class Params(NamedTuple):
    """The trained tables. Columns past `dim` are zero and stay so; whole cache lines are faster."""

    inputs: jax.Array
    """[rows, width] Words' own rows, then the rows of shared n-grams."""
    outputs: jax.Array
    """[words, width]"""


class Tiles(NamedTuple):
    """Weighted word pairs: in each tile, every centre with every target."""

    centers: jax.Array
    """[tiles, centers] Vocabulary ids."""
    targets: jax.Array
    """[tiles, targets] Vocabulary ids."""
    weights: jax.Array
    """[tiles, centers, targets] How many times each pair counts."""
    signs: jax.Array
    """[targets] +1 for a context and -1 for a negative. In CBOW, [means, targets]."""
    pairs: jax.Array
    """The total weight of the positive pairs."""
    shift: jax.Array | float
    """What is taken off every product of two vectors, to give its score. The paper's is 0."""
    decay: jax.Array | None = None
    """See `penalty`. The paper has none."""
    pooling: jax.Array | None = None
    """CBOW only. [tiles, means, centers] The words' weights in the means that `weights` is for."""

    def margins(self, centers: jax.Array, targets: jax.Array) -> jax.Array:
        """[tiles, centers, targets] The scores s(w, c) = u_w · v_c of equation 3, times the signs.

        With u_w made from the word's n-grams by `subwords`, that is equation 5.
        """
        return self.signs * (_products(centers, targets) - self.shift)

    def pool(self, vectors: jax.Array) -> jax.Array:
        """What predicts the targets, given the vectors [tiles, centers, width] of `centers`."""
        if self.pooling is None:
            return vectors
        totals = self.pooling.sum(axis=2, keepdims=True)
        return regroup((self.pooling / jnp.where(totals > 0, totals, 1)) @ vectors)

    def unpool(self, changes: jax.Array) -> jax.Array:
        """Give each word the changes [tiles, means, ...] of its means, undivided as in word2vec."""
        if self.pooling is None:
            return changes
        return jnp.einsum("bcm,bm...->bc...", _transposed(self.pooling), regroup(changes))


def regroup(values: jax.Array) -> jax.Array:
    """For CBOW, swap each 16 tiles with the 16 places in a tile. Twice gives the values back."""
    by_step = values.reshape(-1, CENTERS, CENTERS, *values.shape[2:])
    return by_step.swapaxes(1, 2).reshape(values.shape)


TileLoss = Callable[[jax.Array, jax.Array, Tiles], jax.Array]
"""A summed loss, with the arguments of `tile_loss`."""


def tile_loss(centers: jax.Array, targets: jax.Array, tiles: Tiles) -> jax.Array:
    """Equation 4, negated and summed: -log σ(s(w, c)) - Σ_negatives log σ(-s(w, n)).

    It stands in for the softmax of equation 2. The vectors are [tiles, centers or targets, width].
    """
    likelihoods = jax.nn.sigmoid(tiles.margins(centers, targets))
    return -jnp.sum(tiles.weights * jnp.log(likelihoods + _FLOOR))


def penalty(centers: jax.Array, targets: jax.Array, tiles: Tiles) -> jax.Array | float:
    """decay x (|u_w|² + |v_c|²) / 2, summed over the positive pairs. It is added to any loss."""
    if tiles.decay is None:
        return 0.0
    by_center, by_target = _decays(tiles)
    squares = (jnp.sum(vectors**2, axis=-1) for vectors in (centers, targets))
    return sum(map(jnp.vdot, (by_center, by_target), squares)) / 2


def _decays(tiles: Tiles) -> tuple[jax.Array, jax.Array]:
    """[tiles, centers] and [tiles, targets] The decay times each one's positive pairs."""
    decays = jnp.where(tiles.signs > 0, tiles.weights, 0) * jnp.asarray(tiles.decay)
    return decays.sum(axis=2), decays.sum(axis=1)


@jax.jit
def loss(params: Params, layout: Layout, tiles: Tiles) -> jax.Array:
    """Equation 1, negated: the pairs' mean of `tile_loss` and `penalty`, from the tables.

    In CBOW, u is the mean of a context's vectors, and c is the word in its middle.
    """
    centers = tiles.pool(mean_of_rows(params.inputs, layout, tiles.centers))
    targets = params.outputs[tiles.targets]
    total = tile_loss(centers, targets, tiles) + penalty(centers, targets, tiles)
    return total / jnp.where(tiles.pairs > 0, tiles.pairs, 1)


class Table(NamedTuple):
    """The vectors of a round's words, in training."""

    vectors: jax.Array
    """[n, width]"""
    loads: jax.Array
    """[n] The total load of the steps that each has taken; see `bounds`."""


def descend(
    inputs: Table,
    outputs: Table,
    words: jax.Array,
    tiles: Tiles,
    rate: jax.Array,
    loss: TileLoss = tile_loss,
) -> tuple[Table, Table, jax.Array]:
    """Both tables after one bounded gradient step, and the summed `loss` before it.

    The tables hold the vocabulary ids `words`, and here `tiles` holds places in them. Another
    `loss` is followed within the bounds that `tile_loss` would have.
    """
    centers = tiles.pool(take(inputs.vectors, tiles.centers))
    targets = take(outputs.vectors, tiles.targets)
    by_id = tiles._replace(centers=take(words, tiles.centers), targets=take(words, tiles.targets))

    def objective(centers: jax.Array, targets: jax.Array) -> tuple[jax.Array, jax.Array]:
        total = loss(centers, targets, by_id)
        return total + penalty(centers, targets, tiles), total

    (center_slopes, target_slopes), total = jax.grad(objective, (0, 1), has_aux=True)(
        centers, targets
    )

    likelihoods = jax.nn.sigmoid(tiles.margins(centers, targets))  # XLA computes these once.
    center_loads, target_loads = bounds.step_loads(
        rate * tiles.weights, likelihoods, centers, targets
    )
    if tiles.decay is not None:
        by_center, by_target = _decays(tiles)
        center_loads, target_loads = (
            center_loads + rate * by_center,
            target_loads + rate * by_target,
        )
    center_slopes, center_loads = tiles.unpool(center_slopes), tiles.unpool(center_loads)
    inputs = _move(inputs, tiles.centers, center_slopes, center_loads, rate)
    outputs = _move(outputs, tiles.targets, target_slopes, target_loads, rate)
    return inputs, outputs, total


def _move(
    table: Table, places: jax.Array, slopes: jax.Array, loads: jax.Array, rate: jax.Array
) -> Table:
    # A word can occur many times in a step. Its running total gives their sum without a sort.
    before = lax.optimization_barrier(take(table.loads, places))
    totals = add(table.loads, places, loads + 0 * before)  # Read first, or XLA copies them all.
    scales = -rate * bounds.step_scale(take(totals, places) - before)
    scales = lax.optimization_barrier(scales)  # Or XLA gathers them anew for each column.
    return Table(add(table.vectors, places, scales[..., None] * slopes), totals)


def _transposed(matrices: jax.Array) -> jax.Array:
    """Left to itself, XLA folds a transpose into the next product and picks a slower kernel."""
    return lax.optimization_barrier(matrices.swapaxes(1, 2))


@jax.custom_jvp
def _products(left: jax.Array, right: jax.Array) -> jax.Array:
    """Each vector of `left` times each of `right`, with a derivative that keeps its transpose."""
    return jnp.einsum("bld,brd->blr", left, right)


_products.defjvps(
    lambda change, _, left, right: jnp.einsum("bld,brd->blr", change, right),
    lambda change, _, left, right: lax.optimization_barrier(
        jnp.einsum("brd,bld->brl", change, left)
    ).swapaxes(1, 2),
)
