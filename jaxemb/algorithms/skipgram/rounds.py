"""A round: compose a batch's words once, train them as plain vectors, and merge the changes back.

fastText redoes the n-gram work for every pair; here it is done once for each word of a round.
Replicas train on separate parts of the batch, from the same start.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.skipgram import bounds, objective, subwords, tiles
from jaxemb.algorithms.skipgram.indexing import add, chunks, take
from jaxemb.algorithms.skipgram.tiles import Batch

_MOMENT_SAMPLE = 2048


class Info(NamedTuple):
    """Sums over the pairs that were trained on. `loss / pairs` is the mean loss."""

    loss: jax.Array
    pairs: jax.Array


class Trained(NamedTuple):
    """What one replica learnt about one table."""

    vectors: jax.Array
    """[n, dim] The words' new vectors."""
    loads: jax.Array
    """[n] The total load of its steps. After `pool`, [replicas, n]."""
    moments: jax.Array
    """[dim, dim] Second moments of the other table's vectors, which give this one's curvature."""


@partial(jax.jit, static_argnames=("shape", "replicas", "loss"))
def train(
    key: jax.Array,
    inputs: jax.Array,
    outputs: jax.Array,
    batch: Batch,
    replica: jax.Array | int = 0,
    *,
    shape: tiles.Shape,
    replicas: int = 1,
    loss: objective.TileLoss | None = None,
) -> tuple[Trained, Trained, Info]:
    """Train the vectors [n, dim] of `batch.words` on one replica's part of the batch."""
    schedule = tiles.schedule(key, batch, shape, replica, replicas)
    Carry = tuple[objective.Table, objective.Table, Info]

    def step(index: jax.Array, carry: Carry) -> Carry:
        inputs, outputs, info = carry
        cut = tiles.cut(batch, schedule.starts[index], schedule.draws[index], shape)
        inputs, outputs, total = objective.update(inputs, outputs, cut, batch.rate, loss)
        return inputs, outputs, Info(info.loss + total, info.pairs + cut.pairs)

    no_loads, zero = jnp.zeros(len(inputs)), jnp.zeros(())
    start = objective.Table(inputs, no_loads), objective.Table(outputs, no_loads), Info(zero, zero)
    new_inputs, new_outputs, info = lax.fori_loop(0, schedule.steps, step, start)

    sample = tiles.tokens_at(batch, jnp.arange(_MOMENT_SAMPLE) / _MOMENT_SAMPLE)

    def trained(table: objective.Table, other: objective.Table) -> Trained:
        partners = take(other.vectors, sample)
        return Trained(table.vectors, table.loads, partners.T @ partners)

    return trained(new_inputs, new_outputs), trained(new_outputs, new_inputs), info


def pool(trained: Trained, start: jax.Array, axis_name: str) -> Trained:
    """What all the replicas of a mapped axis learnt, in a form that merges as their list would."""
    return Trained(
        start + lax.psum(trained.vectors - start, axis_name),
        lax.all_gather(trained.loads, axis_name),
        lax.psum(trained.moments, axis_name),
    )


def _weigh(replicas: Sequence[Trained]) -> tuple[bounds.Bands, jax.Array, jax.Array]:
    """The bands; the scales [n, 3] of the replicas' summed changes; their loads once scaled."""
    bands = bounds.find_bands(jnp.stack([replica.moments for replica in replicas]).sum(axis=0))
    step_loads = jnp.vstack([replica.loads for replica in replicas])
    loads = bounds.round_loads(step_loads, bands).sum(axis=0)
    scales = bounds.replica_scale(loads)
    return bands, scales, scales * loads


def _apply_by_chunk(
    apply: Callable[[jax.Array, jax.Array, bounds.Split], jax.Array],
    table: jax.Array,
    words: jax.Array,
    start: jax.Array,
    replicas: Sequence[Trained],
    bands: bounds.Bands,
    scales: jax.Array,
) -> jax.Array:
    def body(table: jax.Array, chunk: tuple[Any, ...]) -> tuple[jax.Array, None]:
        words, scales, start, vectors = chunk
        total = reduce(jnp.add, (trained - start for trained in vectors))
        return apply(table, words, bounds.split(total, scales, bands)), None

    vectors = [replica.vectors for replica in replicas]
    return lax.scan(body, table, jax.tree.map(chunks, (words, scales, start, vectors)))[0]


@jax.jit
def merge_inputs(
    table: jax.Array,
    layout: subwords.Layout,
    words: jax.Array,
    start: jax.Array,
    replicas: Sequence[Trained],
) -> jax.Array:
    """The input table with the replicas' moves from `start` added to all the words' rows."""
    bands, scales, loads = _weigh(replicas)
    row_scales = subwords.row_scales(layout, words, loads)

    def spread(table: jax.Array, words: jax.Array, change: bounds.Split) -> jax.Array:
        return subwords.spread(table, layout, words, change, row_scales)

    return _apply_by_chunk(spread, table, words, start, replicas, bands, scales)


@jax.jit
def merge_outputs(
    table: jax.Array, words: jax.Array, start: jax.Array, replicas: Sequence[Trained]
) -> jax.Array:
    """The output table with the replicas' moves from `start` added to the words' rows."""
    bands, scales, _ = _weigh(replicas)

    def add_rows(table: jax.Array, words: jax.Array, change: bounds.Split) -> jax.Array:
        return add(table, words, change.join())

    return _apply_by_chunk(add_rows, table, words, start, replicas, bands, scales)
