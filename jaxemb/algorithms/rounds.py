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

from jaxemb.algorithms import bounds, sgd, subwords, tiles
from jaxemb.algorithms.indexing import add, chunks, take
from jaxemb.algorithms.tiles import Batch

LANES = 16
"""Tiles in a step. Each lane reads its own stretch of the batch, so that a step mixes topics."""
_MOMENT_SAMPLE = 2048


class Info(NamedTuple):
    """Sums over the pairs that were trained on. `loss / pairs` is the mean loss."""

    loss: jax.Array
    pairs: jax.Array


class Change(NamedTuple):
    """What one replica learnt about one table."""

    vectors: jax.Array
    """[n, dim] How far each word moved."""
    loads: jax.Array
    """[n] The total load of its steps."""
    moments: jax.Array
    """[dim, dim] Second moments of the other table's vectors, which give this one's curvature."""


@partial(jax.jit, static_argnames=("shape", "replicas"))
def train(
    key: jax.Array,
    inputs: jax.Array,
    outputs: jax.Array,
    batch: Batch,
    shape: tiles.Shape,
    replica: jax.Array | int = 0,
    replicas: int = 1,
) -> tuple[Change, Change, Info]:
    """Train the vectors [n, dim] of `batch.words` on one replica's part of the batch."""
    tokens_per_step = replicas * LANES * tiles.CENTERS
    steps = -(-batch.size // tokens_per_step)
    max_steps = -(-len(batch.tokens) // tokens_per_step)
    lane_starts = (replica * LANES + jnp.arange(LANES)) * steps * tiles.CENTERS
    # A negative's place is the sum of two draws, which takes a tenth of the random numbers.
    draws = jax.random.uniform(
        jax.random.fold_in(key, replica), (max_steps, LANES + shape.shared_negatives)
    )

    Carry = tuple[sgd.Table, sgd.Table, Info]

    def step(index: jax.Array, carry: Carry) -> Carry:
        inputs, outputs, info = carry
        negatives = tiles.tokens_at(batch, draws[index, :LANES, None] + draws[index, LANES:])
        cut = tiles.cut(batch, lane_starts + index * tiles.CENTERS, negatives, shape)
        inputs, outputs, loss = sgd.update(inputs, outputs, cut, batch.rate)
        return inputs, outputs, Info(info.loss + loss, info.pairs + cut.pairs)

    no_loads, zero = jnp.zeros(len(inputs)), jnp.zeros(())
    start = sgd.Table(inputs, no_loads), sgd.Table(outputs, no_loads), Info(zero, zero)
    new_inputs, new_outputs, info = lax.fori_loop(0, steps, step, start)

    sample = tiles.tokens_at(batch, jnp.arange(_MOMENT_SAMPLE) / _MOMENT_SAMPLE)

    def change(start: jax.Array, trained: sgd.Table, other: sgd.Table) -> Change:
        partners = take(other.vectors, sample)
        return Change(trained.vectors - start, trained.loads, partners.T @ partners)

    return change(inputs, new_inputs, new_outputs), change(outputs, new_outputs, new_inputs), info


def _weigh(changes: Sequence[Change]) -> tuple[bounds.Bands, jax.Array, jax.Array]:
    """The bands; the scales [n, 3] of the replicas' summed changes; their loads once scaled."""
    bands = bounds.find_bands(jnp.stack([change.moments for change in changes]).sum(axis=0))
    step_loads = jnp.stack([change.loads for change in changes])
    loads = bounds.round_loads(step_loads, bands).sum(axis=0)
    scales = bounds.replica_scale(loads)
    return bands, scales, scales * loads


def _apply_by_chunk(
    apply: Callable[[jax.Array, jax.Array, bounds.Split], jax.Array],
    table: jax.Array,
    words: jax.Array,
    changes: Sequence[Change],
    bands: bounds.Bands,
    scales: jax.Array,
) -> jax.Array:
    def body(table: jax.Array, chunk: tuple[Any, ...]) -> tuple[jax.Array, None]:
        words, scales, vectors = chunk
        return apply(table, words, bounds.split(reduce(jnp.add, vectors), scales, bands)), None

    vectors = [change.vectors for change in changes]
    return lax.scan(body, table, jax.tree.map(chunks, (words, scales, vectors)))[0]


@jax.jit
def merge_inputs(
    table: jax.Array, layout: subwords.Layout, words: jax.Array, changes: Sequence[Change]
) -> jax.Array:
    """The input table with the replicas' changes added to the words' own and n-gram rows."""
    bands, scales, loads = _weigh(changes)
    row_scales = subwords.row_scales(layout, words, loads)

    def spread(table: jax.Array, words: jax.Array, change: bounds.Split) -> jax.Array:
        return subwords.spread(table, layout, words, change, row_scales)

    return _apply_by_chunk(spread, table, words, changes, bands, scales)


@jax.jit
def merge_outputs(table: jax.Array, words: jax.Array, changes: Sequence[Change]) -> jax.Array:
    """The output table with the replicas' changes added to the words' rows."""
    bands, scales, _ = _weigh(changes)

    def add_rows(table: jax.Array, words: jax.Array, change: bounds.Split) -> jax.Array:
        return add(table, words, change.join())

    return _apply_by_chunk(add_rows, table, words, changes, bands, scales)
