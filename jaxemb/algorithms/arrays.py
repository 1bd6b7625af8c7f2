"""What the algorithms share with the queries, which run them without JAX."""

from typing import Any

Array = Any
"""A JAX or a NumPy array."""


def unit(vectors: Array) -> Array:
    """Vectors at length one. A zero vector stays zero."""
    return vectors * (1 / ((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-30) ** 0.5)
