"""Draw each round's batch from the whole corpus."""

from collections.abc import Iterator

import jax
import numpy as np

from jaxemb.algorithms.skipgram import packing
from jaxemb.algorithms.skipgram.indexing import CHUNK
from jaxemb.algorithms.skipgram.tiles import Batch
from jaxemb.data.corpus.encoding import LINE_END_ID
from jaxemb.training.keys import numpy_generator, raw_keys
from jaxemb.training.pretrain.plan import Plan
from jaxemb.training.threads import jit_for_one_core

# The corpus is shuffled in passages. Windows stop at a passage's end, which loses about 1% of the
# pairs at full length; the ends move in each epoch.
_PASSAGE_LENGTHS = (64, 512)
_PASSAGES_PER_ROUND = 256
_pack = jit_for_one_core(packing.pack, static_argnames=("max_tokens", "max_words"))


def batches(key: jax.Array, plan: Plan, first_round: int = 0) -> Iterator[Batch]:
    """The batch of every round of a run. An epoch's batches hold each token's place once."""
    ids, rounds = np.asarray(plan.corpus.ids), plan.rounds_per_epoch
    length = int(np.clip(len(ids) // (rounds * _PASSAGES_PER_ROUND), *_PASSAGE_LENGTHS))
    packer, passages = _Packer(plan), -(-(len(ids) // length + 2) // rounds)
    for epoch in range(first_round // rounds, plan.config.epochs):
        generator = numpy_generator(key, epoch)
        starts = np.arange(-generator.integers(length), len(ids), length)
        generator.shuffle(starts)
        seeds = raw_keys(generator, rounds)
        for index, passage_starts in enumerate(np.array_split(starts, rounds)):
            if epoch * rounds + index >= first_round:
                text = _read_passages(ids, passage_starts, passages, length)
                progress = (epoch + (index + 0.5) / rounds) / plan.config.epochs
                yield packer.pack(seeds[index], text, plan.config.learning_rate * (1 - progress))


def _read_passages(ids: np.ndarray, starts: np.ndarray, most: int, length: int) -> np.ndarray:
    """The passages, joined, with a line end after each and in all the room that is left."""
    text = np.full((most, length + 1), LINE_END_ID, np.int32)
    for passage, start in zip(text, starts.tolist(), strict=False):
        part = ids[max(0, start) : start + length]
        passage[: len(part)] = part
    return text.ravel()


class _Packer:
    """Chooses the shapes of batches. They only ever grow, so a run compiles about once."""

    def __init__(self, plan: Plan) -> None:
        order = np.argsort(-plan.rows.lengths, kind="stable").astype(np.int32)
        arrays = (
            plan.keep_probabilities,
            plan.noise_weights,
            order,
            np.argsort(order).astype(np.int32),
        )
        self._facts = packing.WordFacts(*jax.device_put(arrays))
        self._keep = plan.keep_probabilities
        self._max_tokens = self._max_words = 0

    def pack(self, key: np.ndarray, text: np.ndarray, rate: float) -> Batch:
        if not self._max_tokens:  # What is expected of the first text spares a compilation.
            keep = self._keep
            counts = np.bincount(text[text != LINE_END_ID], minlength=len(keep))
            self._grow(int(counts @ keep) + 1, int(np.sum(1 - (1 - keep) ** counts)) + 1)
        while True:
            limits = {"max_tokens": self._max_tokens, "max_words": self._max_words}
            batch, words = _pack(key, self._facts, text, np.float32(rate), **limits)
            if not self._grow(int(batch.size), int(words)):
                return batch

    def _grow(self, tokens: int, words: int) -> bool:
        before = self._max_tokens, self._max_words
        self._max_tokens, self._max_words = map(_capacity_for, (tokens, words), before)
        return before != (self._max_tokens, self._max_words)


def _capacity_for(size: int, capacity: int) -> int:
    """The old capacity if it is enough; else one with room for the spread between rounds."""
    if size <= capacity:
        return capacity
    return -(-int(1.03 * size + 8 * size**0.5) // CHUNK) * CHUNK
