"""One tied-weight autoencoder of a stack (Gao and Ichise, 2017, section 3.1)."""

from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from jaxemb.algorithms import descent
from jaxemb.algorithms.arrays import Array
from jaxemb.algorithms.descent import Info, Params, State
from jaxemb.algorithms.layers import Activation, Dense


class Autoencoder(nn.Module):
    """h(h(x W + b) Wᵀ + b'): equation 2."""

    width: int
    activation: Activation = "tanh"

    @nn.compact
    def __call__(self, vectors: jax.Array) -> jax.Array:
        dim = vectors.shape[-1]
        weights = self.param("weights", nn.initializers.glorot_uniform(), (dim, self.width))
        bias = self.param("bias", nn.initializers.zeros, (self.width,))
        output_bias = self.param("output_bias", nn.initializers.zeros, (dim,))
        # Under ReLU, for one, the outer h could rebuild no negative number.
        outer = "tanh" if self.activation == "tanh" else "linear"
        return Dense(weights.T, output_bias, outer)(Dense(weights, bias, self.activation)(vectors))


@partial(jax.jit, static_argnames=("dim", "width", "optimizer"))
def init(
    key: jax.Array, dim: int, width: int, optimizer: optax.GradientTransformation = descent.ADAM
) -> State:
    """Random weights from `dim` to `width`, and zero biases."""
    return descent.init(Autoencoder(width).init(key, jnp.zeros(dim))["params"], optimizer)


@partial(jax.jit, static_argnames="activation")
def loss(params: Params, vectors: jax.Array, activation: Activation = "tanh") -> jax.Array:
    """The mean of |x - x̂|² over vectors [n, dim]: equation 3."""
    rebuilt: Array = Autoencoder(len(params["bias"]), activation).apply({"params": params}, vectors)
    return jnp.mean(jnp.sum((vectors - rebuilt) ** 2, axis=-1))


@partial(jax.jit, static_argnames="activation")
def step(
    key: jax.Array, state: State, batch: Array, activation: Activation = "tanh"
) -> tuple[State, Info]:
    """One step on vectors [n, dim] within tanh's range. It draws nothing from the key."""
    return descent.update(state, lambda params: loss(params, batch, activation))
