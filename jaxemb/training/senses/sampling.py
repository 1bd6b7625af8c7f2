"""Draw a capped sample of each word's occurrences, in batches of few shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import jax
import numpy as np

from jaxemb.data.corpus import marks
from jaxemb.data.corpus.encoding import sample, split_phrases
from jaxemb.data.corpus.windows import NO_WORD, Windows, is_repeat
from jaxemb.data.ragged import starts_of
from jaxemb.model.query.occurrences import PASSAGE_LENGTH, draw_places, quoter
from jaxemb.training.keys import numpy_generator
from jaxemb.training.senses.plan import Plan

# Every batch has a multiple of this many words.
MIN_BATCH_WORDS = 16
# A word's sample is padded to the cap divided by one of these.
_DIVISORS = (8, 4, 2, 1)
# Fewer words are padded to the cap sooner than their own size is compiled.
_MIN_BUCKET_WORDS = 512
# Outside these shares of capitalised words, a capital does not mark a name.
_CASED_SHARES = (0.02, 0.5)


class WordBatch(NamedTuple):
    """Samples of some words' occurrences."""

    words: np.ndarray
    """[b] -1 for padding."""
    places: np.ndarray
    """[b, n] Ascending."""
    mask: np.ndarray
    """[b, n] False for padding."""

    @property
    def passages(self) -> np.ndarray:
        """[b, n] Each occurrence's passage, numbered from 0 for each word."""
        return np.cumsum(np.diff(self.places // PASSAGE_LENGTH, prepend=-1) != 0, axis=1) - 1


class Sampler:
    """Finds words in the text read word by word, and phrases in the text with those joined.

    So `bank` keeps its occurrences in `river bank`.
    """

    def __init__(self, key: jax.Array, plan: Plan, radius: int) -> None:
        corpus, self._key, self._config = plan.corpus, key, plan.config
        readings = [split_phrases(corpus), *[corpus] * corpus.has_phrases]
        readings = [sample(reading, plan.max_words) for reading in readings]
        self.total_words, self._is_phrase = readings[0].total_words, corpus.vocabulary.is_phrase
        self.counts = np.where(self._is_phrase, readings[-1].counts, readings[0].counts)

        is_kept = np.arange(len(self.counts) + 1) >= plan.skipped  # The last is for a line's end.
        is_kept[plan.request.listed] = True
        parts, capitals, quotable = [], [], []
        for reading in readings:
            kept = is_kept[reading.ids]
            parts.append(reading.ids.compress(kept))
            quotable += [(reading.ids, kept)] * bool(self._config.examples)
            given = np.zeros(len(kept), np.uint8) if reading.marks is None else reading.marks
            capitals.append(given.compress(kept) & marks.CAPITAL > 0)
        self.text, self._joined_from = Windows(np.concatenate(parts), radius), len(parts[0])
        self.quote = quoter(*map(np.concatenate, zip(*quotable, strict=True))) if quotable else None
        low, high = _CASED_SHARES
        self.capitals = np.concatenate(capitals) if low < capitals[0].mean() < high else None

    def batches(self, words: np.ndarray, same_size: bool = False) -> list[WordBatch]:
        """A word's sample does not depend on which others are asked for."""
        cap = -(-self._config.max_occurrences // _DIVISORS[0]) * _DIVISORS[0]
        chances = np.zeros(len(self.counts))
        chances[words] = self._config.max_occurrences / np.maximum(self.counts[words], 1)
        owners, places = draw_places(numpy_generator(self._key), self.text.ids, chances)
        is_own_reading = self._is_phrase[owners] == (places >= self._joined_from)
        owners, places = owners[is_own_reading], places[is_own_reading]
        sizes = np.bincount(owners, minlength=1)
        starts = starts_of(sizes)
        buckets = np.searchsorted(cap // np.array(_DIVISORS[:-1]), sizes)
        is_few = np.bincount(buckets, sizes > 0)[buckets] < _MIN_BUCKET_WORDS
        buckets[is_few | same_size] = len(_DIVISORS) - 1

        def batches(words: np.ndarray, divisor: int) -> Iterator[WordBatch]:
            size, per_batch = cap // divisor, MIN_BATCH_WORDS * divisor
            padded = np.pad(words, (0, -len(words) % per_batch), constant_values=NO_WORD)
            for batch in padded.reshape(-1, per_batch):
                mask = (np.arange(size) < sizes[batch, None]) & (batch[:, None] != NO_WORD)
                yield WordBatch(batch, places[(starts[batch, None] + np.arange(size)) * mask], mask)

        return [
            batch
            for bucket, divisor in enumerate(_DIVISORS)
            for batch in batches(np.flatnonzero((buckets == bucket) & (sizes > 0)), divisor)
        ]

    def read(self, batch: WordBatch) -> tuple[np.ndarray, np.ndarray]:
        """The batch's windows [b, n, width], and `Sample.passages` [b, n] for them."""
        windows = self.text.at(batch.places)
        if self._config.resolved.plain_kmeans:
            return windows, batch.mask.astype(np.float32)
        is_used = batch.mask & ~is_repeat(windows)
        passages = batch.passages + batch.mask.shape[1] * np.arange(len(windows))[:, None]
        sizes = np.bincount(passages.ravel(), is_used.ravel())[passages]
        return windows, (is_used / np.maximum(sizes, 1)).astype(np.float32)
