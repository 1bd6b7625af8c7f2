"""One bounded gradient step on tiles, for words that have a plain vector each."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms import bounds
from jaxemb.algorithms.indexing import add, take
from jaxemb.algorithms.tiles import Tiles


class Table(NamedTuple):
    """Vectors in training."""

    vectors: jax.Array
    """[n, dim]"""
    loads: jax.Array
    """[n] The total load of the steps that each has taken; see `bounds`."""


def update(
    inputs: Table, outputs: Table, tiles: Tiles, rate: jax.Array
) -> tuple[Table, Table, jax.Array]:
    """Both tables after one step, and the tiles' summed loss before it."""
    centers = tiles.pool(take(inputs.vectors, tiles.centers))
    targets = take(outputs.vectors, tiles.targets)
    likelihoods = jax.nn.sigmoid(tiles.signs * jnp.einsum("bcd,btd->bct", centers, targets))
    loss = -jnp.sum(tiles.weights * jnp.log(likelihoods + jnp.finfo(jnp.float32).tiny))

    # The derivative of -log sigmoid(sign x score) by the score is -sign x (1 - likelihood).
    errors = rate * tiles.weights * (1 - likelihoods)
    pulls = errors * tiles.signs
    # Left to itself, XLA folds the transpose into the product and picks a slower kernel.
    pulls_by_target = lax.optimization_barrier(pulls.swapaxes(1, 2))

    curvatures = bounds.pair_curvature(errors, likelihoods)
    center_loads = jnp.sum(curvatures * bounds.partner_weight(targets)[:, None, :], axis=2)
    target_loads = jnp.sum(curvatures * bounds.partner_weight(centers)[:, :, None], axis=1)
    changes = tiles.unpool(pulls @ targets)
    inputs = _add_bounded(inputs, tiles.centers, changes, tiles.unpool(center_loads))
    outputs = _add_bounded(outputs, tiles.targets, pulls_by_target @ centers, target_loads)
    return inputs, outputs, loss


def _add_bounded(table: Table, words: jax.Array, changes: jax.Array, loads: jax.Array) -> Table:
    # A word can occur many times in a step. Its running total gives their sum without a sort.
    totals = add(table.loads, words, loads)
    scales = bounds.step_scale(take(totals, words) - take(table.loads, words))
    return Table(add(table.vectors, words, scales[..., None] * changes), totals)
