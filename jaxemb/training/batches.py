"""Draw each round's batch from the whole corpus."""

from collections.abc import Iterator

import jax
import numpy as np

from jaxemb.algorithms.indexing import CHUNK
from jaxemb.algorithms.tiles import Batch
from jaxemb.data.corpus import LINE_END_ID
from jaxemb.training.keys import numpy_generator
from jaxemb.training.plan import Plan

# The corpus is shuffled in passages. Windows stop at a passage's end, which loses about 1% of the
# pairs at full length; the ends move in each epoch.
_PASSAGE_LENGTHS = (64, 512)
_PASSAGES_PER_ROUND = 256


def batches(key: jax.Array, plan: Plan) -> Iterator[Batch]:
    """The batch of every round of a run. An epoch's batches hold each token's place once."""
    ids, rounds = plan.corpus.ids, plan.rounds_per_epoch
    length = int(np.clip(len(ids) // (rounds * _PASSAGES_PER_ROUND), *_PASSAGE_LENGTHS))
    packer = _Packer(plan)
    for epoch in range(plan.config.epochs):
        generator = numpy_generator(key, epoch)
        starts = generator.permutation(np.arange(-generator.integers(length), len(ids), length))
        parts = zip(np.array_split(starts, rounds), generator.spawn(rounds), strict=True)
        for index, (passage_starts, round_generator) in enumerate(parts):
            text = _read_passages(ids, passage_starts, length)
            progress = (epoch + (index + 0.5) / rounds) / plan.config.epochs
            yield packer.pack(round_generator, text, plan.config.learning_rate * (1 - progress))


def _read_passages(ids: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """The passages, joined, with a line end after each."""
    text = np.full((len(starts), length + 1), LINE_END_ID, np.int32)
    for passage, start in zip(text, starts.tolist(), strict=True):
        part = ids[max(0, start) : start + length]
        passage[: len(part)] = part
    return text.ravel()


class _Packer:
    """Subsamples text and pads it. Shapes only ever grow, so a run compiles about once."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._keep = np.append(plan.keep_probabilities, np.float32(1))  # Index -1 is the line end.
        self._words_by_length = np.argsort(-plan.rows.lengths, kind="stable").astype(np.int32)
        self._word_capacity = self._token_capacity = CHUNK

    def pack(self, generator: np.random.Generator, text: np.ndarray, rate: float) -> Batch:
        text = text.compress(generator.random(len(text), np.float32) < self._keep.take(text))
        places = np.flatnonzero(text != LINE_END_ID)
        text = text.take(places)
        lines = places - np.arange(len(places))  # The line ends so far.

        is_present = np.zeros(len(self._words_by_length), bool)
        is_present[text] = True
        words = self._words_by_length.compress(is_present.take(self._words_by_length))
        local_ids = np.empty(len(is_present), np.int32)
        local_ids[words] = np.arange(len(words))

        self._word_capacity = _capacity_for(len(words), self._word_capacity)
        self._token_capacity = _capacity_for(len(text), self._token_capacity)
        words = _padded(words, self._word_capacity, self._words_by_length[-1])
        arrays = (
            words,
            self._plan.noise_weights.take(words),
            _padded(local_ids.take(text), self._token_capacity, 0),
            _padded(lines, self._token_capacity, 0),
            np.int32(len(text)),
            np.float32(rate),
        )
        return Batch(*jax.device_put(arrays))


def _capacity_for(size: int, capacity: int) -> int:
    """The old capacity if it is enough; else one with room for the spread between rounds."""
    if size <= capacity:
        return capacity
    return -(-int(1.03 * size + 8 * size**0.5) // CHUNK) * CHUNK


def _padded(values: np.ndarray, capacity: int, filler: int) -> np.ndarray:
    padded = np.full(capacity, filler, np.int32)
    padded[: len(values)] = values
    return padded
