"""The words nearest to words, senses, vectors and analogies."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.checks import Count, checked
from jaxemb.data.corpus.vocabulary import Token, as_word
from jaxemb.errors import JaxembError, UnknownWordError
from jaxemb.model.model import Model
from jaxemb.model.query.nearest import cosine_blocks, largest
from jaxemb.model.query.senses import parse_sense, sense_name
from jaxemb.model.query.vectors import Words, embed

Neighbors = list[tuple[str, float]]
_Query = list[tuple[str, int | None]]
"""The words that made a vector, each with its sense."""

_MAX_COSINES = 2**31


@checked
def neighbors(
    model: Model,
    word: Token | Iterable[Any] | None = None,
    k: Count = 10,
    *,
    sense: int | None = None,
    positive: Words = (),
    negative: Words = (),
    among: Count | Iterable[Token] | None = None,
    lookalikes: bool | None = None,
) -> Any:
    """The `k` other vocabulary words nearest to a word or a vector, with their cosines.

    A list of words, or vectors [n, dim], gives a list for each, far faster than a loop. `positive`
    and `negative` words make one query instead: their unit vectors are added and subtracted.

    `among` limits the answers to that many of the most frequent words, or to a list of words.
    `lookalikes=False` leaves out words that are spelt much as the query is, as is done by default
    for a sense. A sense's neighbours are senses too, named like `bank#1` for a split word.
    """
    added, taken = _listed(positive), _listed(negative)
    if added or taken:
        if word is not None or sense is not None:
            raise JaxembError("with positive or negative words, give no other word, and no sense")
        signs = np.repeat(np.array([1, -1], np.float32), [len(added), len(taken)])
        vector = signs[None] @ unit(embed(model, added + taken))
        query: _Query = [(parse_sense(model, each)[0], None) for each in added + taken]
        return _nearest(model, vector, [query], k, among, lookalikes)[0]
    if word is None:
        raise JaxembError("give a word, a vector, or positive or negative words")

    items: Any = word if getattr(word, "ndim", 0) else _listed(word, spelt=False)
    # Whole numbers are words, as in graph walks, unless they have the shape of a vector.
    is_vector = (
        len(items) == model.dim
        and not isinstance(word, Token)
        and not any(isinstance(each, Token) and each in model for each in items)
    )
    if all(isinstance(each, str if is_vector else Token) for each in items):
        words = list(map(as_word, items))
        vectors, queries = (
            embed(model, words, sense=sense),
            [[parse_sense(model, each, sense)] for each in words],
        )
        found = _nearest(model, vectors, queries, k, among, lookalikes)
        return found[0] if isinstance(word, Token) else found

    try:
        vectors = np.asarray(items, np.float32)
    except (TypeError, ValueError):
        vectors = np.empty(0)
    is_shaped = vectors.ndim < 3 and vectors.shape[-1] == model.dim
    if not is_shaped or not np.isfinite(vectors).all() or not vectors.any(axis=-1).all():
        raise JaxembError(f"a query is a word, or {model.dim} finite numbers that are not all zero")
    if sense is not None:
        raise JaxembError("a vector has no sense")
    rows = vectors.reshape(-1, model.dim)
    found = _nearest(model, rows, [[]] * len(rows), k, among, lookalikes)
    return found if vectors.ndim == 2 else found[0]


def _listed(words: Any, spelt: bool = True) -> list[Any]:
    items = [words] if isinstance(words, Token | bytes) else list(words)
    return list(map(as_word, items)) if spelt else items


@checked
def analogy(model: Model, a: Token, b: Token, c: Token, k: Count = 10) -> Neighbors:
    """`a` is to `b` as `c` is to these: the other words nearest to b - a + c, at unit lengths."""
    return neighbors(model, k=k, positive=[b, c], negative=[a])


@checked
def similarity_matrix(
    model: Model, first: Iterable[Token], second: Iterable[Token] | None = None
) -> np.ndarray:
    """[first, second] The cosine of every pair. With one list, of every pair in it."""
    rows = unit(embed(model, _listed(first)))
    columns = rows if second is None else unit(embed(model, _listed(second)))
    if len(rows) * len(columns) > _MAX_COSINES:
        raise JaxembError(f"that is over {_MAX_COSINES:,} cosines; ask for fewer at a time")
    return rows @ columns.T


def looks_like(word: str, other: str) -> bool:
    """Whether `other` holds the word, or 4 of its letters in a row that are most of the shorter."""
    word, other = (each.casefold().replace("_", " ") for each in (word, other))
    size = max(4, math.ceil(0.6 * min(len(word), len(other))))
    if len(word) > 2 and word in other:
        return True
    return any(word[at : at + size] in other for at in range(len(word) - size + 1))


def _nearest(
    model: Model,
    vectors: np.ndarray,
    queries: Sequence[_Query],
    k: int,
    among: int | Iterable[Token] | None,
    lookalikes: bool | None,
) -> list[Neighbors]:
    top, allowed = (among, None) if isinstance(among, int | None) else (None, _ids_of(model, among))
    found: list[Neighbors] = []
    for part, cosines in cosine_blocks(model, vectors, top):
        best_senses = {
            row: _use_nearest_senses(model, vectors[part][row], cosines[row])
            for row, query in enumerate(queries[part])
            if query and query[0][1] is not None
        }
        if allowed is not None:
            cosines = cosines[:, allowed]
        spare = max(map(len, queries[part]))
        for row, (places, values) in enumerate(zip(*largest(cosines, k + spare), strict=True)):
            words, senses = [word for word, _ in queries[part.start + row]], best_senses.get(row)
            own = set(map(model.vocabulary.find, words))
            is_strict = senses is not None if lookalikes is None else not lookalikes
            while True:
                ids = (places if allowed is None else allowed[places]).tolist()
                kept = [
                    (sense_name(model.words[at], -1 if senses is None else senses[at]), cosine)
                    for at, cosine in zip(ids, values.tolist(), strict=True)
                    if at not in own
                    and not (is_strict and any(looks_like(w, model.words[at]) for w in words))
                ]
                if len(kept) >= k or len(ids) == cosines.shape[1]:
                    break
                [places], [values] = largest(cosines[row : row + 1], 4 * len(ids))
            found.append(kept[:k])
    return found


def _ids_of(model: Model, words: Iterable[Token]) -> np.ndarray:
    """Those of the words that are in the vocabulary."""
    ids = model.vocabulary.encode(_listed(words))
    if not (ids >= 0).any():
        raise UnknownWordError("none of the words of `among` is in the vocabulary")
    return np.unique(ids[ids >= 0])


def _use_nearest_senses(model: Model, vector: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Make each split word as near as its nearest sense. Returns those senses, or -1, by word."""
    senses = model.require_senses()
    by_sense = np.full(senses.counts.shape, -np.inf, np.float32)
    by_sense[senses.counts > 0] = senses.vectors @ unit(vector) * model.inverse_sense_norms
    split = senses.classifier.words[senses.classifier.words < len(cosines)]
    cosines[split] = by_sense[: len(split)].max(axis=1)
    return np.append(by_sense.argmax(axis=1), -1)[senses.classifier.split_index]
