"""Many cosines at once, and the largest of them."""

from collections.abc import Iterator

import numpy as np

from jaxemb.model.model import Model, inverse_norms

_COSINES_AT_ONCE = 1 << 25
_PAIRS_AT_ONCE = 8192
_GROUP = 64


def pair_cosines(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The cosine of each pair [n, 2] of rows."""
    vectors, parts = np.asarray(vectors), np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE)
    products = np.concatenate([np.vecdot(*vectors[part.T]) for part in parts])
    return products * inverse_norms(vectors)[pairs].prod(axis=1)


def cosine_blocks(
    model: Model, queries: np.ndarray, top: int | None = None
) -> Iterator[tuple[slice, np.ndarray]]:
    """Cosines [some queries, words] to the `top` most frequent words, in one reused buffer."""
    vectors, scales = np.asarray(model.vectors[:top]), model.inverse_norms[:top]
    directions = (queries * inverse_norms(queries)[:, None]).astype(vectors.dtype)
    size = max(1, _COSINES_AT_ONCE // len(vectors))
    buffer = np.empty((min(size, len(queries)), len(vectors)), vectors.dtype)
    for start in range(0, len(queries), size):
        part = slice(start, start + size)
        cosines = np.matmul(directions[part], vectors.T, out=buffer[: len(directions[part])])
        yield part, np.multiply(cosines, scales, out=cosines)


def largest(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and values [n, k] of each row's largest scores, largest first."""
    rows, width = scores.shape
    k, groups = min(k, width), width // _GROUP
    row, places = np.arange(rows)[:, None], np.broadcast_to(np.arange(width), scores.shape)
    if groups > 4 * k:
        # The k largest lie in the k groups with the largest maxima, and maxima are quick to find.
        maxima = scores[:, : groups * _GROUP].reshape(rows, _GROUP, groups).max(axis=1)
        best = np.argpartition(maxima, -k, axis=1)[:, -k:]
        members = (best[:, None, :] + groups * np.arange(_GROUP)[:, None]).reshape(rows, -1)
        places = np.concatenate([members, places[:, groups * _GROUP :]], axis=1)
        scores = scores[row, places]
    chosen = np.argpartition(scores, -k, axis=1)[:, -k:]
    places, scores = places[row, chosen], scores[row, chosen]
    order = np.lexsort((places, -scores))
    return places[row, order], scores[row, order]


def nearest_words(
    model: Model, words: np.ndarray, k: int, top: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The ids and cosines [n, k] of the other words nearest to some of the `top` words."""
    k = min(k, len(model.vectors[:top]) - 1)
    ids, values = np.empty((len(words), k), np.int64), np.empty((len(words), k), np.float32)
    for part, cosines in cosine_blocks(model, model.vectors[words], top):
        cosines[np.arange(len(cosines)), words[part]] = -np.inf
        ids[part], values[part] = largest(cosines, k)
    return ids, values
