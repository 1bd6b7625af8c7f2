"""Place words on a plane by t-SNE (van der Maaten and Hinton, 2008). For a thousand at most."""

import numpy as np

from jaxemb.algorithms.arrays import unit

_PERPLEXITY = 15
_STEPS, _EXAGGERATED_STEPS = 350, 80


def word_map(vectors: np.ndarray) -> np.ndarray:
    """[n, 2] Places from 0 to 1, at which words lie near their neighbours."""
    units, size = unit(vectors - vectors.mean(axis=0)), len(vectors)
    affinities = _affinities(units @ units.T)
    places = np.random.default_rng(0).normal(0, 1e-2, (size, 2)).astype(np.float32)
    velocity, ones = np.zeros_like(places), np.ones((size, 1), np.float32)
    for step in range(_STEPS):
        squares = (places**2).sum(axis=1, keepdims=True)
        # 1 + |a - b|², as one product.
        kernel = np.hstack([places, 1 + squares, ones]) @ np.hstack([-2 * places, ones, squares]).T
        np.reciprocal(kernel, out=kernel)
        np.fill_diagonal(kernel, 0)
        exaggeration = 6 if step < _EXAGGERATED_STEPS else 1
        forces = kernel * (-1 / (exaggeration * (kernel @ ones).sum() + 1e-30))
        forces += affinities
        forces *= kernel
        velocity = 0.8 * velocity - size * (forces @ ones * places - forces @ places)
        places += velocity
    return (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)


def _affinities(cosines: np.ndarray) -> np.ndarray:
    """Each word's softmax over the others, at the sharpness that gives it the perplexity."""
    others = 1 - np.eye(len(cosines), dtype=np.float32)
    gaps = others * ((others * (cosines + 1)).max(axis=1, keepdims=True) - cosines - 1)
    log_sharpness = np.full((len(cosines), 1), 3, np.float32)
    for halving in range(12):
        chances = others * np.exp(-np.exp(log_sharpness) * gaps)
        chances /= chances.sum(axis=1, keepdims=True) + 1e-30
        entropies = -(chances * np.log(chances + 1e-30)).sum(axis=1, keepdims=True)
        log_sharpness += np.sign(entropies - np.log(_PERPLEXITY)) * 2.0 ** (1 - halving)
    return (chances + chances.T) / (2 * len(cosines))
