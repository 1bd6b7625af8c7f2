"""Encode text, once, into a compact array of word ids."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from jaxemb.checks import Count, checked
from jaxemb.config.corpus import PhrasesConfig, Terms
from jaxemb.config.text import Columns, MaxDocuments, Reading
from jaxemb.data.corpus.counting import (
    IDS_AT_ONCE,
    RARE_ID,
    Part,
    Text,
    places_in,
    read_text,
    release_pages,
    renumbering,
    spool_marked,
    strings,
)
from jaxemb.data.corpus.counting import LINE_END_ID as LINE_END_ID
from jaxemb.data.corpus.joining import join_matches
from jaxemb.data.corpus.marks import BREAK, leave_out
from jaxemb.data.corpus.matching import Matches, winners
from jaxemb.data.corpus.phrases import count_listed, find_phrases
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.memory import release_freed_memory
from jaxemb.data.text.sources import Source
from jaxemb.data.text.tokens import MAX_CHARACTERS, Tokenizer
from jaxemb.errors import JaxembError

MIN_COUNT = 5
_SAMPLED_STRETCH = 4096
# A list of single words still has a few lines such as `and/or`, so the limit cannot be zero.
_MIN_PAIRED_SHARE = 0.05
_MIN_KNOWN_SHARE = 0.25
# In training, a word or phrase needs all its occurrences up to this count. Phrases take a share of
# a word's others; at a half, single words' vectors were clearly worse.
_RARE_COUNT, _JOINED_SHARE = 30, 0.1


@dataclass(frozen=True, eq=False)
class Corpus:
    """Text as word ids."""

    vocabulary: Vocabulary
    ids: np.ndarray
    """int32, memory-mapped, in reading order, with -1 after each line. Rare words are left out,
    and phrases are joined."""
    total_words: int
    """Words read, rare ones included."""
    min_count: int
    marks: np.ndarray | None = field(default=None, repr=False)
    """[ids] uint8. Punctuation and capitals: see `marks.py`."""
    text: Text | None = field(default=None, repr=False)
    """The same word by word, with the rare words. Without it, the vocabulary counts `ids`."""

    @cached_property
    def counts(self) -> np.ndarray:
        """[words] Occurrences in `ids`. Unlike the vocabulary's, none is inside a phrase."""
        is_joined = self.has_phrases and self.text is not None
        return _count(self.ids, self.vocabulary) if is_joined else self.vocabulary.counts

    @property
    def has_phrases(self) -> bool:
        return len(self.vocabulary.phrases) > 0


class Phrase(NamedTuple):
    """A term of several words."""

    term: str
    """With spaces."""
    occurrences: int
    score: float
    """From 0 to 1: how much it behaves as a whole. A listed phrase has 1."""


@checked
def encode_corpus(
    source: Source,
    *,
    tokenizer: Tokenizer = Tokenizer(),
    min_count: Count = MIN_COUNT,
    phrases: bool | PhrasesConfig | Terms = False,
    vocabulary: Vocabulary | None = None,
    known: Vocabulary | None = None,
    column: Columns = None,
    max_documents: MaxDocuments = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Read a source once, and keep the words that occur at least `min_count` times.

    `source` is a path (a file, a folder, `-` or `hf:OWNER/NAME`), a `Dataset`, or an iterable of
    paths, texts, records or token lists. `column` names the text in tables and records. Ready
    tokens are normalised but never split. `phrases` finds terms such as `heart_attack`; a list
    gives the only ones to join.

    A model's `vocabulary` brings its tokenizer, and its words and phrases are the only ones, with
    its ids. As `known`, to go on training, they are kept however rare, beside the new ones.
    """
    if isinstance(phrases, Iterable):
        phrases = PhrasesConfig(listed=phrases, max_phrases=0)
    config = PhrasesConfig() if phrases is True else phrases or None
    reading = Reading.of(column, max_documents, encoding)
    return encode_with(
        lambda rules: read_text(source, rules, reading),
        *(tokenizer, min_count, config, vocabulary, known),
    )


def encode_with(
    read: Callable[[Tokenizer], Text],
    tokenizer: Tokenizer,
    min_count: int,
    phrases: PhrasesConfig | None,
    vocabulary: Vocabulary | None,
    known: Vocabulary | None,
) -> Corpus:
    """As `encode_corpus`, given the way to read the text."""
    if vocabulary is not None and (known is not None or phrases or min_count != MIN_COUNT):
        raise JaxembError("a model's vocabulary settles the words: give no min_count or phrases")
    if (given := known if vocabulary is None else vocabulary) is not None:
        if tokenizer not in (Tokenizer(), replace(given.tokenizer, rules=tokenizer.rules)):
            raise JaxembError(f"the text must be read as the model's was, with {given.tokenizer}")
        tokenizer = given.tokenizer
    text = read(tokenizer)
    if vocabulary is None:
        corpus = select_words(text, min_count, phrases, known)
    else:
        corpus = _in_words_of(text, vocabulary)
    _require_pairs(corpus)
    release_freed_memory()
    return corpus


@checked
def list_phrases(
    source: Corpus | Source,
    config: PhrasesConfig = PhrasesConfig(),
    *,
    tokenizer: Tokenizer = Tokenizer(),
    column: Columns = None,
    max_documents: MaxDocuments = None,
    encoding: str = "utf-8",
) -> list[Phrase]:
    """The phrases that `encode_corpus` would join, best first."""
    reading = Reading.of(column, max_documents, encoding)
    if not isinstance(source, Corpus):
        return phrases_of(read_text(source, tokenizer, reading), config)
    if (tokenizer, reading) != (Tokenizer(), Reading()):
        raise JaxembError("a corpus has been read already: give no tokenizer or column")
    if source.text is None:
        raise JaxembError("this corpus does not hold its text; give one from encode_corpus")
    return phrases_of(source.text, config)


def phrases_of(text: Text, config: PhrasesConfig) -> list[Phrase]:
    found = find_phrases(text, config)
    terms = [phrase.replace("_", " ") for phrase in found.spelt(text)]
    return list(map(Phrase, terms, found.counts.tolist(), found.scores.tolist()))


def select_words(
    text: Text, min_count: int, phrases: PhrasesConfig | None, known: Vocabulary | None
) -> Corpus:
    """The text in its frequent words, its phrases, and whichever of the `known` it holds."""
    is_kept = text.counts >= min_count
    chosen = []
    if known is not None:
        is_kept |= text.ids_in(known) >= 0
        chosen.append(count_listed(text, [known.words[at] for at in known.phrases]))
    if phrases is not None:
        chosen.append(find_phrases(text, phrases))
    counted: dict[str, int] = {}
    for found in chosen:
        is_kept[found.parts[found.parts >= 0]] = True
        counted |= zip(found.spelt(text), found.counts.tolist(), strict=True)

    # A token that is spelt as a phrase, with `_`, is that phrase.
    twins = places_in(text.tokens, strings(list(counted))) if counted else np.empty(0, np.int32)
    phrase_counts = np.array(list(counted.values()), np.int64)
    phrase_counts[twins[twins >= 0]] += text.counts[: len(twins)][twins >= 0]
    is_kept[: len(twins)] &= twins < 0
    is_kept &= pc.utf8_length(text.tokens).to_numpy() <= MAX_CHARACTERS
    words = [*text.tokens.filter(is_kept).to_pylist(), *counted]
    _require_words(len(words), text.total_words, min_count)

    counts = np.append(text.counts[is_kept], phrase_counts)
    order = np.argsort(-counts, kind="stable")
    ranks = np.argsort(order).astype(np.int32)
    phrase_ids = ranks[len(words) - len(counted) :]
    spelt = tuple(map(words.__getitem__, order.tolist()))
    vocabulary = Vocabulary(spelt, counts[order], text.tokenizer, phrase_ids)
    word_ids = np.where(is_kept, ranks[np.cumsum(is_kept) - 1], RARE_ID)
    word_ids[: len(twins)][twins >= 0] = phrase_ids[twins[twins >= 0]]
    ids, marks = _read(text, word_ids, vocabulary, partial(_join, vocabulary))
    return Corpus(vocabulary, ids, text.total_words, min_count, marks, text)


def in_vocabulary(corpus: Corpus, vocabulary: Vocabulary) -> Corpus:
    """A corpus in a model's ids and phrases, without the words that the model lacks."""
    if corpus.vocabulary.words == vocabulary.words:
        return corpus
    return replace(_in_words_of(_text_of(corpus), vocabulary), min_count=corpus.min_count)


def split_phrases(corpus: Corpus) -> Corpus:
    """The same corpus word by word. Its vocabulary has the same ids, and no phrases."""
    if not corpus.has_phrases:
        return corpus
    plain = replace(corpus.vocabulary, phrases=corpus.vocabulary.phrases[:0])
    return replace(_in_words_of(_text_of(corpus), plain), min_count=corpus.min_count)


def for_training(corpus: Corpus) -> Corpus:
    """The reading that vectors learn from, in which `heart` still learns from `heart attack`.

    A few occurrences of each phrase are joined. In some of the others, and in all of a rare one's,
    it stands between its words: `heart heart_attack attack`. A corpus with no text stays as it is.
    """
    if not corpus.has_phrases or corpus.text is None:
        return corpus
    vocabulary, generator = corpus.vocabulary, np.random.default_rng(0)
    parts, counts = vocabulary.parts[vocabulary.phrases], vocabulary.counts[vocabulary.phrases]
    asked = np.bincount(parts.ravel() + 1, counts.repeat(parts.shape[1]), len(vocabulary) + 1)[1:]
    spare = _JOINED_SHARE * (vocabulary.counts - _RARE_COUNT).clip(min=0)
    joined_shares = np.append(spare / asked.clip(min=1), 0.5)[parts].min(axis=1).clip(max=0.5)
    added_shares = (_RARE_COUNT / counts.clip(min=1)) ** 0.75

    def mix(ids: np.ndarray, marks: np.ndarray, matches: Matches) -> Part:
        draws = generator.random((2, len(matches.starts)))
        is_joined = draws[0] < joined_shares[matches.phrases]
        is_joined[is_joined] = winners(matches.where(is_joined))
        starts, lengths, phrases = matches.where(
            ~is_joined & (draws[1] < added_shares[matches.phrases])
        )
        joined = join_matches(vocabulary, ids, matches.where(is_joined))
        places = joined.places[starts + lengths // 2 - 1] + 1
        ids = np.insert(joined.ids, places, vocabulary.phrases[phrases])
        return ids, np.zeros(len(ids), np.uint8)

    ids, _ = _read(corpus.text, corpus.text.ids_in(vocabulary), vocabulary, mix)
    return replace(corpus, ids=ids, marks=None)


def sample(corpus: Corpus, size: int) -> Corpus:
    """About `size` tokens of a corpus, in stretches that are spread evenly over it."""
    if len(corpus.ids) <= size:
        return corpus
    length = max(1, min(_SAMPLED_STRETCH, size // 100))
    starts = np.linspace(0, len(corpus.ids) - length, size // length).astype(np.int64)
    marks = _marks_of(corpus)
    ids, marks = spool_marked(
        (
            np.append(corpus.ids[at : at + length], np.int32(LINE_END_ID)),
            np.pad(marks[at : at + length], (0, 1)),
        )
        for at in starts
    )
    vocabulary = replace(corpus.vocabulary, counts=_count(ids, corpus.vocabulary))
    total = round(corpus.total_words * len(ids) / len(corpus.ids))
    return Corpus(vocabulary, ids, total, corpus.min_count, marks)


def _text_of(corpus: Corpus) -> Text:
    """A corpus that was not read from text stands for its own."""
    if corpus.text is not None:
        return corpus.text
    vocabulary, marks = corpus.vocabulary, _marks_of(corpus)
    tokens = strings(list(vocabulary.words))
    return Text(vocabulary.tokenizer, tokens, corpus.counts, corpus.ids, marks, corpus.total_words)


def _marks_of(corpus: Corpus) -> np.ndarray:
    return np.zeros(len(corpus.ids), np.uint8) if corpus.marks is None else corpus.marks


def _in_words_of(text: Text, vocabulary: Vocabulary) -> Corpus:
    word_ids = text.ids_in(vocabulary)
    is_known = word_ids >= 0
    counts = np.bincount(word_ids[is_known], text.counts[is_known], len(vocabulary)).astype(int)
    if (share := counts.sum() / text.total_words) < _MIN_KNOWN_SHARE:
        raise JaxembError(
            f"the corpus shares almost no words with the model: it knows {share:.0%} of the text. "
            "Use text like that which it was trained on"
        )

    def tally(ids: np.ndarray, marks: np.ndarray, matches: Matches) -> Part:
        np.add.at(counts, vocabulary.phrases[matches.phrases], 1)
        return _join(vocabulary, ids, marks, matches)

    ids, marks = _read(text, word_ids, vocabulary, tally)
    return Corpus(replace(vocabulary, counts=counts), ids, text.total_words, 1, marks, text)


def _join(vocabulary: Vocabulary, ids: np.ndarray, marks: np.ndarray, matches: Matches) -> Part:
    ids, is_start = join_matches(vocabulary, ids, matches.where(winners(matches)))
    return ids, marks[is_start]


def _read(
    text: Text,
    word_ids: np.ndarray,
    vocabulary: Vocabulary,
    join: Callable[[np.ndarray, np.ndarray, Matches], Part],
) -> Part:
    """The text in `word_ids`. `join` is given each part, and the occurrences of phrases in it."""
    table = renumbering(word_ids)
    parts = ((table.take(ids), marks) for ids, marks in text.parts())
    if len(vocabulary.phrases):
        find = vocabulary.matcher.find
        parts = (join(ids, marks, find(ids, marks & BREAK > 0)) for ids, marks in parts)
    return spool_marked(_without_gaps(parts))


def _without_gaps(parts: Iterable[Part]) -> Iterator[Part]:
    """Without rare words, and then without empty lines."""
    previous, carried = np.int32(LINE_END_ID), np.uint8(0)
    for ids, marks in parts:
        is_rare = ids == RARE_ID
        ids, marks = np.append(previous, ids[~is_rare]), leave_out(marks, is_rare)
        marks[0] |= carried
        previous, carried = ids[-1], marks[-1]
        is_kept = (ids[1:] != LINE_END_ID) | (ids[:-1] != LINE_END_ID)
        yield ids[1:][is_kept], marks[:-1][is_kept]


def _count(ids: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    counts = np.zeros(len(vocabulary) + 1, np.int64)
    for start in range(0, len(ids), IDS_AT_ONCE):
        np.add.at(counts, ids[start : start + IDS_AT_ONCE], 1)
        release_pages(ids)
    return counts[:-1]


def _require_words(vocabulary_size: int, total_words: int, min_count: int) -> None:
    if vocabulary_size < 2:
        raise JaxembError(
            f"training needs 2 words that occur at least {min_count} times, and these "
            f"{total_words:,} words of text have {vocabulary_size}; add text or lower min_count"
        )


def _require_pairs(corpus: Corpus) -> None:
    words = tokens = corpus.counts.sum()
    if corpus.has_phrases:
        words = corpus.counts @ (corpus.vocabulary.parts >= 0).sum(axis=1)
    lines = len(corpus.ids) - tokens
    if words - lines < _MIN_PAIRED_SHARE * words:
        raise JaxembError(
            "there are almost no word pairs to learn from: nearly every line holds one vocabulary "
            "word. Put a sentence or a paragraph on each line"
        )
