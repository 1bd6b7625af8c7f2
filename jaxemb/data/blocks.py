"""Encode blocks of text, each in token ids of its own, and keep them on disk."""

from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.data.ahead import map_ahead
from jaxemb.data.memory import POOL
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.data.sources import Block
from jaxemb.data.tokens import LINE_END, Tokenizer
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
