"""One word's senses: cluster its contexts finely, then merge the clusters that are alike.

K-means with as many clusters as senses halves the common sense and misses the rare one. With more
clusters the rare sense gets its own, and it is the last to be merged. A dictionary's glosses anchor
some of the clusters, and hint at which belong together. `vmap` these over words.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms import kmeans
from jaxemb.algorithms.arrays import unit
from jaxemb.config.senses import KMeansConfig, MatchConfig, SensesConfig

# These clusters never start from a gloss: they are for the meanings that the dictionary lacks.
_FREE_CLUSTERS = 4
# A gloss counts as this many contexts, plus this share of all. The text soon outweighs it.
_ANCHOR_WEIGHT, _ANCHOR_SHARE = 5.0, 0.01


class Sample(NamedTuple):
    """Some of a word's occurrences."""

    contexts: jax.Array
    """[n, dim] Unit vectors."""
    passages: jax.Array
    """[n] One over the number of the sample's occurrences in each one's passage; 0 for padding."""
    target: jax.Array
    """[dim] The word's own row of the table."""


class Seeds(NamedTuple):
    """A word's glosses."""

    vectors: jax.Array
    """[glosses, dim] Each as a context of the word; zero for padding."""
    priors: jax.Array
    """[glosses] What is added to a cosine with each."""


class Clusters(NamedTuple):
    """A word's occurrences, clustered."""

    centroids: jax.Array
    """[clusters, dim] Unit vectors, drawn a little towards their glosses."""
    means: jax.Array
    """[clusters, dim] Of the contexts alone. A tight cluster's is long."""
    sizes: jax.Array
    """[clusters] In occurrences."""
    passages: jax.Array
    """[clusters] The same in passages, which is the real evidence: neighbours share their words."""


@partial(jax.jit, static_argnames="config")
def cluster(key: jax.Array, sample: Sample, seeds: Seeds, config: KMeansConfig) -> Clusters:
    """K-means, anchored at the glosses that the most contexts are nearest to."""
    batch = kmeans.Batch(sample.contexts, jnp.sqrt(sample.passages))
    support = kmeans.memberships(kmeans.State(seeds.vectors), batch) @ batch.weights
    anchored = max(0, min(len(support), config.clusters - _FREE_CLUSTERS))
    best = jnp.argsort(jnp.where(seeds.vectors.any(axis=1), -support, 1))[:anchored]
    anchors = seeds.vectors[best] * (_ANCHOR_WEIGHT + _ANCHOR_SHARE * batch.weights.sum())
    anchors = jnp.pad(anchors, [(0, config.clusters - anchored), (0, 0)])
    used = jnp.where(seeds.vectors.any(), config.clusters, config.clusters_without_glosses)
    state = kmeans.fit(key, batch, config, anchors, used)

    members = kmeans.memberships(state, batch)
    sums, weights = (members * batch.weights) @ batch.points, members @ batch.weights
    means = sums / jnp.maximum(weights, 1e-6)[:, None]
    centroids = unit(sums + state.anchors)
    return Clusters(centroids, means, members.sum(axis=1), members @ sample.passages)


def mean_cosine(clusters: Clusters) -> jax.Array:
    """Between the clusters of two occurrences that are in different ones. NaN if none are."""
    weights = jnp.outer(clusters.sizes, clusters.sizes) * (1 - jnp.eye(len(clusters.sizes)))
    directions = unit(clusters.means)
    return jnp.sum(weights * (directions @ directions.T)) / weights.sum()


def _matches(
    directions: jax.Array, seeds: Seeds, scale: jax.Array, config: MatchConfig
) -> jax.Array:
    """[clusters, glosses] The chance that each is that gloss's. The rest is the chance of none."""
    lead = scale * directions @ seeds.vectors.T + seeds.priors - config.matched_above
    odds = jnp.exp(jnp.minimum(config.sharpness * lead, 60)) * seeds.vectors.any(axis=1)
    return odds / (1 + odds.sum(axis=1, keepdims=True))


@partial(jax.jit, static_argnames="config")
def merge(
    clusters: Clusters, target: jax.Array, seeds: Seeds, scale: jax.Array, config: SensesConfig
) -> jax.Array:
    """[clusters] Each cluster's sense, from 0, by average linkage.

    `scale` brings this text's cosines to the level for which the limits are set.
    """
    count, fixed = len(clusters.sizes), config.resolved.senses
    choose = partial(jnp.where, seeds.vectors.any())
    limits = jax.tree.map(choose, vars(config.gloss_limits), vars(config.limits))

    directions = unit(clusters.means)
    matches = _matches(directions, seeds, scale, config.matching)
    kinship = scale * seeds.vectors @ seeds.vectors.T - config.matching.alike_above
    kinship = jnp.where(jnp.eye(len(kinship), dtype=bool), 1 - config.matching.alike_above, kinship)
    unmatched = 1 - matches.sum(axis=1)
    tightness, prominence = jnp.linalg.norm(clusters.means, axis=1), directions @ target
    pairs = (
        scale * directions @ directions.T
        + limits["glosses"] * matches @ kinship @ matches.T
        + limits["unmatched"] * jnp.outer(unmatched, unmatched)
        - limits["prominence"] * scale * jnp.outer(prominence, prominence)
        - limits["tightness"] * (tightness[:, None] + tightness)
    )
    evidence = clusters.passages * (1 + limits["gloss_evidence"] * (1 - unmatched))

    def of_weaker(values: jax.Array) -> jax.Array:
        return jnp.maximum(values[:, None], values)

    def merge_closest(groups: jax.Array, _: None) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
        members = (groups == jnp.arange(count)[:, None]).astype(pairs.dtype)
        sizes = members @ clusters.sizes + 1e-3
        weights, shares = members * clusters.sizes / sizes[:, None], sizes / sizes.sum()
        is_thin = shares < limits["min_share"]
        is_thin |= members @ clusters.passages < limits["min_passages"]
        likeness = (
            weights @ pairs @ weights.T
            + limits["noise"] * of_weaker((members @ evidence + 1e-6) ** -0.5)
            - limits["share"] * of_weaker(-jnp.log(shares))
            + 10 * of_weaker(is_thin)
        )
        exists = members.any(axis=1)
        likeness = jnp.where(jnp.triu(exists[:, None] & exists, 1), likeness, -jnp.inf)
        kept, absorbed = jnp.divmod(jnp.argmax(likeness), count)
        return jnp.where(groups == absorbed, kept, groups), (groups, likeness.max())

    last, (levels, likeness) = lax.scan(merge_closest, jnp.arange(count), length=count - 1)
    if fixed:
        groups = jnp.concatenate([levels, last[None]])[count - fixed]
    else:
        can_stop = count - jnp.arange(count - 1) <= config.max_senses
        can_stop &= likeness < limits["distinct_below"]
        is_ambiguous = (likeness.min() < limits["ambiguous_below"]) & can_stop.any()
        groups = jnp.where(is_ambiguous, levels[jnp.argmax(can_stop)], 0)
    return (jnp.cumsum(groups == jnp.arange(count)) - 1)[groups]
