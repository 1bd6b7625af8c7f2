"""From rows of the input table to word vectors, and words' changes back to those rows.

A CPU goes through a few words at a time, and visits their first rows, then their second rows, and
so on, so that its temporary arrays stay in the cache. An accelerator takes all rows at once.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.skipgram import bounds

CHUNK = 256
"""The words that a CPU takes at a time."""


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def full_precision() -> AbstractContextManager[None]:
    """For tracing products, whose factors a GPU would round to 10 bits.

    A CPU never does, and asking it for precision gets kernels that are several times slower.
    """
    return nullcontext() if on_cpu() else jax.default_matmul_precision("float32")


def take(table: jax.Array, indices: jax.Array) -> jax.Array:
    """`table[indices]`. They must be in range: XLA is spared a check on each."""
    return table.at[indices].get(mode="promise_in_bounds", wrap_negative_indices=False)


def add(table: jax.Array, indices: jax.Array, values: jax.Array) -> jax.Array:
    """The table with `values` added at `indices`, which must be in range. Repeats add up."""
    return table.at[indices].add(values, mode="promise_in_bounds", wrap_negative_indices=False)


def chunks(values: jax.Array) -> jax.Array:
    """[n, ...] as [chunks, CHUNK, ...], padded with zeros; on an accelerator, as one chunk."""
    if not on_cpu():
        return values[None]
    padding = [(0, -len(values) % CHUNK)] + [(0, 0)] * (values.ndim - 1)
    return jnp.pad(values, padding).reshape(-1, CHUNK, *values.shape[1:])


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Layout:
    """Which rows of the input table make up each word. Row `w` is word `w`'s own."""

    starts: jax.Array
    """[words] Where a word's rows begin in `members`."""
    lengths: jax.Array
    """[words] How many rows it has there."""
    sizes: jax.Array
    """[words] The total `copies` of its rows: the divisor of its mean."""
    members: jax.Array
    copies: jax.Array
    """[rows] A row holds the sum of this many equal vectors."""
    max_length: int = field(metadata={"static": True})


def mean_of_rows(table: jax.Array, layout: Layout, words: jax.Array) -> jax.Array:
    """[..., width] As `compose`, in a form that JAX can differentiate."""
    lengths, ranks = layout.lengths[words][..., None], jnp.arange(layout.max_length)
    rows = layout.members[layout.starts[words][..., None] + jnp.minimum(ranks, lengths - 1)]
    total = jnp.sum(table[rows] * (ranks < lengths)[..., None], axis=-2)
    return total / layout.sizes[words][..., None]


def _fold_ranks(
    layout: Layout,
    words: jax.Array,
    visit: Callable[[jax.Array, jax.Array, jax.Array], jax.Array],
    initial: jax.Array,
    at_once: int = 1,
) -> jax.Array:
    """Visit the words' first rows, then their second, each with whether a word has that many."""
    starts, lengths = take(layout.starts, words), take(layout.lengths, words)

    def body(turn: jax.Array, carry: jax.Array) -> jax.Array:
        ranks = turn * at_once + jnp.arange(at_once)[:, None]
        rows = take(layout.members, starts + jnp.minimum(ranks, lengths - 1))
        present = (ranks < lengths).astype(carry.dtype)[..., None]
        for rank in range(at_once):
            carry = visit(carry, rows[rank], present[rank])
        return carry

    return lax.fori_loop(0, -(-lengths.max() // at_once), body, initial)


def _owners(layout: Layout, words: jax.Array) -> tuple[jax.Array, jax.Array]:
    """For each word and each of `members`, its word's first place in `words`, or one past them."""
    places = jnp.full(len(layout.lengths), len(words)).at[words].min(jnp.arange(len(words)))
    owners = jnp.cumsum(jnp.zeros_like(layout.members).at[layout.starts[1:]].set(1))
    return take(places, words), take(places, owners)


def _add_to_rows(
    table: jax.Array,
    layout: Layout,
    words: jax.Array,
    values: Callable[[jax.Array, Callable[[jax.Array], jax.Array]], jax.Array],
) -> jax.Array:
    """Add `values(rows, of_words)` to the rows of some words. A repeated word is padding.

    `of_words` gives each of those rows its word's part of an array [n, ...].
    """
    if on_cpu():

        def visit(table: jax.Array, rows: jax.Array, present: jax.Array) -> jax.Array:
            return add(table, rows, present * values(rows, lambda array: array))

        return _fold_ranks(layout, words, visit, table)
    _, owners = _owners(layout, words)
    added = values(layout.members, lambda array: array.at[owners].get(mode="clip"))
    rows = jnp.where(owners < len(words), layout.members, len(table))
    return table.at[rows].add(added, mode="drop")


@jax.jit
def compose(table: jax.Array, layout: Layout, words: jax.Array) -> jax.Array:
    """[n, width] The words' vectors u_w: the sum of equation 5, as a mean, as in fastText.

    A CPU is fastest when the words are ordered by their `lengths`.
    """
    if not on_cpu():
        places, owners = _owners(layout, words)
        totals = jax.ops.segment_sum(take(table, layout.members), owners, len(words))
        return take(totals, places) / take(layout.sizes, words)[:, None]

    def compose_chunk(chunk: jax.Array) -> jax.Array:
        total = _fold_ranks(
            layout,
            chunk,
            lambda total, rows, present: total + present * take(table, rows),
            jnp.zeros((len(chunk), table.shape[1]), table.dtype),
            at_once=4,  # A narrow strip then takes half the time.
        )
        return total / take(layout.sizes, chunk)[:, None]

    return lax.map(compose_chunk, chunks(words)).reshape(-1, table.shape[1])[: len(words)]


def row_scales(loads: jax.Array, layout: Layout, words: jax.Array) -> jax.Array:
    """[rows, 3] What `spread` multiplies changes by, given the loads [n, 3] of words' changes."""

    def add_loads(totals: jax.Array, chunk: tuple[jax.Array, ...]) -> tuple[jax.Array, None]:
        words, loads = chunk
        return _add_to_rows(totals, layout, words, lambda _, of_words: of_words(loads)), None

    no_loads = jnp.zeros((len(layout.copies), loads.shape[1]))
    totals, _ = lax.scan(add_loads, no_loads, (chunks(words), chunks(loads)))
    return layout.copies[:, None] * bounds.ngram_scale(totals)


def spread(
    table: jax.Array,
    layout: Layout,
    words: jax.Array,
    changes: bounds.Split,
    stiffest: jax.Array,
    scales: jax.Array,
) -> jax.Array:
    """Add each word's change to all its rows, undivided as in fastText, times `row_scales`."""

    def scaled(rows: jax.Array, of_words: Callable[[jax.Array], jax.Array]) -> jax.Array:
        return bounds.join(jax.tree.map(of_words, changes), stiffest, take(scales, rows))

    return _add_to_rows(table, layout, words, scaled)
