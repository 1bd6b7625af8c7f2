"""Draw a capped sample of each word's occurrences, in batches of few shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import jax
import numpy as np

from jaxemb.data.corpus import marks
from jaxemb.data.corpus.encoding import Corpus, sample, split_phrases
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

# Whether a token has a capital, and whether the English word before it leads to a noun or a verb.
CUES = np.array([1, 2, 4], np.uint8)
CAPITAL, AS_NOUN, AS_VERB = CUES
_LEADING = {
    AS_NOUN: "the a an its his their our my your each every another of",
    AS_VERB: "to will would can could may might must should not i we you he she they who which",
}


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
        kept = [is_kept[reading.ids] for reading in readings]
        parts = list(map(np.compress, kept, (reading.ids for reading in readings)))
        self.text, self._joined_from = Windows(np.concatenate(parts), radius), len(parts[0])
        self.cues = np.concatenate(list(map(np.compress, kept, map(_cues, readings))))
        """[text] Bits that say how each token is used."""
        low, high = _CASED_SHARES
        self.has_case = bool(
            low < np.mean(self.cues[:: 1 + len(self.cues) // 10**6] & CAPITAL) < high
        )
        self.quote = None
        if self._config.examples:
            self.quote = quoter(
                np.concatenate([each.ids for each in readings]), np.concatenate(kept)
            )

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


def _cues(corpus: Corpus) -> np.ndarray:
    leads = np.zeros(len(corpus.vocabulary) + 1, np.uint8)
    for cue, words in _LEADING.items():
        leads[corpus.vocabulary.encode(words.split())] = cue
    leads[NO_WORD] = 0
    cues = np.append(np.uint8(0), leads[corpus.ids[:-1]])
    if corpus.marks is None:
        return cues
    return cues * (corpus.marks & marks.BREAK == 0) | (corpus.marks & marks.CAPITAL > 0)
