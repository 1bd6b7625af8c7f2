"""The layers that compress and adjust vectors.

Written for any array library: training jits them, and queries run them in NumPy on unseen words.
"""

from collections.abc import Sequence
from typing import NamedTuple

from jaxemb.algorithms.arrays import Array, unit


class Normalize(NamedTuple):
    """x / |x|"""

    def __call__(self, vectors: Array) -> Array:
        return unit(vectors)


class Dense(NamedTuple):
    """tanh(x W + b): equation 1 of Gao and Ichise (2017)."""

    weights: Array
    bias: Array

    def __call__(self, vectors: Array) -> Array:
        summed = vectors @ self.weights + self.bias
        return summed.__array_namespace__().tanh(summed)


class Residual(NamedTuple):
    """x + tanh(x W + b) R, at unit length."""

    weights: Array
    bias: Array
    readout: Array

    def __call__(self, vectors: Array) -> Array:
        return unit(vectors + Dense(self.weights, self.bias)(vectors) @ self.readout)


Layer = Normalize | Dense | Residual


def encode(layers: Sequence[Layer], vectors: Array) -> Array:
    """Vectors [..., dim] after every layer."""
    for layer in layers:
        vectors = layer(vectors)
    return vectors
