"""Ask a model for vectors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from jaxemb.algorithms.layers import encode
from jaxemb.checks import Range, check, checked
from jaxemb.data.corpus.joining import split_terms
from jaxemb.data.corpus.ngrams import hash_ngrams
from jaxemb.data.corpus.vocabulary import Token, as_word
from jaxemb.data.ragged import starts_of, sum_rows
from jaxemb.data.text.tokens import MAX_CHARACTERS
from jaxemb.errors import JaxembError, UnknownWordError, WrongTypeError
from jaxemb.model.model import Model, Subwords
from jaxemb.model.query.senses import parse_sense, sense_vectors

Words = Token | Iterable[Token]
_MAX_SPARE_ROWS = 1_000_000


class Lookup(NamedTuple):
    """What a model can say about some words."""

    vectors: np.ndarray
    """[n, dim] Zeros for unknown words."""
    in_vocabulary: np.ndarray
    known: np.ndarray
    """[n] In the vocabulary, holding an n-gram that training saw, or a phrase of such words."""


def look_up(model: Model, words: Sequence[Token]) -> Lookup:
    """The words' vectors, with unknown words marked and not refused."""
    vocabulary = model.vocabulary
    ids = vocabulary.encode(words)
    in_vocabulary = ids >= 0
    vectors = np.where(in_vocabulary[:, None], model.vectors[ids], 0)
    known = in_vocabulary.copy()
    single: dict[int, str] = {}
    several: dict[int, list[str]] = {}
    for index in np.flatnonzero(~in_vocabulary).tolist():
        spelt = vocabulary.tokenizer.normalize(as_word(words[index]))
        if parts := vocabulary.split(spelt):
            several[index] = parts
        elif len(spelt) <= MAX_CHARACTERS:
            single[index] = spelt
    if single and model.subwords is not None:
        unseen = list(single)
        means, known[unseen] = _from_ngrams(model.subwords, list(single.values()))
        vectors[unseen] = encode(model.layers, means) * known[unseen, None]
    if several:
        vectors[list(several)], known[list(several)] = _from_words(model, list(several.values()))
    return Lookup(vectors, in_vocabulary, known)


def _from_words(model: Model, phrases: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each phrase's words, and of any shorter phrases in it. All must be known."""
    terms = split_terms(model.vocabulary, phrases)
    found = look_up(model, terms.distinct)
    known = np.logical_and.reduceat(found.known[terms.ids], starts_of(terms.lengths))
    totals = sum_rows(found.vectors, terms.ids, terms.lengths)
    return totals * (known / terms.lengths)[:, None], known


def _from_ngrams(subwords: Subwords, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each word's n-gram rows, as in fastText; an empty bucket counts as zeros."""
    ngrams = hash_ngrams(words, subwords.config)
    rows, was_seen = subwords.rows_of(ngrams.hashes), subwords.has_seen(ngrams.hashes)
    known = np.bincount(ngrams.words[was_seen], minlength=len(words)) > 0

    has_row = (rows >= 0) & known[ngrams.words]
    sizes = np.bincount(ngrams.words[has_row], minlength=len(words))
    vectors = sum_rows(subwords.table, rows[has_row], sizes)
    vectors[known] /= np.bincount(ngrams.words, minlength=len(words))[known, None]
    return vectors, known


def _as_list(words: Iterable[Token]) -> list[str]:
    if isinstance(words, bytes) or getattr(words, "ndim", 1) != 1:
        raise WrongTypeError(f"words must be strings or whole numbers, not {words!r:.60}")
    listed: list[Any] = list(words)
    return listed if set(map(type, listed)) <= {str} else list(map(as_word, listed))


@checked
def embed(model: Model, words: Words, *, sense: int | Iterable[int] | None = None) -> np.ndarray:
    """Vectors [n, dim] for words, or [dim] for one. Unseen words get theirs from their n-grams.

    A phrase may be written `heart attack` or `heart_attack`; an unseen one is the mean of its
    words. `sense` picks a sense, for all the words or for each. So does a name such as `bank#1`.
    """
    if isinstance(words, Token):
        if sense is None and (row := model.vocabulary.find(words)) is not None:
            return np.asarray(model.vectors)[row].copy()  # Ten times as fast as a list of one.
        return embed(model, [words], sense=sense)[0]
    words = _as_list(words)
    senses = list(sense) if isinstance(sense, Iterable) else [sense] * len(words)
    if len(senses) != len(words):
        raise JaxembError(f"there are {len(words)} words but {len(senses)} senses")
    found = look_up(model, words)
    for index in np.flatnonzero(~found.in_vocabulary) if sense is None else range(len(words)):
        word, number = parse_sense(model, words[index], senses[index])
        if number is not None:
            found.vectors[index], found.known[index] = sense_vectors(model, word)[number], True
    if not found.known.all():
        reason = "none of its n-grams was seen" if model.subwords else "the model has no n-grams"
        word = words[found.known.argmin()]
        if parts := model.vocabulary.split(model.vocabulary.tokenizer.normalize(word)):
            word = parts[look_up(model, parts).known.argmin()]
        raise UnknownWordError(
            f"{word!r:.80} is unknown: it is not in the vocabulary, and {reason}"
        )
    return found.vectors


@checked
def similarity(model: Model, first: Words, second: Words) -> Any:
    """The cosine of two words, or an array of them for two lists, or for a word and a list."""
    a, b = embed(model, first), embed(model, second)
    if a.ndim == b.ndim == 2 and len(a) != len(b):
        raise JaxembError(f"the lists have {len(a)} and {len(b)} words")
    cosines = np.vecdot(a, b) / (np.vecdot(a, a) ** 0.5 * np.vecdot(b, b) ** 0.5 + 1e-30)
    return cosines if cosines.ndim else float(cosines)


@checked
def embedding_table(
    model: Model, tokens: Mapping[Token, int] | Iterable[Token] | None = None
) -> np.ndarray:
    """[tokens, dim] To start a `flax.linen.Embed` from. Unknown tokens get zeros.

    A mapping gives each token's row, and rows that it leaves out are zeros.
    """
    if tokens is None:
        return np.array(model.vectors)
    if isinstance(tokens, str):
        raise WrongTypeError("tokens must be a list or a mapping, not one string")
    vectors = look_up(model, _as_list(tokens)).vectors
    if not isinstance(tokens, Mapping):
        return vectors
    limit = Annotated[int, Range(0, len(tokens) + _MAX_SPARE_ROWS)]
    rows = [check(f"the id of {token!r:.60}", row, limit) for token, row in tokens.items()]
    if len(set(rows)) < len(rows):
        raise JaxembError(f"several tokens have the id {Counter(rows).most_common(1)[0][0]}")
    table = np.zeros((max(rows, default=-1) + 1, model.dim), np.float32)
    table[rows] = vectors
    return table
