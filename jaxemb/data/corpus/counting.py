"""Encode blocks of text, and count their tokens in bounded memory."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.data.memory import POOL, map_ahead
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.data.text.sources import Block
from jaxemb.data.text.tokens import LINE_END, Tokenizer
from jaxemb.errors import JaxembError

# Arrow and NumPy let go of the interpreter, but the tokenizer does not, so more would only wait.
_THREADS = 2


class Encoded(NamedTuple):
    """A block, in ids of its own."""

    tokens: pa.Array
    counts: np.ndarray
    ids: np.ndarray

    def write(self, file: IO[bytes]) -> None:
        _, offsets, text = self.tokens.buffers()
        ends = np.frombuffer(offsets, np.int64, len(self.tokens) + 1)
        for array in ends, np.frombuffer(text, np.uint8, ends[-1]), self.counts, self.ids:
            np.save(file, array)

    @classmethod
    def read(cls, file: IO[bytes]) -> "Encoded":
        ends, text, counts, ids = (np.load(file) for _ in range(4))
        buffers = pa.py_buffer(ends), pa.py_buffer(text)
        return cls(pa.LargeStringArray.from_buffers(len(counts), *buffers), counts, ids)


def encode_blocks(blocks: Iterator[Block], tokenizer: Tokenizer) -> Iterator[Encoded]:
    """Read, and so decompress, each block while other threads encode the ones before it."""
    return map_ahead(lambda block: _encode_block(block, tokenizer), blocks, _THREADS)


def _encode_block(block: Block, tokenizer: Tokenizer) -> Encoded:
    """Arrow finds the distinct space-separated pieces, and Python tokenizes only those."""
    if isinstance(block, str):
        marked = pc.replace_substring(strings([block]), "\n", f" {LINE_END} ", memory_pool=POOL)
        pieces, piece_ids = distinct(pc.ascii_split_whitespace(marked, memory_pool=POOL).flatten())
        spelt, lengths = _tokenize_pieces(pieces, tokenizer)
    else:
        pieces, piece_ids = distinct(strings(block))
        normalized = [tokenizer.normalize(piece) for piece in pieces.to_pylist()]
        spelt = strings([token for token in normalized if token])
        lengths = np.array([bool(token) for token in normalized], np.int64)
    tokens, token_ids = distinct(spelt)
    ids = token_ids[concatenate_ranges(starts_of(lengths)[piece_ids], lengths[piece_ids])]
    return Encoded(tokens, np.bincount(ids, minlength=len(tokens)).astype(np.int32), ids)


def _tokenize_pieces(pieces: pa.Array, tokenizer: Tokenizer) -> tuple[pa.Array, np.ndarray]:
    """All the pieces' tokens, and how many each piece has, from one call of the tokenizer."""
    texts = pieces.to_pylist()
    line_end = pc.index(pieces, LINE_END).as_py()
    if line_end >= 0:
        texts[line_end] = ""
    tokens = strings(tokenizer.tokenize(f" {LINE_END} ".join([*texts, ""])))
    is_mark = pc.equal(tokens, LINE_END).to_numpy(zero_copy_only=False, writable=True)
    marks = np.flatnonzero(is_mark)
    lengths = np.diff(marks, prepend=-1) - 1
    if line_end >= 0:  # That piece's closing mark doubles as its one token.
        is_mark[marks[line_end]], lengths[line_end] = False, 1
    return pc.filter(tokens, ~is_mark, memory_pool=POOL), lengths


def strings(values: list[str]) -> pa.Array:
    try:
        array = pa.array(values, pa.large_string(), memory_pool=POOL)
    except (pa.ArrowException, UnicodeError) as error:
        raise JaxembError(f"texts and tokens must be valid strings: {error}") from None
    if array.null_count:
        raise JaxembError("texts and tokens must be valid strings, not None")
    return array


def distinct(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    encoded = pc.dictionary_encode(strings, memory_pool=POOL)
    return encoded.dictionary, encoded.indices.to_numpy()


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
