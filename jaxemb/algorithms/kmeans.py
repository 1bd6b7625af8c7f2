"""Spherical k-means with k-means++ seeds, for one padded set of points. `vmap` it over many.

A cluster can be anchored: it starts at its anchor, which then counts as some points of its own.
"""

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
    weights: jax.Array
    """[n] Zero for padding."""


class State(NamedTuple):
    centroids: jax.Array
    """[clusters, dim] Unit vectors."""
    anchors: jax.Array | float = 0.0
    """[clusters, dim] Each as long as the points that it counts for; zero for a free cluster."""
    used: jax.Array | int = 2**30
    """Only this many of the clusters take points, so that mapped problems can differ in that."""


class Info(NamedTuple):
    sizes: jax.Array
    """[clusters] The weight of the points that each centroid was the mean of."""


def _cosines(centroids: jax.Array, points: jax.Array) -> jax.Array:
    return jnp.einsum("kd,nd->kn", centroids, points)


def _draw(uniform: jax.Array, weights: jax.Array) -> jax.Array:
    """An index, in proportion to its weight."""
    totals = jnp.cumsum(weights)
    return jnp.argmax((totals >= uniform * totals[-1]) & (weights > 0))


@partial(jax.jit, static_argnames="config")
def init(
    key: jax.Array, batch: Batch, config: KMeansConfig, anchors: jax.Array | None = None
) -> State:
    """Draw each free seed in proportion to its squared distance, 2 - 2 cos, from those before."""

    def seed(nearest: jax.Array, cluster: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        uniform, anchor = cluster
        point = batch.points[_draw(uniform, jnp.maximum(1 - nearest, 1e-20) * batch.weights)]
        point = jnp.where(anchor.any(), unit(anchor), point)
        return jnp.maximum(nearest, batch.points @ point), point

    if anchors is None:
        anchors = jnp.zeros((config.clusters, batch.points.shape[1]))
    clusters = jax.random.uniform(key, (config.clusters,)), anchors
    return State(lax.scan(seed, -jnp.ones_like(batch.points[:, 0]), clusters)[1], anchors)


def memberships(state: State, batch: Batch) -> jax.Array:
    """[clusters, n] One at each point's nearest centroid; zero elsewhere and for padding."""
    cosines = _cosines(state.centroids, batch.points)
    clusters = jnp.arange(len(cosines))[:, None]
    cosines = jnp.where(clusters < state.used, cosines, -2)
    # Two plain reductions, because XLA's argmax is slow on a CPU.
    nearest = jnp.where(cosines == cosines.max(axis=0), clusters, len(cosines)).min(axis=0)
    return ((clusters == nearest) & (batch.weights > 0)).astype(batch.points.dtype)


@jax.jit
def loss(state: State, batch: Batch) -> jax.Array:
    """The weighted squared distances from the points and the anchors to their centroids."""
    nearest = (memberships(state, batch) * _cosines(state.centroids, batch.points)).sum(axis=0)
    anchors = jnp.broadcast_to(state.anchors, state.centroids.shape)
    held = jnp.sum(anchors * (unit(anchors) - state.centroids))
    return 2 * (jnp.sum(batch.weights * (1 - nearest)) + held)


@jax.jit
def step(key: jax.Array, state: State, batch: Batch) -> tuple[State, Info]:
    """Turn each centroid to the mean of its points. One with none stays, so `key` is unused."""
    members = memberships(state, batch) * batch.weights
    sums = members @ batch.points + state.anchors
    centroids = jnp.where(sums.any(axis=1, keepdims=True), unit(sums), state.centroids)
    return state._replace(centroids=centroids), Info(members.sum(axis=1))


@partial(jax.jit, static_argnames="config")
def fit(
    key: jax.Array,
    batch: Batch,
    config: KMeansConfig,
    anchors: jax.Array | None = None,
    used: jax.Array | int = 2**30,
) -> State:
    """`init`, and then a fixed number of steps."""
    state = init(key, batch, config, anchors)._replace(used=used)
    return lax.fori_loop(0, config.iterations, lambda _, state: step(key, state, batch)[0], state)
