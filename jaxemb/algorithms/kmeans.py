"""Spherical k-means with k-means++ seeds, for one padded set of points. `vmap` it over many."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.arrays import unit
from jaxemb.config.senses import KMeansConfig


class Batch(NamedTuple):
    points: jax.Array
    """[n, dim] Unit vectors. Padding may be anything finite."""
    mask: jax.Array
    """[n] False for padding."""


class State(NamedTuple):
    centroids: jax.Array
    """[clusters, dim] Unit vectors."""


class Info(NamedTuple):
    sizes: jax.Array
    """[clusters] How many points each centroid was the mean of."""


def _cosines(centroids: jax.Array, points: jax.Array) -> jax.Array:
    return jnp.einsum("kd,nd->kn", centroids, points)


def _draw(uniform: jax.Array, weights: jax.Array) -> jax.Array:
    """An index, in proportion to its weight."""
    totals = jnp.cumsum(weights)
    return jnp.argmax((totals >= uniform * totals[-1]) & (weights > 0))


@partial(jax.jit, static_argnames="config")
def init(key: jax.Array, batch: Batch, config: KMeansConfig) -> State:
    """Draw each seed in proportion to its squared distance, 2 - 2 cos, from those before it."""

    def seed(nearest: jax.Array, uniform: jax.Array) -> tuple[jax.Array, jax.Array]:
        point = batch.points[_draw(uniform, jnp.maximum(1 - nearest, 1e-20) * batch.mask)]
        return jnp.maximum(nearest, batch.points @ point), point

    uniforms = jax.random.uniform(key, (config.clusters,))
    return State(lax.scan(seed, -jnp.ones_like(batch.points[:, 0]), uniforms)[1])


def memberships(state: State, batch: Batch) -> jax.Array:
    """[clusters, n] One at each point's nearest centroid; zero elsewhere and for padding."""
    cosines = _cosines(state.centroids, batch.points)
    clusters = jnp.arange(len(cosines))[:, None]
    # Two plain reductions, because XLA's argmax is slow on a CPU.
    nearest = jnp.where(cosines == cosines.max(axis=0), clusters, len(cosines)).min(axis=0)
    return ((clusters == nearest) & batch.mask).astype(batch.points.dtype)


@jax.jit
def loss(state: State, batch: Batch) -> jax.Array:
    """The sum of squared distances from the points to their nearest centroids."""
    return jnp.sum(batch.mask * (2 - 2 * _cosines(state.centroids, batch.points).max(axis=0)))


@jax.jit
def step(key: jax.Array, state: State, batch: Batch) -> tuple[State, Info]:
    """Turn each centroid to the mean of its points. One with none stays, so `key` is unused."""
    members = memberships(state, batch)
    sizes = members.sum(axis=1)
    centroids = jnp.where(sizes[:, None] > 0, unit(members @ batch.points), state.centroids)
    return State(centroids), Info(sizes)


@partial(jax.jit, static_argnames="config")
def fit(key: jax.Array, batch: Batch, config: KMeansConfig) -> State:
    """`init`, and then a fixed number of steps."""
    state = init(key, batch, config)
    return lax.fori_loop(0, config.iterations, lambda _, state: step(key, state, batch)[0], state)
