"""From rows of the input table to word vectors, and words' changes back to those rows."""

from collections.abc import Callable
from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.skipgram import bounds
from jaxemb.algorithms.skipgram.indexing import add, chunks, take


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Layout:
    """Which rows of the input table make up each word. Row `w` is word `w`'s own."""

    starts: jax.Array
    """[words] Where a word's rows begin in `members`."""
    lengths: jax.Array
    """[words] How many rows it has there."""
    sizes: jax.Array
    """[words] Its n-grams plus one: the divisor of its mean."""
    members: jax.Array
    copies: jax.Array
    """[rows] A row holds the sum of this many equal n-gram vectors."""
    max_length: int = field(metadata={"static": True})


def _member(layout: Layout, words: jax.Array, rank: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each word's row number `rank`, and whether it has that many."""
    lengths = take(layout.lengths, words)
    positions = take(layout.starts, words) + jnp.minimum(rank, lengths - 1)
    return take(layout.members, positions), rank < lengths


def mean_of_rows(table: jax.Array, layout: Layout, words: jax.Array) -> jax.Array:
    """[..., dim] The words' vectors, in a form that JAX can differentiate."""
    rows, present = _member(layout, words[..., None], jnp.arange(layout.max_length))
    return jnp.sum(table[rows] * present[..., None], axis=-2) / layout.sizes[words][..., None]


def _fold_members(
    layout: Layout,
    words: jax.Array,
    visit: Callable[[jax.Array, jax.Array, jax.Array], jax.Array],
    initial: jax.Array,
) -> jax.Array:
    """Visit the words' first rows, then their second rows, and so on."""

    def body(rank: jax.Array, carry: jax.Array) -> jax.Array:
        rows, present = _member(layout, words, rank)
        return visit(carry, rows, present[:, None])

    return lax.fori_loop(0, take(layout.lengths, words).max(), body, initial)


@jax.jit
def compose(table: jax.Array, layout: Layout, words: jax.Array) -> jax.Array:
    """[n, dim] The words' vectors. Fastest when the words are ordered by their `lengths`."""

    def compose_chunk(chunk: jax.Array) -> jax.Array:
        total = _fold_members(
            layout,
            chunk,
            lambda total, rows, present: total + present * take(table, rows),
            jnp.zeros((len(chunk), table.shape[1]), table.dtype),
        )
        return total / take(layout.sizes, chunk)[:, None]

    return lax.map(compose_chunk, chunks(words)).reshape(-1, table.shape[1])[: len(words)]


def row_scales(layout: Layout, words: jax.Array, loads: jax.Array) -> jax.Array:
    """[rows, 3] What `spread` multiplies changes by, given the loads [n, 3] of words' changes."""

    def add_loads(totals: jax.Array, chunk: tuple[jax.Array, ...]) -> tuple[jax.Array, None]:
        words, loads = chunk
        return _fold_members(
            layout, words, lambda totals, rows, present: add(totals, rows, present * loads), totals
        ), None

    no_loads = jnp.zeros((len(layout.copies), loads.shape[1]))
    totals, _ = lax.scan(add_loads, no_loads, (chunks(words), chunks(loads)))
    return layout.copies[:, None] * bounds.ngram_scale(totals)


def spread(
    table: jax.Array, layout: Layout, words: jax.Array, changes: bounds.Split, scales: jax.Array
) -> jax.Array:
    """Add each word's change to all its rows, undivided as in fastText, times `row_scales`."""

    def visit(table: jax.Array, rows: jax.Array, present: jax.Array) -> jax.Array:
        return add(table, rows, changes.join(present * take(scales, rows)))

    return _fold_members(layout, words, visit, table)
