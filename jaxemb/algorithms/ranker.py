"""The small network that turns a pair's evidence into the chance that it is a pair of synonyms."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from jaxemb.algorithms import descent
from jaxemb.algorithms.arrays import Array
from jaxemb.algorithms.descent import Info, Params, State
from jaxemb.algorithms.ranking import RELATIONS, logits


class Batch(NamedTuple):
    evidence: Array
    """[pairs, features] Standardised."""
    relations: Array
    """[pairs] Places in `RELATIONS`. Telling the other kinds apart helps to find the synonyms."""
    weights: Array
    """[pairs]"""
    anchor: Params
    pull: Array
    """How strongly the parameters are held to the anchor: zeros, or what was learnt before."""


class Ranker(nn.Module):
    """One hidden layer, beside a logistic regression."""

    width: int

    @nn.compact
    def __call__(self, evidence: jax.Array) -> jax.Array:
        inputs, outputs = evidence.shape[-1], len(RELATIONS)
        random, zeros = nn.initializers.glorot_uniform(), nn.initializers.zeros
        params = {
            "weights": self.param("weights", random, (inputs, self.width)),
            "bias": self.param("bias", zeros, (self.width,)),
            "readout": self.param("readout", random, (self.width, outputs)),
            "direct": self.param("direct", zeros, (inputs, outputs)),
            "prior": self.param("prior", zeros, (outputs,)),
        }
        return logits(params, evidence)


@partial(jax.jit, static_argnames=("features", "width", "optimizer"))
def init(
    key: jax.Array,
    features: int,
    width: int,
    optimizer: optax.GradientTransformation = descent.ADAM,
) -> State:
    return descent.init(Ranker(width).init(key, jnp.zeros(features))["params"], optimizer)


def loss(params: Params, batch: Batch) -> jax.Array:
    """Weighted cross-entropy, and the squared distance from the anchor.

    The prior is left free, since the share of synonyms differs from one corpus to the next.
    """
    scores = Ranker(len(params["bias"])).apply({"params": params}, batch.evidence)
    errors = optax.softmax_cross_entropy_with_integer_labels(scores, batch.relations)
    moves = (params[name] - batch.anchor[name] for name in params if name != "prior")
    return jnp.mean(errors * batch.weights) + batch.pull * sum(jnp.sum(move**2) for move in moves)


@jax.jit
def step(key: jax.Array, state: State, batch: Batch) -> tuple[State, Info]:
    """One step of the state's optimiser. It draws nothing from the key."""
    return descent.update(state, lambda params: loss(params, batch))
