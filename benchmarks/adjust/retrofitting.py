"""The two usual ways to put a lexicon into vectors, as controls for fine-tuning."""

import numpy as np

from jaxemb import Model
from jaxemb.algorithms.arrays import unit
from jaxemb.data.lexicon.relations import Relations
from jaxemb.model.query.nearest import nearest_words

_NEIGHBORS = 10


def retrofit(model: Model, pairs: np.ndarray, iterations: int = 10) -> Model:
    """Faruqui et al. (2015): each word goes halfway between its start and its partners' mean."""
    start = unit(np.asarray(model.vectors))
    vectors = start.copy()
    pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
    words, firsts, degrees = np.unique(pairs[:, 0], return_index=True, return_counts=True)
    for _ in range(iterations):
        means = np.add.reduceat(vectors[pairs[:, 1]], firsts) / degrees[:, None]
        vectors[words] = (start[words] + means) / 2
    return Model(model.vocabulary, vectors)


def counter_fit(model: Model, relations: Relations, iterations: int = 20) -> Model:
    """Mrkšić et al. (2016): attract synonyms, repel antonyms, and keep neighbours as near.

    As in their code, a word takes the mean of its updates, at a rate of 0.1. Its neighbours are
    its 10 nearest, since their radius of 0.2 was set for other vectors.
    """
    vectors = unit(np.asarray(model.vectors))
    words = np.unique(np.concatenate([relations.synonyms, relations.antonyms]))
    others, started_at = nearest_words(model, words, _NEIGHBORS)
    neighbors = np.stack([words.repeat(_NEIGHBORS), others.ravel()], axis=1)
    pairs = np.concatenate([relations.synonyms, relations.antonyms, neighbors, neighbors[:, ::-1]])
    sizes = [len(relations.synonyms), len(relations.antonyms), 2 * len(neighbors)]
    signs = np.repeat(np.array([1, -1, 1], np.float32), sizes)
    targets = np.concatenate([np.repeat([1, 0], sizes[:2]), np.tile(started_at.ravel(), 2)])
    for _ in range(iterations):
        own, other = vectors[pairs.T]
        cosines = np.einsum("nd,nd->n", own, other)
        active = signs * (targets - cosines) > 1e-6
        steps = signs[active, None] * (other[active] - cosines[active, None] * own[active])
        totals = np.zeros_like(vectors)
        np.add.at(totals, pairs[active, 0], steps)
        counts = np.bincount(pairs[active, 0], minlength=len(vectors)).clip(min=1)
        vectors = unit(vectors + np.float32(0.1) * totals / counts[:, None].astype(np.float32))
    return Model(model.vocabulary, vectors)
