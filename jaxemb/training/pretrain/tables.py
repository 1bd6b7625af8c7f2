"""From the training tables to words' vectors, and back."""

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms.skipgram import Params, State, padded_width, subwords
from jaxemb.data.corpus.ngrams import first_of_each_bucket
from jaxemb.data.ragged import sum_rows
from jaxemb.model.model import Model
from jaxemb.training.pretrain.plan import Plan

_WORDS_AT_ONCE = 4096


def compose_all(inputs: jax.Array, plan: Plan) -> np.ndarray:
    """[words, dim] In pieces of one size, because a second whole table would set peak memory."""
    lengths, dim = plan.rows.lengths, plan.config.dim
    vectors = np.empty((len(lengths), dim), np.float32)
    pieces = -(-len(vectors) // _WORDS_AT_ONCE), _WORDS_AT_ONCE
    for words in np.resize(np.argsort(lengths).astype(np.int32), pieces):
        vectors[words] = np.asarray(subwords.compose(inputs, plan.layout, words))[:, :dim]
    return vectors


def warm_start(model: Model, plan: Plan, origins: np.ndarray) -> State:
    """The state in which the plan's word `i` has the vectors of the model's word `origins[i]`.

    A new word, whose origin is -1, starts from its n-grams alone.
    """
    rows = plan.rows
    inputs = np.zeros((len(rows.copies), padded_width(model.dim)), np.float32)
    if model.subwords is not None:
        firsts = first_of_each_bucket(rows.hashes, model.subwords.config)
        ours, theirs = rows.hash_rows[firsts], model.subwords.rows_of(rows.hashes[firsts])
        ours, theirs = ours[theirs >= 0], theirs[theirs >= 0]
        lengths = np.bincount(ours, minlength=len(inputs))
        inputs[:, : model.dim] = sum_rows(model.subwords.table, theirs[np.argsort(ours)], lengths)

    # A model does not store a word's own row: it is whatever makes the mean come out right.
    is_old, sizes = origins[:, None] >= 0, np.asarray(plan.layout.sizes)[:, None]
    missing = model.vectors[origins] - compose_all(jax.device_put(inputs), plan)
    inputs[: len(origins), : model.dim] += is_old * missing * sizes
    outputs = np.zeros((len(origins), inputs.shape[1]), np.float32)
    if model.outputs is not None:
        outputs[:, : model.dim] = is_old * model.outputs[origins]
    # Copies, because training overwrites these in place.
    return State(Params(jnp.array(inputs), jnp.array(outputs)), plan.layout)
