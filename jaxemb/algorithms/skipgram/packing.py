"""Subsample text and find its working set of words, in fixed shapes, on any device."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp

from jaxemb.algorithms.skipgram.subwords import take
from jaxemb.algorithms.skipgram.tiles import Batch


class WordFacts(NamedTuple):
    """[words] each."""

    keep_probabilities: jax.Array
    noise_weights: jax.Array
    order: jax.Array
    """The ids, in the order that a batch lists them."""
    ranks: jax.Array
    """Each id's place in `order`."""


@partial(jax.jit, static_argnames=("max_tokens", "max_words"))
def pack(
    key: jax.Array,
    facts: WordFacts,
    text: jax.Array,
    rate: jax.Array,
    *,
    max_tokens: int,
    max_words: int,
) -> tuple[Batch, jax.Array]:
    """The batch for ids with -1 at each line's end, and how many distinct words it holds.

    It is whole only if its size and that number are within the two limits.
    """
    size, is_word, ids = len(facts.order), text >= 0, jnp.maximum(text, 0)
    is_kept = is_word & (jax.random.uniform(key, text.shape) < take(facts.keep_probabilities, ids))
    places, kept = _true_places(is_kept, max_tokens)
    is_token = jnp.arange(max_tokens) < kept
    ranks = jnp.where(is_token, take(facts.ranks, take(ids, places)), size)
    is_present = jnp.zeros(size, bool).at[ranks].set(True, mode="drop")
    present, words_found = _true_places(is_present, max_words)
    words = take(facts.order, present)
    batch = Batch(
        words=words,
        noise_weights=take(facts.noise_weights, words),
        tokens=is_token * (jnp.cumsum(is_present).at[ranks].get(mode="clip") - 1),
        lines=is_token * take(jnp.cumsum(~is_word), places),
        size=kept,
        rate=rate,
    )
    return batch, words_found


def _true_places(mask: jax.Array, limit: int) -> tuple[jax.Array, jax.Array]:
    """The places of the true values, padded with the last place; and how many there are."""
    counts = jnp.cumsum(mask)
    targets = jnp.where(mask, counts - 1, limit)
    places = jnp.full(limit, len(mask) - 1).at[targets].set(jnp.arange(len(mask)), mode="drop")
    return places, counts[-1]
