"""From the words around an occurrence to a vector, and from that to its senses' probabilities.

Written for any array library: training jits these functions, and queries run them in NumPy.
"""

from collections.abc import Callable

import numpy as np

from jaxemb.algorithms.arrays import Array, unit
from jaxemb.config.senses import ContextConfig, SensesConfig

# Without a floor, whitening would blow up directions that hold nothing but noise.
_VARIANCE_FLOOR = 0.05

Pool = Callable[[Array, Array], Array]
"""From vectors [..., n, dim] and their weights [..., n], zero for no word, to [..., dim]."""


def make_table(inputs: Array, outputs: Array, shares: Array, config: SensesConfig) -> Array:
    """[words, dim] Unit vectors to build contexts from, given the words' shares of all contexts.

    They are centred and whitened, so that the contexts of unrelated words have cosines near zero.
    """
    xp = inputs.__array_namespace__()

    def centred(vectors: Array) -> Array:
        vectors = unit(vectors)
        return unit(vectors - shares @ vectors)

    vectors = centred(centred(inputs) + config.output_weight * centred(outputs))
    variances, axes = xp.linalg.eigh((vectors.T * shares) @ vectors)
    scales = (variances + _VARIANCE_FLOOR * variances.mean()) ** -config.whitening
    return unit(vectors @ (axes * scales))


def weighted_sum(vectors: Array, weights: Array) -> Array:
    return (weights[..., None, :] @ vectors)[..., 0, :]


def embed(table: Array, windows: Array, config: ContextConfig, pool: Pool = weighted_sum) -> Array:
    """[..., dim] Unit contexts of windows [..., 2r + 1] of word ids, with -1 for no word.

    Unless they are `weighted`, a context is the direction of the plain mean, as in Liu and Jiang.
    """
    radius = windows.shape[-1] // 2
    distances = np.abs(np.arange(-radius, radius + 1, dtype=np.float32))
    vectors = table.take(windows, axis=0, mode="clip")
    weights = ((windows >= 0) & (distances > 0)).astype(table.dtype)
    if not config.weighted:
        return unit(pool(vectors, weights))

    nearness = (1 + distances / config.distance_scale) ** -config.distance_power
    weights = weights * nearness * (windows != windows[..., radius, None])
    return embed_words(vectors, weights, vectors[..., radius, :], config, pool)


def embed_words(
    vectors: Array, weights: Array, target: Array, config: ContextConfig, pool: Pool
) -> Array:
    """[..., dim] Words [..., n, dim] as a context of a target [..., dim]: a window, or a gloss."""
    relevance = ((vectors @ target[..., None])[..., 0] + config.relevance_offset).clip(min=0) ** 2
    pooled = pool(vectors, weights * relevance)
    along_target = (pooled * target).sum(axis=-1, keepdims=True) * target
    return unit(pooled - config.target_removed * along_target)


def sense_probabilities(
    contexts: Array, centroids: Array, priors: Array, concentration: float
) -> Array:
    """[n, senses] For contexts [n, dim], under a von Mises-Fisher mixture of clusters.

    `centroids` is [n, clusters, dim]. `priors` [n, clusters, senses] is each cluster's weight in
    the sense that it belongs to, and zero in the others.
    """
    xp = contexts.__array_namespace__()
    likelihoods = xp.exp(concentration * (centroids @ contexts[..., None]))
    odds = (likelihoods * priors).sum(axis=-2)
    return odds / odds.sum(axis=-1, keepdims=True)
