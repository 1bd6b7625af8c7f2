"""Encode text, once, into a compact array of word ids."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.checks import Count, checked
from jaxemb.config.text import Columns, MaxDocuments, Reading
from jaxemb.data.corpus.counting import Tally, encode_blocks, strings
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.memory import release_freed_memory, scratch_file, spool
from jaxemb.data.text.sources import Source, read_blocks
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.errors import JaxembError

LINE_END_ID = -1
MIN_COUNT = 5
_RARE_ID = -2
_IDS_AT_ONCE = 1 << 22
_SAMPLED_STRETCH = 4096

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
    """int32, memory-mapped, in reading order, with -1 after each line. Rare words are left out."""
    total_words: int
    """Words read, rare ones included."""
    min_count: int


@checked
def encode_corpus(
    source: Source,
    *,
    tokenizer: Tokenizer = Tokenizer(),
    min_count: Count = MIN_COUNT,
    vocabulary: Vocabulary | None = None,
    column: Columns = None,
    max_documents: MaxDocuments = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Read a source once, and keep the words that occur at least `min_count` times.

    `source` is a path (a file, a folder, `-` or `hf:OWNER/NAME`), a `Dataset`, or an iterable of
    paths, texts, records or token lists. `column` names the text in tables and records. Ready
    tokens are normalised but never split. A model's `vocabulary` takes the place of `tokenizer`
    and `min_count`: its words are kept, with its ids.
    """
    with scratch_file() as file:
        tally = Tally(file)
        blocks = read_blocks(source, Reading.of(column, max_documents, encoding))
        tally.add(encode_blocks(blocks, vocabulary.tokenizer if vocabulary else tokenizer))
        _require_segmented(tally.tokens, tally.counts)
        if not tally.total:
            raise JaxembError("the corpus is empty: it holds no words")
        if vocabulary is None:
            words = tally.frequent(min_count)
            _require_words(len(words), tally.total, min_count)
        else:
            words, min_count = strings(list(vocabulary.words)), 1
        found = np.zeros(len(words), np.int64)
        ids = spool(_without_gaps(tally.rewrite(words, found, LINE_END_ID, _RARE_ID)))
    if vocabulary is None:
        vocabulary = Vocabulary(tuple(words.to_pylist()), found, tokenizer)
    else:
        _require_known(found.sum() / tally.total)
    _require_pairs(ids, found.sum())
    total = tally.total
    del tally
    release_freed_memory()
    return Corpus(replace(vocabulary, counts=found), ids, total, min_count)


def in_vocabulary(corpus: Corpus, vocabulary: Vocabulary) -> Corpus:
    """A corpus in a model's ids, without the words that the model lacks."""
    if corpus.vocabulary.words == vocabulary.words:
        return corpus
    word_ids = vocabulary.encode(corpus.vocabulary.words)
    known = word_ids >= 0
    word_ids[~known] = _RARE_ID
    counts = np.bincount(word_ids[known], corpus.vocabulary.counts[known], len(vocabulary))
    _require_known(counts.sum() / corpus.vocabulary.counts.sum())
    word_ids = np.append(word_ids, np.int32(LINE_END_ID))
    starts = range(0, len(corpus.ids), _IDS_AT_ONCE)
    ids = spool(_without_gaps(word_ids[corpus.ids[at : at + _IDS_AT_ONCE]] for at in starts))
    return replace(corpus, vocabulary=replace(vocabulary, counts=counts.astype(np.int64)), ids=ids)


def sample(corpus: Corpus, size: int) -> Corpus:
    """About `size` tokens of a corpus, in stretches that are spread evenly over it."""
    if len(corpus.ids) <= size:
        return corpus
    length = max(1, min(_SAMPLED_STRETCH, size // 100))
    starts = np.linspace(0, len(corpus.ids) - length, size // length).astype(np.int64)
    ids = spool(np.append(corpus.ids[at : at + length], LINE_END_ID) for at in starts)
    counts = np.zeros(len(corpus.vocabulary) + 1, np.int64)
    np.add.at(counts, ids, 1)
    total = round(corpus.total_words * len(ids) / len(corpus.ids))
    return Corpus(replace(corpus.vocabulary, counts=counts[:-1]), ids, total, corpus.min_count)


def _without_gaps(parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Without rare words, and then without empty lines."""
    previous = LINE_END_ID
    for part in parts:
        part = np.concatenate([[previous], part[part != _RARE_ID]], dtype=np.int32)
        previous = part[-1]
        yield part[1:][(part[1:] != LINE_END_ID) | (part[:-1] != LINE_END_ID)]


def _require_known(share: float) -> None:
    if share < _MIN_KNOWN_SHARE:
        raise JaxembError(
            f"the corpus shares almost no words with the model: it knows {share:.0%} of the text. "
            "Use text like that which it was trained on"
        )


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
