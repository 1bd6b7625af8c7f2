"""Fast access to a table's rows. Indices must be in range: XLA is spared a check on each."""

import jax
import jax.numpy as jnp

# Work goes through this many rows at a time, so that its temporary arrays stay in the cache.
CHUNK = 256


def take(table: jax.Array, indices: jax.Array) -> jax.Array:
    """`table[indices]`."""
    return table.at[indices].get(mode="promise_in_bounds", wrap_negative_indices=False)


def add(table: jax.Array, indices: jax.Array, values: jax.Array) -> jax.Array:
    """The table with `values` added at `indices`; repeated indices add up."""
    return table.at[indices].add(values, mode="promise_in_bounds", wrap_negative_indices=False)


def chunks(values: jax.Array) -> jax.Array:
    """[n, ...] as [chunks, CHUNK, ...], padded with zeros. An accelerator takes all at once."""
    if jax.default_backend() != "cpu":
        return values[None]
    padding = [(0, -len(values) % CHUNK)] + [(0, 0)] * (values.ndim - 1)
    return jnp.pad(values, padding).reshape(-1, CHUNK, *values.shape[1:])
