"""One bounded gradient step on tiles, for words that have a plain vector each."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp

from jaxemb.algorithms.skipgram import bounds
from jaxemb.algorithms.skipgram.indexing import add, take
from jaxemb.algorithms.skipgram.tiles import Tiles, transposed

TileLoss = Callable[[jax.Array, jax.Array, Tiles], jax.Array]
"""A summed loss, from the vectors of some tiles' centres and targets. See `skipgram.tile_loss`."""


class Table(NamedTuple):
    """Vectors in training."""

    vectors: jax.Array
    """[n, dim]"""
    loads: jax.Array
    """[n] The total load of the steps that each has taken; see `bounds`."""


def update(
    inputs: Table, outputs: Table, tiles: Tiles, rate: jax.Array, loss: TileLoss | None = None
) -> tuple[Table, Table, jax.Array]:
    """Both tables after one step, and the tiles' summed loss before it.

    Another `loss` is followed by its gradient, within the bounds that the usual one would have.
    """
    centers = tiles.pool(take(inputs.vectors, tiles.centers))
    targets = take(outputs.vectors, tiles.targets)
    likelihoods = jax.nn.sigmoid(tiles.margins(centers, targets))
    errors = rate * tiles.weights * (1 - likelihoods)
    if loss is None:
        total = -jnp.sum(tiles.weights * jnp.log(likelihoods + jnp.finfo(jnp.float32).tiny))
        # The derivative of -log sigmoid(sign x score) by the score is -sign x (1 - likelihood).
        pulls = errors * tiles.signs
        center_changes, target_changes = pulls @ targets, transposed(pulls) @ centers
    else:
        total, gradients = jax.value_and_grad(loss, (0, 1))(centers, targets, tiles)
        center_changes, target_changes = (-rate * gradient for gradient in gradients)

    curvatures = bounds.pair_curvature(errors, likelihoods)
    center_loads = jnp.sum(curvatures * bounds.partner_weight(targets)[:, None, :], axis=2)
    target_loads = jnp.sum(curvatures * bounds.partner_weight(centers)[:, :, None], axis=1)
    inputs = _add_bounded(inputs, tiles.centers, *map(tiles.unpool, (center_changes, center_loads)))
    outputs = _add_bounded(outputs, tiles.targets, target_changes, target_loads)
    return inputs, outputs, total


def _add_bounded(table: Table, words: jax.Array, changes: jax.Array, loads: jax.Array) -> Table:
    # A word can occur many times in a step. Its running total gives their sum without a sort.
    totals = add(table.loads, words, loads)
    scales = bounds.step_scale(take(totals, words) - take(table.loads, words))
    scales = jax.lax.optimization_barrier(scales)  # Or XLA gathers them anew for each column.
    return Table(add(table.vectors, words, scales[..., None] * changes), totals)
