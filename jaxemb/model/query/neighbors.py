"""The words nearest to words, senses, vectors and analogies."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.errors import JaxembError, require_at_least
from jaxemb.model.model import Model
from jaxemb.model.query.nearest import cosine_blocks, largest
from jaxemb.model.query.senses import parse_sense, sense_name
from jaxemb.model.query.vectors import embed

Neighbors = list[tuple[str, float]]


@overload
def neighbors(model: Model, word: str, k: int = 10, *, sense: int | None = None) -> Neighbors: ...
@overload
def neighbors(model: Model, word: Any, k: int = 10, *, sense: int | None = None) -> Any: ...
def neighbors(model: Model, word: Any, k: int = 10, *, sense: int | None = None) -> Any:
    """The `k` other vocabulary words nearest to a word or a vector, with their cosines.

    A list of words, or vectors [n, dim], gives a list for each, far faster than a loop.
    The neighbours of a sense are senses of other words, named like `bank#1` if they are split.
    """
    if isinstance(word, str):
        return neighbors(model, [word], k, sense=sense)[0]
    queries = word if hasattr(word, "shape") else list(word)
    if all(isinstance(query, str) for query in queries):
        vectors = embed(model, queries, sense=sense)
        parsed = [parse_sense(model, query, sense) for query in queries]
        own = model.vocabulary.encode([name for name, _ in parsed])[:, None]
        return _nearest(model, vectors, k, own, [number is not None for _, number in parsed])

    vectors = np.asarray(queries)
    is_shaped = vectors.dtype.kind in "fiu" and vectors.ndim < 3 and vectors.shape[-1] == model.dim
    if not is_shaped or not np.isfinite(vectors).all() or not vectors.any(axis=-1).all():
        raise JaxembError(f"a query is a word, or {model.dim} finite numbers that are not all zero")
    rows = vectors.reshape(-1, model.dim).astype(np.float32)
    found = _nearest(model, rows, k, np.empty((len(rows), 0), int), [False] * len(rows))
    return found if vectors.ndim == 2 else found[0]


def analogy(model: Model, a: str, b: str, c: str, k: int = 10) -> Neighbors:
    """`a` is to `b` as `c` is to these: the other words nearest to b - a + c, at unit lengths."""
    vector = np.array([[-1, 1, 1]], np.float32) @ unit(embed(model, [a, b, c]))
    own = model.vocabulary.encode([parse_sense(model, word)[0] for word in (a, b, c)])
    return _nearest(model, vector, k, own[None], [False])[0]


def _nearest(
    model: Model, vectors: np.ndarray, k: int, excluded: np.ndarray, by_sense: Sequence[bool]
) -> list[Neighbors]:
    """`excluded` [n, any] holds word ids, or -1."""
    require_at_least(1, k=k)
    found = []
    for part, cosines in cosine_blocks(model, vectors):
        best_senses = {
            row: _use_nearest_senses(model, vectors[part][row], cosines[row])
            for row in np.flatnonzero(by_sense[part]).tolist()
        }
        ids, values = (each.tolist() for each in largest(cosines, k + excluded.shape[1]))
        for row, own in enumerate(excluded[part].tolist()):
            senses = best_senses.get(row)
            named = (
                (sense_name(model.words[word], -1 if senses is None else senses[word]), cosine)
                for word, cosine in zip(ids[row], values[row], strict=True)
                if word not in own
            )
            found.append(list(named)[:k])
    return found


def _use_nearest_senses(model: Model, vector: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Make each split word as near as its nearest sense. Returns those senses, or -1, by word."""
    senses = model.require_senses()
    by_sense = np.full(senses.counts.shape, -np.inf, np.float32)
    by_sense[senses.counts > 0] = senses.vectors @ unit(vector) * model.inverse_sense_norms
    cosines[senses.classifier.words] = by_sense.max(axis=1)
    return np.append(by_sense.argmax(axis=1), -1)[senses.classifier.slots]
