"""Training tables that start from a Model's vectors."""

import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms import subwords
from jaxemb.algorithms.skipgram import Params, State, padded_width
from jaxemb.model.model import Model
from jaxemb.training.plan import Plan


def warm_start(model: Model, plan: Plan, origins: np.ndarray) -> State:
    """The state in which the plan's word `i` has the vectors of the model's word `origins[i]`."""
    assert model.outputs is not None
    rows, padding = plan.rows, [(0, 0), (0, padded_width(model.dim) - model.dim)]
    inputs = np.zeros((len(rows.copies), padded_width(model.dim)), np.float32)
    if model.subwords is not None:
        hashes = rows.hashes, model.subwords.hashes
        _, ours, theirs = np.intersect1d(*hashes, assume_unique=True, return_indices=True)
        used, firsts = np.unique(rows.hash_rows[ours], return_index=True)
        inputs[used, : model.dim] = model.subwords.table[model.subwords.rows[theirs[firsts]]]
        inputs *= rows.copies[:, None]

    # A model does not store a word's own row: it is whatever makes the mean come out right.
    words = jnp.arange(len(origins))
    missing = np.pad(model.vectors[origins], padding) - subwords.compose(inputs, plan.layout, words)
    inputs[: len(origins)] += np.asarray(missing * plan.layout.sizes[:, None])
    outputs = np.pad(model.outputs[origins], padding)
    # Copies, because training overwrites these in place.
    return State(Params(jnp.array(inputs), jnp.array(outputs)), plan.layout)
