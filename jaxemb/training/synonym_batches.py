"""Draw the batches of fine-tuning."""

import numpy as np

from jaxemb.algorithms.synonyms import Batch, Words
from jaxemb.data.lexicon import pair_keys
from jaxemb.training.keys import Lottery
from jaxemb.training.pulls import Pulls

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
        self._slots = np.full(len(vectors), -1, np.int32)
        self._slots[self.rows] = np.arange(len(self.rows))
        self._vectors, self._pulls, self._size, self._negatives = vectors, pulls, size, negatives
        # With only antonyms, a batch still needs a pair, which weighs nothing.
        if not len(pulls.together):
            self._pulls = Pulls(pulls.apart, np.ones(1), np.zeros(1, np.float32), pulls.apart)
        self._pairs, self._pool = Lottery(self._pulls.chances), Lottery(word_chances)
        self._synonyms = np.sort(pair_keys(*pulls.together.T))

    def __call__(self, generator: np.random.Generator, rate: np.float32) -> Batch:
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
            rate=rate,
        )

    def words(self, rows: np.ndarray) -> Words:
        return Words(self._vectors.take(rows, axis=0), self._slots[rows])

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
