"""The layers that compress and adjust vectors.

Written for any array library: training jits them, and queries run them in NumPy on unseen words.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from jaxemb.algorithms.arrays import Array, unit


class Normalize(NamedTuple):
    """x / |x|"""

    def __call__(self, vectors: Array) -> Array:
        return unit(vectors)


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "tanh": lambda x: x.__array_namespace__().tanh(x),
    "relu": lambda x: x * (x > 0),
    "sigmoid": lambda x: (1 + x.__array_namespace__().tanh(x / 2)) / 2,
    "linear": lambda x: x,
}
Activation = str | Callable[[Array], Array]
"""One of those by name, or any function. Only a name can be stored."""


class Linear(NamedTuple):
    """x W"""

    weights: Array

    def __call__(self, vectors: Array) -> Array:
        return vectors @ self.weights


class Dense(NamedTuple):
    """h(x W + b): equation 1 of Gao and Ichise (2017)."""

    weights: Array
    bias: Array
    activation: Activation = "tanh"

    def __call__(self, vectors: Array) -> Array:
        h = ACTIVATIONS[self.activation] if isinstance(self.activation, str) else self.activation
        return h(vectors @ self.weights + self.bias)


class Residual(NamedTuple):
    """x + h(x W + b) R, at unit length."""

    weights: Array
    bias: Array
    readout: Array
    activation: Activation = "tanh"

    def __call__(self, vectors: Array) -> Array:
        return unit(
            vectors + Dense(self.weights, self.bias, self.activation)(vectors) @ self.readout
        )


Layer = Normalize | Linear | Dense | Residual


def encode(layers: Sequence[Layer], vectors: Array) -> Array:
    """Vectors [..., dim] after every layer."""
    for layer in layers:
        vectors = layer(vectors)
    return vectors
