"""One word's senses: cluster its contexts finely, then merge the clusters that are alike.

K-means with as many clusters as senses halves the common sense and misses the rare one. With more
clusters the rare sense gets its own, and it is the last to be merged. `vmap` these over words.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms import kmeans
from jaxemb.algorithms.arrays import unit
from jaxemb.config.senses import KMeansConfig

# Likeness is a cosine on a scale from 0, for unrelated words, to 1, for a typical word's clusters,
# plus the two terms below. A word is split only if two of its groups are less alike than the first
# limit. Once it is known to be ambiguous, the second and looser limit separates its senses.
_AMBIGUOUS_BELOW = 1.07
_DISTINCT_BELOW = 1.6
# Few occurrences give a noisy centroid, which seems unlike everything.
_NOISE_WEIGHT = 11.0
# At equal evidence, a small share of a word is more often a real sense than a large share is.
_SHARE_WEIGHT = 0.25
# Where all words' clusters are nearly equal, as in formulaic text, typical ones are no senses.
_SCALE_LIMITS = (0.1, 0.55)


class Clusters(NamedTuple):
    """A word's occurrences, clustered."""

    centroids: jax.Array
    """[clusters, dim] Unit vectors."""
    fitted: jax.Array
    """[clusters] How many of the occurrences that k-means saw are in each."""
    held_out: jax.Array
    """[clusters] How many of the others."""

    @property
    def sizes(self) -> jax.Array:
        return self.fitted + self.held_out


@partial(jax.jit, static_argnames="config")
def cluster(
    key: jax.Array, contexts: kmeans.Batch, held_out: jax.Array, config: KMeansConfig
) -> Clusters:
    """Fit k-means to the contexts that are not `held_out` [n], and then assign them all."""
    state = kmeans.fit(key, contexts._replace(mask=contexts.mask & ~held_out), config)
    members = kmeans.memberships(state, contexts)
    return Clusters(unit(members @ contexts.points), members @ ~held_out, members @ held_out)


def mean_cosine(clusters: Clusters) -> jax.Array:
    """Between the clusters of two occurrences that are in different ones. NaN if none are."""
    weights = jnp.outer(clusters.sizes, clusters.sizes) * (1 - jnp.eye(len(clusters.sizes)))
    return jnp.sum(weights * (clusters.centroids @ clusters.centroids.T)) / weights.sum()


def _likeness(groups: jax.Array, cosines: jax.Array, clusters: Clusters) -> jax.Array:
    """[groups, groups] Average linkage, raised where the evidence for the smaller group is thin."""
    members = (groups == jnp.arange(len(groups))[:, None]).astype(cosines.dtype)
    fitted, held_out = members @ clusters.fitted, members @ clusters.held_out
    sizes = fitted + held_out
    weights = members * clusters.sizes / jnp.maximum(sizes, 1)[:, None]

    def of_smaller(values: jax.Array) -> jax.Array:
        return jnp.minimum(values[:, None], values) + 1e-3

    # Zero for a group that does not recur among the held-out occurrences.
    evidence = 2 * jnp.sqrt(fitted * held_out)
    likeness = (
        weights @ cosines @ weights.T
        + _NOISE_WEIGHT * of_smaller(evidence) ** -0.5
        + _SHARE_WEIGHT * jnp.log(of_smaller(sizes / jnp.maximum(sizes.sum(), 1)))
    )
    exists = members.any(axis=1)
    return jnp.where(jnp.triu(exists[:, None] & exists, 1), likeness, -jnp.inf)


@partial(jax.jit, static_argnames="max_senses")
def merge(clusters: Clusters, typical_cosine: jax.Array, max_senses: int) -> jax.Array:
    """[clusters] Each cluster's sense, from 0. `typical_cosine` is most words' `mean_cosine`."""
    count, scale = len(clusters.centroids), jnp.clip(jnp.nan_to_num(typical_cosine), *_SCALE_LIMITS)
    cosines = clusters.centroids @ clusters.centroids.T / scale

    def merge_closest(groups: jax.Array, _: None) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
        likeness = _likeness(groups, cosines, clusters)
        kept, absorbed = jnp.divmod(jnp.argmax(likeness), count)
        return jnp.where(groups == absorbed, kept, groups), (groups, likeness.max())

    _, (levels, likeness) = lax.scan(merge_closest, jnp.arange(count), length=count - 1)
    can_stop = (likeness < _DISTINCT_BELOW) & (count - jnp.arange(count - 1) <= max_senses)
    is_ambiguous = (likeness.min() < _AMBIGUOUS_BELOW) & can_stop.any()
    groups = jnp.where(is_ambiguous, levels[jnp.argmax(can_stop)], 0)
    return (jnp.cumsum(groups == jnp.arange(count)) - 1)[groups]
