"""Draw each round's batch from the whole corpus."""

from collections import deque
from collections.abc import Iterator
from typing import Annotated

import jax
import numpy as np

from jaxemb.algorithms.skipgram import packing
from jaxemb.algorithms.skipgram.subwords import CHUNK, on_cpu
from jaxemb.algorithms.skipgram.tiles import Batch
from jaxemb.checks import Range, checked
from jaxemb.data.corpus.encoding import LINE_END_ID
from jaxemb.training.keys import Key, numpy_generator, raw_keys
from jaxemb.training.pretrain.plan import Plan
from jaxemb.training.threads import jit_for_one_core

# The corpus is shuffled in passages. Windows stop at a passage's end, which loses about 1% of the
# pairs at full length; the ends move in each epoch.
_PASSAGE_LENGTHS = (64, 512)
_PASSAGES_PER_ROUND = 256
_pack = jit_for_one_core(packing.pack, static_argnames=("max_tokens", "max_words"))


Text = tuple[np.ndarray, np.ndarray, np.float32]
"""A round's key for subsampling, its passages and its learning rate."""


@checked
def batches(
    key: Key, plan: Plan, first_round: Annotated[int, Range(0, 2**31 - 1)] = 0
) -> Iterator[Batch]:
    """The batch of every round of a run. An epoch's batches hold each token's place once."""
    packer, started = _Packer(plan), deque[tuple[Text, tuple[Batch, jax.Array]]]()
    for text in _texts(key, plan, first_round):
        started.append((text, packer.start(text)))
        # On an accelerator, the newest waits behind a round that is still running.
        if len(started) > (0 if on_cpu() else 1):
            yield packer.finish(*started.popleft())
    yield from (packer.finish(*each) for each in started)


def _texts(key: jax.Array, plan: Plan, first_round: int) -> Iterator[Text]:
    ids, rounds = np.asarray(plan.corpus.ids), plan.rounds_per_epoch
    length = int(np.clip(len(ids) // (rounds * _PASSAGES_PER_ROUND), *_PASSAGE_LENGTHS))
    first_rate = plan.config.values.learning_rate
    passages = -(-(len(ids) // length + 2) // rounds)
    for epoch in range(first_round // rounds, plan.config.epochs):
        generator = numpy_generator(key, epoch)
        starts = np.arange(-generator.integers(length), len(ids), length)
        generator.shuffle(starts)
        seeds = raw_keys(generator, rounds)
        for index, passage_starts in enumerate(np.array_split(starts, rounds)):
            if epoch * rounds + index >= first_round:
                text = _read_passages(ids, passage_starts, passages, length)
                progress = (epoch + (index + 0.5) / rounds) / plan.config.epochs
                yield seeds[index], text, np.float32(first_rate * (1 - progress))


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
        self._decay = jax.device_put(np.float32(plan.config.decay)) if plan.config.decay else None
        self._max_tokens = self._max_words = 0

    def start(self, text: Text) -> tuple[Batch, jax.Array]:
        """As `packing.pack`, which may not have finished."""
        key, ids, rate = text
        if not self._max_tokens:  # What is expected of the first text spares a compilation.
            keep = self._keep
            counts = np.bincount(ids[ids != LINE_END_ID], minlength=len(keep))
            self._grow(int(counts @ keep) + 1, int(np.sum(1 - (1 - keep) ** counts)) + 1)
        limits = {"max_tokens": self._max_tokens, "max_words": self._max_words}
        return _pack(key, self._facts, ids, rate, **limits)

    def finish(self, text: Text, packed: tuple[Batch, jax.Array]) -> Batch:
        """The batch, packed again if it did not fit."""
        batch, words = packed
        if int(batch.size) <= len(batch.tokens) and int(words) <= len(batch.words):
            return batch._replace(decay=self._decay)
        self._grow(int(batch.size), int(words))
        return self.finish(text, self.start(text))

    def _grow(self, tokens: int, words: int) -> None:
        before = self._max_tokens, self._max_words
        self._max_tokens, self._max_words = map(_capacity_for, (tokens, words), before)


def _capacity_for(size: int, capacity: int) -> int:
    """The old capacity if it is enough; else one with room for the spread between rounds."""
    if size <= capacity:
        return capacity
    return -(-int(1.03 * size + 8 * size**0.5) // CHUNK) * CHUNK
