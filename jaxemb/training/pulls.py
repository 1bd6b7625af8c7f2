"""Which vectors fine-tuning pulls together or apart, and how hard."""

from typing import NamedTuple

import numpy as np

from jaxemb.data.lexicon import Relations
from jaxemb.model.model import Model
from jaxemb.model.nearest import pair_cosines

_RELATED_WEIGHT = 0.4
_ANTONYM_REPEATS = 2
# A pair's weight rises from 0 to 1 between these cosines, in deviations above random words'.
_SUPPORT = 0.25, 2.25
_RANDOM_PAIRS = 20_000
_PAIRS_AT_ONCE = 8192


class Pulls(NamedTuple):
    """Pairs [n, 2] of rows of `all_vectors`, each in both orders."""

    together: np.ndarray
    chances: np.ndarray
    """[n] In proportion to how often each is drawn."""
    weights: np.ndarray
    """[n] From 0 to 1."""
    apart: np.ndarray


def plain_pulls(relations: Relations) -> Pulls:
    """The paper's: every pair of synonyms alike."""
    ones = np.ones(len(relations.synonyms), np.float32)
    return Pulls(relations.synonyms, ones, ones, relations.antonyms[:0])


def supported_pulls(
    generator: np.random.Generator, model: Model, units: np.ndarray, relations: Relations
) -> Pulls:
    """Synonyms and related words, weighted by how near their `units` already are."""
    together = np.concatenate([relations.synonyms, relations.related])
    chances = np.repeat([1, _RELATED_WEIGHT], [len(relations.synonyms), len(relations.related)])
    # A word with hundreds of partners must not take all the steps.
    degrees = np.bincount(together[:, 0], chances, len(model)) + 0.5
    chances = chances / degrees[together].prod(axis=1) ** 0.25
    apart = np.concatenate([relations.antonyms] * _ANTONYM_REPEATS + [relations.opposed])
    if model.senses is not None:
        matched, has_senses = _nearest_senses(model, units, together)
        together = np.concatenate([together, matched])
        chances = np.concatenate([chances, chances[has_senses]])
        apart = np.concatenate([apart, _nearest_senses(model, units, apart)[0]])

    drawn = generator.choice(len(model), (_RANDOM_PAIRS, 2), p=model.vocabulary.chances(0.5))
    by_chance = pair_cosines(units, drawn[drawn[:, 0] != drawn[:, 1]])
    deviations = (pair_cosines(units, together) - by_chance.mean()) / (by_chance.std() + 1e-6)
    weights = np.interp(deviations, _SUPPORT, (0, 1))
    return Pulls(together, chances, weights.astype(np.float32), apart)


def _nearest_senses(
    model: Model, units: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the nearest senses in each pair with a split word, and a mask of those pairs."""
    senses = model.require_senses()
    # [words, most senses] A word's last sense fills its spare places.
    width = senses.counts.shape[1]
    rows = np.arange(len(model)).repeat(width).reshape(-1, width)
    numbers = np.minimum(np.arange(width), senses.sizes[:, None] - 1)
    rows[senses.classifier.words] = len(model) + senses.starts[:, None] + numbers

    has_senses = (senses.classifier.slots[pairs] >= 0).any(axis=1)
    matched = []
    for part in np.array_split(pairs[has_senses], 1 + has_senses.sum() // _PAIRS_AT_ONCE):
        first, second = rows[part.T]
        cosines = (units[first] @ units[second].swapaxes(1, 2)).reshape(-1, width * width)
        best, each = np.divmod(cosines.argmax(axis=1), width), np.arange(len(part))
        matched.append(np.stack([first[each, best[0]], second[each, best[1]]], axis=1))
    return np.concatenate(matched), has_senses
