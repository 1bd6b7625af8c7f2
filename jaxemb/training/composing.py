"""Every word's vector, from the rows of an input table."""

import jax
import numpy as np

from jaxemb.algorithms import subwords
from jaxemb.training.plan import Plan

_WORDS_AT_ONCE = 4096


def compose_all(inputs: jax.Array, plan: Plan) -> np.ndarray:
    """[words, dim] In pieces of one size, because a second whole table would set peak memory."""
    lengths, dim = plan.rows.lengths, plan.config.dim
    vectors = np.empty((len(lengths), dim), np.float32)
    pieces = -(-len(vectors) // _WORDS_AT_ONCE), _WORDS_AT_ONCE
    for words in np.resize(np.argsort(lengths).astype(np.int32), pieces):
        vectors[words] = np.asarray(subwords.compose(inputs, plan.layout, words))[:, :dim]
    return vectors
