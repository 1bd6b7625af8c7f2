"""One tied-weight autoencoder of a stack (Gao and Ichise, 2017, section 3.1)."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from jaxemb.algorithms import adam
from jaxemb.algorithms.adam import Info, Params, State
from jaxemb.algorithms.arrays import Array
from jaxemb.algorithms.layers import Dense


class Batch(NamedTuple):
    vectors: Array
    """[n, dim] Within tanh's range."""
    rate: Array
    """The learning rate."""


class Autoencoder(nn.Module):
    """tanh(tanh(x W + b) Wᵀ + b'): equation 2."""

    width: int

    @nn.compact
    def __call__(self, vectors: jax.Array) -> jax.Array:
        dim = vectors.shape[-1]
        weights = self.param("weights", nn.initializers.glorot_uniform(), (dim, self.width))
        bias = self.param("bias", nn.initializers.zeros, (self.width,))
        output_bias = self.param("output_bias", nn.initializers.zeros, (dim,))
        return Dense(weights.T, output_bias)(Dense(weights, bias)(vectors))


@partial(jax.jit, static_argnames=("dim", "width"))
def init(key: jax.Array, dim: int, width: int) -> State:
    """Random weights from `dim` to `width`, and zero biases."""
    return adam.init(Autoencoder(width).init(key, jnp.zeros(dim))["params"])


@jax.jit
def loss(params: Params, vectors: jax.Array) -> jax.Array:
    """The mean of |x - x̂|² over vectors [n, dim]: equation 3."""
    rebuilt: Array = Autoencoder(len(params["bias"])).apply({"params": params}, vectors)
    return jnp.mean(jnp.sum((vectors - rebuilt) ** 2, axis=-1))


@jax.jit
def step(key: jax.Array, state: State, batch: Batch) -> tuple[State, Info]:
    """One step of Adam. It draws nothing from the key."""
    return adam.update(state, lambda params: loss(params, batch.vectors), batch.rate)


def encoder(params: Params) -> Dense:
    """The half that compresses."""
    return Dense(params["weights"], params["bias"])
