"""Ask a model for vectors and neighbours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from jaxemb.data.ngrams import bucket_keys, hash_ngrams
from jaxemb.errors import JaxembError, UnknownWordError, require_at_least
from jaxemb.model.model import Model, Subwords, inverse_norms
from jaxemb.model.sense_names import parse_sense, sense_name, sense_vectors


class Lookup(NamedTuple):
    """What a model can say about some words."""

    vectors: np.ndarray
    """[n, dim] Zeros for unknown words."""
    in_vocabulary: np.ndarray
    known: np.ndarray
    """[n] In the vocabulary, or holding an n-gram that training saw."""


def look_up(model: Model, words: Sequence[str]) -> Lookup:
    """The words' vectors, with unknown words marked and not refused."""
    ids = model.vocabulary.encode(words)
    in_vocabulary = ids >= 0
    vectors = np.where(in_vocabulary[:, None], model.vectors[ids], 0)
    known = in_vocabulary.copy()
    unseen = np.flatnonzero(~in_vocabulary)
    if len(unseen) and model.subwords is not None:
        spelt = [model.vocabulary.tokenizer.normalize(words[index]) for index in unseen.tolist()]
        vectors[unseen], known[unseen] = _from_ngrams(model.subwords, spelt)
    return Lookup(vectors, in_vocabulary, known)


def _from_ngrams(subwords: Subwords, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each word's n-gram rows, as in fastText; an empty bucket counts as zeros."""
    ngrams = hash_ngrams(words, subwords.config)
    keys, last = bucket_keys(ngrams.hashes, subwords.config), len(subwords.keys) - 1
    was_seen = subwords.keys[np.minimum(np.searchsorted(subwords.keys, keys), last)] == keys
    known = np.bincount(ngrams.words[was_seen], minlength=len(words)) > 0

    buckets = keys >> 32
    places = np.minimum(np.searchsorted(subwords.keys, buckets << 32), last)
    has_row = (subwords.keys[places] >> 32 == buckets) & known[ngrams.words]
    firsts = np.flatnonzero(np.diff(ngrams.words[has_row], prepend=-1))
    vectors = np.zeros((len(words), subwords.table.shape[1]), np.float32)
    vectors[known] = np.add.reduceat(subwords.table[subwords.rows[places[has_row]]], firsts)
    vectors[known] /= np.bincount(ngrams.words, minlength=len(words))[known, None]
    return vectors, known


def embed(
    model: Model, words: str | Iterable[str], *, sense: int | Iterable[int] | None = None
) -> np.ndarray:
    """Vectors [n, dim] for words, or [dim] for one. Unseen words get theirs from their n-grams.

    `sense` picks a sense, for all the words or for each. So does a name such as `bank#1`.
    """
    if isinstance(words, str):
        return embed(model, [words], sense=sense)[0]
    words = list(words)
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
        raise UnknownWordError(f"{word!r} is unknown: it is not in the vocabulary, and {reason}")
    return found.vectors


def neighbors(
    model: Model, word: str, k: int = 10, *, sense: int | None = None
) -> list[tuple[str, float]]:
    """The `k` other vocabulary words nearest to a word, with their cosines, nearest first.

    The neighbours of a sense are senses of other words, named like `bank#1` if they are split.
    """
    require_at_least(1, k=k)
    vector = embed(model, [word], sense=sense)
    direction = vector[0] * inverse_norms(vector)
    word, sense = parse_sense(model, word, sense)
    cosines = model.vectors @ direction * model.inverse_norms
    best_senses: np.ndarray | None = None
    if sense is not None and model.senses is not None and len(model.senses.vectors):
        senses = model.senses
        # A split word is as near as its nearest sense.
        by_sense = np.full(senses.counts.shape, -np.inf, np.float32)
        by_sense[senses.counts > 0] = senses.vectors @ direction * model.inverse_sense_norms
        cosines[senses.classifier.words] = by_sense.max(axis=1)
        best_senses = np.append(by_sense.argmax(axis=1), -1)[senses.classifier.slots]

    count = min(k + 1, len(model))
    nearest = np.argpartition(-cosines, count - 1)[:count]
    nearest = nearest[np.lexsort((nearest, -cosines[nearest]))]
    return [
        (
            sense_name(model.words[index], -1 if best_senses is None else best_senses[index]),
            float(cosines[index]),
        )
        for index in nearest[nearest != model.vocabulary.find(word)][:k]
    ]
