"""Encode text, once, into a compact array of word ids."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.data.memory import POOL, release_freed_memory
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.data.sources import Block, Source, read_blocks
from jaxemb.data.tokens import LINE_END, Tokenizer
from jaxemb.data.vocabulary import Vocabulary
from jaxemb.errors import JaxembError, require_at_least

LINE_END_ID = -1
MIN_COUNT = 5
_RARE_ID = -2

# Runs far longer than a word, in scripts that put no spaces between words.
_UNSEGMENTED = r"[\p{Han}\p{Hiragana}]{5}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
_MAX_UNSEGMENTED_SHARE = 1 / 3
# A list of single words still has a few lines such as `and/or`, so the limit cannot be zero.
_MIN_PAIRED_SHARE = 0.05
_MIN_KNOWN_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Corpus:
    """Text as word ids."""

    vocabulary: Vocabulary
    ids: np.ndarray
    """int32, in reading order, with -1 after each line. Rare words are left out."""
    total_words: int
    """Words read, rare ones included."""
    min_count: int


class _Encoded(NamedTuple):
    """A block, in ids of its own."""

    tokens: pa.Array
    counts: np.ndarray
    ids: np.ndarray


def encode_corpus(
    source: Source,
    *,
    tokenizer: Tokenizer = Tokenizer(),
    min_count: int = MIN_COUNT,
    vocabulary: Vocabulary | None = None,
    column: str | None = None,
    max_documents: int | None = None,
) -> Corpus:
    """Read a source once, and keep the words that occur at least `min_count` times.

    `source` is a path (a file, a folder, `-` or `hf:OWNER/NAME`), a `Dataset`, or an iterable of
    paths, texts, records or token lists. `column` names the text in tables and records. Ready
    tokens are normalised but never split. A model's `vocabulary` takes the place of `tokenizer`
    and `min_count`: its words are kept, with its ids.
    """
    if vocabulary is not None:
        whole = encode_corpus(
            source,
            tokenizer=vocabulary.tokenizer,
            min_count=1,
            column=column,
            max_documents=max_documents,
        )
        return in_vocabulary(whole, vocabulary)
    require_at_least(
        1, min_count=min_count, max_documents=1 if max_documents is None else max_documents
    )
    blocks = deque(_encode_blocks(read_blocks(source, column, max_documents), tokenizer))
    release_freed_memory()
    merged = pa.concat_arrays([_strings([LINE_END]), *(block.tokens for block in blocks)], POOL)
    tokens, token_ids = _distinct(merged)
    counts = np.bincount(token_ids, np.concatenate([[0], *(block.counts for block in blocks)]))
    counts = counts.astype(np.int64)
    counts[0] = 0  # Token 0 is the line end.
    _require_segmented(tokens, counts)

    frequent = np.flatnonzero(counts >= min_count)
    frequent = frequent[np.argsort(-counts[frequent], kind="stable")]
    _require_words(len(frequent), counts.sum(), min_count)
    word_ids = np.full(len(tokens), _RARE_ID, np.int32)
    word_ids[0] = LINE_END_ID
    word_ids[frequent] = np.arange(len(frequent))

    ids = _join_blocks(blocks, word_ids[token_ids[1:]])
    _require_pairs(ids, counts[frequent].sum())
    vocabulary = Vocabulary(tuple(tokens.take(frequent).to_pylist()), counts[frequent], tokenizer)
    return Corpus(vocabulary, ids, int(counts.sum()), min_count)


def in_vocabulary(corpus: Corpus, vocabulary: Vocabulary) -> Corpus:
    """A corpus in a model's ids, without the words that the model lacks."""
    if corpus.vocabulary.words == vocabulary.words:
        return corpus
    word_ids = vocabulary.encode(corpus.vocabulary.words)
    known = word_ids >= 0
    word_ids[~known] = _RARE_ID
    counts = np.bincount(word_ids[known], corpus.vocabulary.counts[known], len(vocabulary))
    if (share := counts.sum() / corpus.vocabulary.counts.sum()) < _MIN_KNOWN_SHARE:
        raise JaxembError(
            f"the corpus shares almost no words with the model: it knows {share:.0%} of the text. "
            "Use text like that which it was trained on"
        )
    ids = np.append(word_ids, np.int32(LINE_END_ID))[corpus.ids]
    vocabulary = replace(vocabulary, counts=counts.astype(np.int64))
    return replace(corpus, vocabulary=vocabulary, ids=ids[ids != _RARE_ID])


def _encode_blocks(blocks: Iterator[Block], tokenizer: Tokenizer) -> Iterator[_Encoded]:
    """Read, and so decompress, each block while another thread encodes the one before it."""
    with ThreadPoolExecutor(1) as pool:
        pending: deque[Future[_Encoded]] = deque()
        for block in blocks:
            pending.append(pool.submit(_encode_block, block, tokenizer))
            if len(pending) > 1:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _encode_block(block: Block, tokenizer: Tokenizer) -> _Encoded:
    """Arrow finds the distinct space-separated pieces, and Python tokenizes only those."""
    if isinstance(block, str):
        marked = pc.replace_substring(_strings([block]), "\n", f" {LINE_END} ", memory_pool=POOL)
        pieces, piece_ids = _distinct(pc.ascii_split_whitespace(marked, memory_pool=POOL).flatten())
        spelt, lengths = _tokenize_pieces(pieces, tokenizer)
    else:
        pieces, piece_ids = _distinct(_strings(block))
        normalized = [tokenizer.normalize(piece) for piece in pieces.to_pylist()]
        spelt = _strings([token for token in normalized if token])
        lengths = np.array([bool(token) for token in normalized], np.int64)
    tokens, token_ids = _distinct(spelt)
    ids = token_ids[concatenate_ranges(starts_of(lengths)[piece_ids], lengths[piece_ids])]
    return _Encoded(tokens, np.bincount(ids, minlength=len(tokens)).astype(np.int32), ids)


def _tokenize_pieces(pieces: pa.Array, tokenizer: Tokenizer) -> tuple[pa.Array, np.ndarray]:
    """All the pieces' tokens, and how many each piece has, from one call of the tokenizer."""
    texts = pieces.to_pylist()
    line_end = pc.index(pieces, LINE_END).as_py()
    if line_end >= 0:
        texts[line_end] = ""
    tokens = _strings(tokenizer.tokenize(f" {LINE_END} ".join([*texts, ""])))
    is_mark = pc.equal(tokens, LINE_END).to_numpy(zero_copy_only=False, writable=True)
    marks = np.flatnonzero(is_mark)
    lengths = np.diff(marks, prepend=-1) - 1
    if line_end >= 0:  # That piece's closing mark doubles as its one token.
        is_mark[marks[line_end]], lengths[line_end] = False, 1
    return pc.filter(tokens, ~is_mark, memory_pool=POOL), lengths


def _strings(values: list[str]) -> pa.Array:
    try:
        array = pa.array(values, pa.large_string(), memory_pool=POOL)
    except (pa.ArrowException, UnicodeError) as error:
        raise JaxembError(f"texts and tokens must be valid strings: {error}") from None
    if array.null_count:
        raise JaxembError("texts and tokens must be valid strings, not None")
    return array


def _distinct(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    encoded = pc.dictionary_encode(strings, memory_pool=POOL)
    return encoded.dictionary, encoded.indices.to_numpy()


def _join_blocks(blocks: deque[_Encoded], word_ids: np.ndarray) -> np.ndarray:
    """Rewrite the blocks in word ids, freeing each as it is done."""
    ids = np.empty(sum(len(block.ids) for block in blocks), np.int32)
    size, previous = 0, LINE_END_ID
    while blocks:
        block = blocks.popleft()
        part, word_ids = word_ids[block.ids], word_ids[len(block.tokens) :]
        part = np.concatenate([[previous], part[part != _RARE_ID]], dtype=np.int32)
        previous = part[-1]
        part = part[1:][(part[1:] != LINE_END_ID) | (part[:-1] != LINE_END_ID)]  # No empty lines.
        ids[size : size + len(part)] = part
        size += len(part)
    return ids[:size]


def _require_segmented(tokens: pa.Array, counts: np.ndarray) -> None:
    characters = pc.utf8_length(tokens).to_numpy() * counts
    unsegmented = pc.match_substring_regex(tokens, _UNSEGMENTED).to_numpy(zero_copy_only=False)
    if characters[unsegmented].sum() > _MAX_UNSEGMENTED_SHARE * characters.sum():
        example = tokens[int(unsegmented.argmax())].as_py()[:20]
        raise JaxembError(
            f"the text has no spaces between its words (as in {example!r}); segment it first, "
            "for example with jieba, MeCab or ICU"
        )


def _require_words(vocabulary_size: int, total_words: int, min_count: int) -> None:
    if total_words == 0:
        raise JaxembError("the corpus is empty: it holds no words")
    if vocabulary_size < 2:
        raise JaxembError(
            f"training needs 2 words that occur at least {min_count} times, and these "
            f"{total_words:,} words of text have {vocabulary_size}; add text or lower min_count"
        )


def _require_pairs(ids: np.ndarray, words: int) -> None:
    lines = len(ids) - words
    if words - lines < _MIN_PAIRED_SHARE * words:
        raise JaxembError(
            "there are almost no word pairs to learn from: nearly every line holds one vocabulary "
            "word. Put a sentence or a paragraph on each line"
        )
