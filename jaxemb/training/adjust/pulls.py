"""Which vectors fine-tuning pulls together or apart, how hard, and in what batches."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from jaxemb.algorithms.synonyms import Batch, Words
from jaxemb.config.adjust import FinetuneConfig
from jaxemb.data.lexicon.relations import Lexicon, Relations, pair_keys, relate, relate_enough
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.errors import UnsuitableError
from jaxemb.model.model import Model
from jaxemb.model.query.nearest import pair_cosines
from jaxemb.training.keys import Lottery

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


def gather_relations(model: Model, lexicon: Lexicon | None, config: FinetuneConfig) -> Relations:
    """The pairs of a lexicon, by default WordNet, and the sure pairs of the model's thesaurus."""
    vocabulary, given = model.vocabulary, lexicon or wordnet_lexicon()
    own = model.thesaurus.lexicon() if model.thesaurus and config.thesaurus else Lexicon()
    try:
        relations = relate_enough(given, vocabulary)
    except UnsuitableError:
        if lexicon is None and len((relations := relate(own, vocabulary)).synonyms):
            return relations  # The text is in a language or a field that WordNet lacks.
        raise
    if given is not wordnet_lexicon() and (
        lacking := sorted(t for t in given.words if t not in model)
    ):
        phrases = sum(" " in term or "_" in term for term in lacking)
        warnings.warn(
            f"{len(lacking):,} of the lexicon's {len(given.words):,} terms are left out, as the "
            f"model lacks them ({phrases:,} phrases), such as {', '.join(lacking[:3]):.100}",
            stacklevel=2,
        )
    return relate(given + own, vocabulary) if own.synsets else relations


def plain_pulls(relations: Relations) -> Pulls:
    """The paper's: every pair of synonyms alike."""
    ones = np.ones(len(relations.synonyms), np.float32)
    return Pulls(relations.synonyms, ones, ones, relations.antonyms[:0])


def supported_pulls(
    generator: np.random.Generator,
    model: Model,
    units: np.ndarray,
    relations: Relations,
    config: Any,
) -> Pulls:
    """Synonyms and related words, weighted by how near their `units` already are."""
    together = np.concatenate([relations.synonyms, relations.related])
    chances = np.repeat(
        [1, config.related_weight], [len(relations.synonyms), len(relations.related)]
    )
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
    weights = np.interp(deviations, _SUPPORT, (0 if config.weigh_pairs else 1, 1))
    return Pulls(together, chances, weights.astype(np.float32), apart)


def _nearest_senses(
    model: Model, units: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the senses that each pair with a split word means, and a mask of those pairs.

    They are those whose dictionary sense lists the other word, or else the nearest two.
    """
    senses = model.require_senses()
    # [words, most senses] A word's last sense fills its spare places.
    width = senses.counts.shape[1]
    rows = np.arange(len(model)).repeat(width).reshape(-1, width)
    numbers = np.minimum(np.arange(width), senses.sizes[:, None] - 1)
    rows[senses.classifier.words] = len(model) + senses.starts[:, None] + numbers

    has_senses = (senses.classifier.split_index[pairs] >= 0).any(axis=1)
    listed = [
        (row, w) for row, name in enumerate(senses.names, len(model)) if name for w in name.synonyms
    ]
    partners = model.vocabulary.encode([word for _, word in listed])
    named, matched = pair_keys(np.array([row for row, _ in listed], int), partners), []
    for part in np.array_split(pairs[has_senses], 1 + has_senses.sum() // _PAIRS_AT_ONCE):
        first, second = rows[part.T]
        cosines = units[first] @ units[second].swapaxes(1, 2)
        cosines += 2 * np.isin(pair_keys(first, part[:, 1:]), named)[:, :, None]
        cosines += 2 * np.isin(pair_keys(second, part[:, :1]), named)[:, None, :]
        best, each = (
            np.divmod(cosines.reshape(-1, width * width).argmax(axis=1), width),
            np.arange(len(part)),
        )
        matched.append(np.stack([first[each, best[0]], second[each, best[1]]], axis=1))
    return np.concatenate(matched), has_senses


_POOL_SIZE = 256
_PAIRS_PER_ANTONYM = 4
# Only a word whose synonyms fill the pool would need more.
_MAX_REDRAWS = 20


class Sampler:
    """Pairs by their chances, and a pool of negatives by `word_chances`."""

    def __init__(
        self,
        vectors: np.ndarray,
        pulls: Pulls,
        word_chances: np.ndarray,
        size: int,
        negatives: int | None = None,
    ) -> None:
        """With a number of `negatives`, each pair gets its own, and none is a synonym."""
        self.rows = np.unique(np.concatenate([pulls.together, pulls.apart]))
        self._places = np.full(len(vectors), -1, np.int32)
        self._places[self.rows] = np.arange(len(self.rows))
        self._vectors, self._pulls, self._size, self._negatives = vectors, pulls, size, negatives
        # With only antonyms, a batch still needs a pair, which weighs nothing.
        if not len(pulls.together):
            self._pulls = Pulls(pulls.apart, np.ones(1), np.zeros(1, np.float32), pulls.apart)
        self._pairs, self._pool = Lottery(self._pulls.chances), Lottery(word_chances)
        self._synonyms = np.sort(pair_keys(*pulls.together.T))

    def __call__(self, generator: np.random.Generator) -> Batch:
        chosen = self._pairs.draw(generator, self._size)
        pairs, apart = self._pulls.together[chosen].T, self._pulls.apart
        pool = self._pool.draw(generator, _POOL_SIZE)
        antonyms = None
        if len(apart):
            antonyms = self.words(generator.choice(apart, self._size // _PAIRS_PER_ANTONYM).T)
        return Batch(
            synonyms=self.words(pairs),
            weights=self._pulls.weights[chosen],
            pool=self.words(pool),
            negatives=self._pick_negatives(generator, pairs[0], pool),
            antonyms=antonyms,
        )

    def words(self, rows: np.ndarray) -> Words:
        return Words(self._vectors.take(rows, axis=0), self._places[rows])

    def _pick_negatives(
        self, generator: np.random.Generator, words: np.ndarray, pool: np.ndarray
    ) -> np.ndarray | None:
        if self._negatives is None:
            return None
        words = words.repeat(self._negatives)
        picks, open_places = np.empty(len(words), np.int32), np.arange(len(words))
        for _ in range(_MAX_REDRAWS):
            picks[open_places] = generator.integers(len(pool), size=len(open_places))
            first, second = words[open_places], pool[picks[open_places]]
            keys = pair_keys(first, second)
            nearest = self._synonyms.take(np.searchsorted(self._synonyms, keys), mode="clip")
            if not len(open_places := open_places[(nearest == keys) | (first == second)]):
                break
        return picks.reshape(-1, self._negatives)
