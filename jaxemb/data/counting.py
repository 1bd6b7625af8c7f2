"""Count the tokens of any amount of text in bounded memory."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.data.blocks import Encoded, distinct, strings
from jaxemb.data.memory import POOL
from jaxemb.data.tokens import LINE_END

MAX_TOKENS = 8_000_000
# Each merge hashes every known token again, so blocks wait until they hold at least as many.
_MIN_WAITING = 1_000_000


class Tally:
    """Running counts of the blocks that have been written to a file.

    Past `MAX_TOKENS` distinct tokens, the rarest are forgotten. The others are counted again from
    the file, so every count that is reported is exact.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self.tokens, self.counts, self.total = strings([LINE_END]), np.zeros(1, np.int64), 0
        self._file, self._group_sizes, self._has_forgotten = file, list[int](), False

    def add(self, blocks: Iterable[Encoded]) -> None:
        waiting: list[tuple[pa.Array, np.ndarray]] = []
        for block in blocks:
            block.write(self._file)
            waiting.append((block.tokens, block.counts))
            if sum(len(counts) for _, counts in waiting) > max(_MIN_WAITING, len(self.counts) // 2):
                self._merge(waiting)
                waiting = []
        self._merge(waiting)

    def _merge(self, waiting: list[tuple[pa.Array, np.ndarray]]) -> None:
        self._group_sizes.append(len(waiting))
        tokens, counts = zip((self.tokens, self.counts), *waiting, strict=True)
        self.tokens, ids = distinct(pa.concat_arrays(tokens, POOL))
        before = self.counts.sum()
        self.counts = np.bincount(ids, np.concatenate(counts)).astype(np.int64)
        self.counts[0] = 0  # The line end.
        self.total += int(self.counts.sum() - before)
        if len(self.counts) > MAX_TOKENS:
            place = len(self.counts) - 3 * MAX_TOKENS // 4
            kept = self.counts > np.partition(self.counts, place)[place]
            kept[0], self._has_forgotten = True, True
            self.tokens, self.counts = self.tokens.filter(kept), self.counts[kept]

    def frequent(self, min_count: int) -> pa.Array:
        """The tokens that occur this often, most frequent first."""
        tokens, counts = self.tokens[1:], self.counts[1:]
        if self._has_forgotten:
            counts = np.zeros_like(counts)
            for _ in self.rewrite(tokens, counts, -1, -1):
                pass
        places = np.flatnonzero(counts >= min_count)
        return tokens.take(places[np.argsort(-counts[places], kind="stable")])

    def rewrite(
        self, words: pa.Array, counts: np.ndarray, line_end: int, other: int
    ) -> Iterator[np.ndarray]:
        """Each block in the places of `words`, whose occurrences are added to `counts`."""
        known = pa.concat_arrays([words, strings([LINE_END])], POOL)
        places = np.append(np.arange(len(words)), [line_end, other]).astype(np.int32)
        self._file.seek(0)
        for size in filter(None, self._group_sizes):
            start = self._file.tell()
            tokens = pa.concat_arrays([Encoded.read(self._file).tokens for _ in range(size)], POOL)
            ids = places[
                pc.index_in(tokens, known, memory_pool=POOL).fill_null(len(known)).to_numpy()
            ]
            self._file.seek(start)
            for _ in range(size):
                block = Encoded.read(self._file)
                own, ids = ids[: len(block.counts)], ids[len(block.counts) :]
                counts[own[own >= 0]] += block.counts[own >= 0]
                yield own[block.ids]
