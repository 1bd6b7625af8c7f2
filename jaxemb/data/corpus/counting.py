"""Read a source into the ids of all its tokens, and count them in bounded memory."""

import mmap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.config.text import Reading
from jaxemb.data.corpus.marks import BREAK, CAPITAL, UPPER, marks_in
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.memory import POOL, map_ahead, scratch_file, spool
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.data.text.sources import Block, Source, read_blocks
from jaxemb.data.text.tokens import LINE_END, Tokenizer
from jaxemb.errors import JaxembError

LINE_END_ID, RARE_ID = -1, -2
MAX_TOKENS = 8_000_000
IDS_AT_ONCE = 1 << 19
# Each merge hashes every known token again, so blocks wait until they hold at least as many.
_MIN_WAITING = 1_000_000
# Arrow and NumPy let go of the interpreter, but the tokenizer does not, so more would only wait.
_THREADS = 2

# Runs far longer than a word, in scripts that put no spaces between words.
_UNSEGMENTED = r"[\p{Han}\p{Hiragana}]{5}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
_MAX_UNSEGMENTED_SHARE = 1 / 3

Part = tuple[np.ndarray, np.ndarray]
"""Ids, and their marks."""


@dataclass(frozen=True, eq=False)
class Text:
    """A source as it was read: word by word, with its rare words in their places."""

    tokenizer: Tokenizer
    tokens: pa.Array
    """The distinct ones, most frequent first."""
    counts: np.ndarray
    ids: np.ndarray
    """int32, memory-mapped. -1 ends each line, and -2 is a token too rare to be remembered."""
    marks: np.ndarray
    """[ids] uint8. See `marks.py`."""
    total_words: int

    def parts(self) -> Iterator[Part]:
        """The ids and marks in pieces, which end at a break if one is near."""
        start = 0
        while start < len(self.ids):
            end = start + IDS_AT_ONCE
            near = slice(end, end + IDS_AT_ONCE // 8)
            if len(is_break := (self.ids[near] < 0) | (self.marks[near] & BREAK > 0)):
                end += int(is_break.argmax())
            yield np.asarray(self.ids[start:end]), np.asarray(self.marks[start:end])
            start = end
            release_pages(self.ids, self.marks)

    def ids_in(self, vocabulary: Vocabulary) -> np.ndarray:
        """[tokens] Each one's id in a vocabulary, or -2."""
        if vocabulary.tokenizer != self.tokenizer:
            ids = vocabulary.encode(self.tokens.to_pylist())
            return np.where(ids < 0, np.int32(RARE_ID), ids)
        return places_in(self.tokens, strings(list(vocabulary.words)))


def read_text(source: Source, tokenizer: Tokenizer, reading: Reading = Reading()) -> Text:
    """Read, and so decompress, each block while other threads encode the ones before it."""
    blocks = read_blocks(source, reading)
    with scratch_file() as file:
        tally = _Tally(file)
        tally.add(map_ahead(lambda block: _encode_block(block, tokenizer), blocks, _THREADS))
        if not tally.total:
            raise JaxembError("the corpus is empty: it holds no words")
        text = tally.finish(tokenizer)
    if not tally.was_split:
        _require_segmented(text.tokens, text.counts)
    return text


def spool_marked(parts: Iterable[Part]) -> Part:
    """The parts, joined, as read-only memory maps."""
    with scratch_file() as file:
        ids = spool(ids for ids, marks in parts if file.write(marks.data))
        file.flush()
        return ids, np.memmap(file, np.uint8, "r") if len(ids) else np.empty(0, np.uint8)


def release_pages(*arrays: np.ndarray) -> None:
    """Pages of a map that have been read would go on counting as this process's memory."""
    for array in arrays:
        if isinstance(array.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            array.base.madvise(mmap.MADV_DONTNEED)


def renumbering(new_ids: np.ndarray) -> np.ndarray:
    """A table from ids to `new_ids`, in which -1 and -2 stay as they are."""
    return np.append(new_ids, (RARE_ID, LINE_END_ID)).astype(np.int32)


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


def places_in(tokens: pa.Array, known: pa.Array) -> np.ndarray:
    """[tokens] Each one's place among the `known`, or -2."""
    return np.array(pc.index_in(tokens, known, memory_pool=POOL).fill_null(RARE_ID))


def matching(tokens: pa.Array, pattern: str) -> np.ndarray:
    """[tokens] Which hold a match of a regular expression."""
    return np.array(pc.match_substring_regex(tokens, pattern))


def to_arrays(tokens: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Strings as their offsets and their bytes."""
    _, offsets, text = tokens.buffers()
    ends = np.frombuffer(offsets, np.int64, len(tokens) + 1)
    return ends, np.frombuffer(text, np.uint8, ends[-1])


def from_arrays(ends: np.ndarray, text: np.ndarray) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(text))


class _Encoded(NamedTuple):
    """A block, in ids of its own."""

    tokens: pa.Array
    counts: np.ndarray
    ids: np.ndarray
    marks: np.ndarray
    """[ids + 1] The last is for the next block's first token."""
    was_split: bool


def _encode_block(block: Block, tokenizer: Tokenizer) -> _Encoded:
    """Arrow finds the distinct space-separated pieces, and only those are tokenized."""
    if isinstance(block, str):
        marked = pc.replace_substring(strings([block]), "\n", f" {LINE_END} ", memory_pool=POOL)
        pieces, piece_ids = distinct(pc.ascii_split_whitespace(marked, memory_pool=POOL).flatten())
    else:
        pieces, piece_ids = distinct(strings(block))
    spell = _cut_pieces if isinstance(block, str) and tokenizer.split == "words" else _keep_pieces
    spelt, firsts, sizes, before, after = spell(pieces, tokenizer)
    tokens, token_ids = distinct(spelt)

    capitals = np.array(pc.not_equal(pieces, pc.utf8_lower(pieces))) * CAPITAL
    has_capital = np.flatnonzero(capitals)
    capitals[has_capital] |= matching(pieces.take(has_capital), r"[\pL\pN]\p{Lu}") * UPPER
    # Nearly every piece has one token. The others' places are mended afterwards.
    piece_ids = piece_ids.astype(np.intp)
    picks, marks = firsts.take(piece_ids), capitals.take(piece_ids)
    odd = np.flatnonzero((sizes != 1).take(piece_ids))
    after, odd_sizes = after.take(piece_ids), sizes[piece_ids[odd]]
    marks = np.append(marks, np.uint8(0))
    marks[1:] |= after
    if len(odd):
        repeats = np.ones(len(marks), np.intp)
        repeats[odd] = odd_sizes
        starts = odd + starts_of(odd_sizes - 1)
        breaks = marks[odd] & BREAK
        marks[odd] ^= breaks
        picks, marks = np.repeat(picks, repeats[:-1]), np.repeat(marks, repeats)
        np.bitwise_or.at(marks, starts, breaks)
        steps = concatenate_ranges(np.zeros_like(odd_sizes), odd_sizes)
        picks[np.repeat(starts, odd_sizes) + steps] += steps
    marks[:-1] |= before.take(picks)
    ids = token_ids.take(picks)
    counts = np.bincount(ids, minlength=len(tokens)).astype(np.int32)
    return _Encoded(tokens, counts, ids, marks, not isinstance(block, str) and len(ids) > 0)


class _Spelt(NamedTuple):
    """The tokens of some pieces of text."""

    tokens: pa.Array
    firsts: np.ndarray
    """[pieces] Where each one's tokens start."""
    sizes: np.ndarray
    before: np.ndarray
    """[tokens] The marks between each and the start of its piece or the token before it."""
    after: np.ndarray
    """[pieces] The marks after each one's last token."""


def _keep_pieces(pieces: pa.Array, tokenizer: Tokenizer) -> _Spelt:
    """Each is one token. Those in ASCII need only lower case."""
    is_other = pc.invert(pc.string_is_ascii(pieces))
    others = strings(list(map(tokenizer.normalize, pieces.filter(is_other).to_pylist())))
    tokens = pc.ascii_lower(pieces, memory_pool=POOL) if tokenizer.lowercase else pieces
    tokens = pc.replace_with_mask(tokens, is_other, others, memory_pool=POOL)
    is_filled = np.array(pc.not_equal(tokens, ""))
    tokens, sizes = tokens.filter(is_filled), is_filled.astype(np.intp)
    before, after = np.zeros(len(tokens), np.uint8), np.zeros(len(pieces), np.uint8)
    return _Spelt(tokens, starts_of(sizes), sizes, before, after)


def _cut_pieces(pieces: pa.Array, tokenizer: Tokenizer) -> _Spelt:
    """Most are ASCII letters and digits, or those and a stop. One call cuts all the others."""
    words = pc.ascii_rtrim(pieces, ".,", memory_pool=POOL)
    is_plain = np.array(pc.or_(pc.ascii_is_alnum(words), pc.equal(pieces, LINE_END)))
    words, others = words.filter(is_plain), pieces.filter(~is_plain).to_pylist()
    cut = tokenizer.cut(tokenizer.normalize(LINE_END.join([*others, ""])))
    found, gaps = strings(cut[1::2]), marks_in(cut[:-1:2])
    is_end = np.array(pc.equal(found, LINE_END))

    firsts, sizes = np.cumsum(is_plain) - 1, np.ones(len(pieces), np.intp)
    sizes[~is_plain] = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
    firsts[~is_plain] = len(words) + starts_of(sizes[~is_plain])
    after = np.zeros(len(pieces), np.uint8)
    for stop in ".,":
        after |= np.array(pc.ends_with(pieces, stop)) * marks_in([stop])[0]
    after[~is_plain] = gaps[is_end]
    words = pc.ascii_lower(words, memory_pool=POOL) if tokenizer.lowercase else words
    before = np.append(np.zeros(len(words), np.uint8), gaps[~is_end])
    return _Spelt(pa.concat_arrays([words, found.filter(~is_end)]), firsts, sizes, before, after)


class _Tally:
    """Running counts of the blocks that have been written to a file.

    Past `MAX_TOKENS` distinct tokens, the rarest are forgotten. The others are counted again from
    the file, so every count that is reported is exact.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self.tokens, self.counts, self.total = strings([LINE_END]), np.zeros(1, np.int64), 0
        self.was_split = False
        self._file, self._has_forgotten = file, False
        self._groups: list[tuple[int, int]] = []  # How many blocks, and where their tokens are.

    def add(self, blocks: Iterable[_Encoded]) -> None:
        waiting: list[tuple[pa.Array, np.ndarray]] = []
        for block in blocks:
            self._save(np.array(len(block.counts)), block.ids, block.marks)
            self.was_split |= block.was_split
            waiting.append((block.tokens, block.counts))
            if sum(len(counts) for _, counts in waiting) > max(_MIN_WAITING, len(self.counts) // 2):
                self._merge(waiting)
                waiting = []
        self._merge(waiting)

    def _merge(self, waiting: list[tuple[pa.Array, np.ndarray]]) -> None:
        known = len(self.counts)
        tokens, counts = zip((self.tokens, self.counts), *waiting, strict=True)
        self.tokens, ids = distinct(pa.concat_arrays(tokens, POOL))
        if waiting:
            self._groups.append((len(waiting), self._file.tell()))
            spellings = to_arrays(pa.concat_arrays(tokens[1:], POOL))
            self._save(ids[known:], np.concatenate(counts[1:]), *spellings)
        before = self.counts.sum()
        self.counts = np.bincount(ids, np.concatenate(counts)).astype(np.int64)
        self.counts[0] = 0  # The line end.
        self.total += int(self.counts.sum() - before)
        if len(self.counts) > MAX_TOKENS:
            place = len(self.counts) - 3 * MAX_TOKENS // 4
            kept = self.counts > np.partition(self.counts, place)[place]
            kept[0], self._has_forgotten = True, True
            self.tokens, self.counts = self.tokens.filter(kept), self.counts[kept]

    def finish(self, tokenizer: Tokenizer) -> Text:
        """The text, with its tokens numbered by frequency."""
        if self._has_forgotten:
            self.counts[:] = 0
            for _, place in self._groups:
                ids, counts = self._read_group(place)
                np.add.at(self.counts, ids[ids > 0], counts[ids > 0])
        order = 1 + np.argsort(-self.counts[1:], kind="stable")
        ranks = np.full(len(self.counts), LINE_END_ID, np.int32)
        ranks[order] = np.arange(len(order))
        ids, marks = spool_marked(self._read_blocks(ranks))
        return Text(tokenizer, self.tokens.take(order), self.counts[order], ids, marks, self.total)

    def _read_blocks(self, ranks: np.ndarray) -> Iterator[Part]:
        start, carried = 0, np.uint8(0)
        for blocks, place in self._groups:
            new_ids = renumbering(ranks)[self._read_group(place)[0]]
            end = self._file.tell()
            self._file.seek(start)
            for _ in range(blocks):
                size, ids, marks = self._load(3)
                marks[0] |= carried
                yield new_ids.take(ids), marks[:-1]
                new_ids, carried = new_ids[size:], marks[-1]
            start = end

    def _read_group(self, place: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids and counts of some blocks' tokens. Forgetting changes the ids that were saved."""
        self._file.seek(place)
        ids, counts, *spellings = self._load(4)
        return places_in(
            from_arrays(*spellings), self.tokens
        ) if self._has_forgotten else ids, counts

    def _save(self, *arrays: np.ndarray) -> None:
        for array in arrays:
            np.save(self._file, array)

    def _load(self, count: int) -> list[np.ndarray]:
        return [np.load(self._file) for _ in range(count)]


def _require_segmented(tokens: pa.Array, counts: np.ndarray) -> None:
    characters = pc.utf8_length(tokens).to_numpy() * counts
    unsegmented = matching(tokens, _UNSEGMENTED)
    if characters[unsegmented].sum() > _MAX_UNSEGMENTED_SHARE * characters.sum():
        example = tokens[int(unsegmented.argmax())].as_py()[:20]
        raise JaxembError(
            f"the text has no spaces between its words (as in {example!r}); segment it first, "
            "for example with jieba, MeCab or ICU, and give the words as lists of tokens"
        )
