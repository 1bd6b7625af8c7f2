"""Propose pairs of terms widely: near neighbours, near spellings, and pairs that a text links."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from jaxemb.algorithms.arrays import unit
from jaxemb.data.lexicon.relations import pair_keys
from jaxemb.data.ragged import sum_rows
from jaxemb.model.mining.terms import Spelling, Terms, compare_spelling, shortenings
from jaxemb.model.query.nearest import largest

NEIGHBORS = 20
_MIN_COUNT = 8
_COSINES_AT_ONCE = 1 << 21
_TERMS_PER_CELL, _CELLS_PER_TARGET = 200, 10
# A pair is proposed if the product of the two terms' ranks for each other is at most this.
_MAX_RANK_PRODUCT = 42
_MIN_COSINE = 0.35
_MIN_INFLECTED = 10


class Neighborhoods(NamedTuple):
    """Each term's nearest, by one kind of vector."""

    vectors: np.ndarray
    ids: np.ndarray
    """[terms, NEIGHBORS] -1 for a term that was not looked up."""
    cosines: np.ndarray

    def ranks(self, ids: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        """Where a term with each cosine would stand among the nearest of each id, from 1."""
        limits = cosines + 1e-5
        nearer = (column.take(ids) > limits for column in self.cosines.T.copy())
        return sum(nearer, np.ones(len(ids), np.int16))


class Candidates(NamedTuple):
    pairs: np.ndarray
    """[pairs, 2] The more frequent term is first."""
    is_found: np.ndarray
    """[pairs] False if only a lexicon proposed the pair, so that it is no fair example."""
    spelling: Spelling
    spaces: Sequence[Neighborhoods]
    """By the model's vectors, and with a text, by those and the contexts' together."""


def row_products(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[pairs] In pieces that stay in the cache."""
    parts = np.array_split(pairs, 1 + len(pairs) // 1024)
    return np.concatenate([np.vecdot(*vectors.take(part.T, axis=0)) for part in parts])


def keys_of(pairs: np.ndarray) -> np.ndarray:
    """One number for each pair, in either order."""
    return pair_keys(np.minimum(*pairs.T), np.maximum(*pairs.T))


def propose(
    terms: Terms,
    top: int,
    listed: np.ndarray,
    contexts: np.ndarray | None = None,
    linked: Sequence[np.ndarray] = (),
) -> Candidates:
    """Pairs of plain terms that are not forms of one word.

    `listed` pairs come from a lexicon, `linked` pairs from a text, and `contexts` are unit vectors
    of the words beside each term.
    """
    common = np.flatnonzero(terms.is_plain & (terms.counts >= min(_MIN_COUNT, terms.counts.max())))
    common = common[np.argsort(-terms.counts[common], kind="stable")[:top]]
    others = np.concatenate([_one_edit_apart(terms), *linked])
    others = others[row_products(terms.vectors, others) > _MIN_COSINE]
    others, listed = (each[_are_usable(terms, each)] for each in (others, listed))
    asked = np.flatnonzero(np.bincount(np.concatenate([common, others.ravel(), listed.ravel()])))
    both = [] if contexts is None else [np.hstack([terms.vectors, contexts]) / 2**0.5]

    def search(vectors: np.ndarray) -> tuple[Neighborhoods, np.ndarray]:
        space = _neighborhoods(terms, vectors, asked, common)
        near = np.stack([common.repeat(NEIGHBORS), space.ids[common].ravel()], axis=1)
        ranks = np.tile(np.arange(1, NEIGHBORS + 1), len(common))
        ranks *= space.ranks(near[:, 1], space.cosines[common].ravel())
        is_best_guide = contexts is None or vectors is not terms.vectors
        is_chosen = ranks <= _MAX_RANK_PRODUCT // (1 if is_best_guide else 3)
        # A short form is seldom among its long form's very nearest.
        is_short = terms.initials[near[:, 0]] == terms.initials[near[:, 1]]
        is_short &= np.minimum(*terms.lengths[near.T]) <= 5
        is_chosen[is_short] |= compare_spelling(terms, near[is_short]).is_shortening
        return space, near[is_chosen & (near[:, 1] >= 0)]

    # Each search is many small products, which gain nothing from threads of their own.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(2) as pool:
        spaces, nearest = zip(*pool.map(search, [terms.vectors, *both]), strict=True)
    found = keys_of(np.concatenate([others, *nearest]))
    keys, first_places = np.unique(np.concatenate([found, keys_of(listed)]), return_index=True)
    pairs = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)
    pairs = np.where(np.diff(terms.counts[pairs]) > 0, pairs[:, ::-1], pairs)

    # The stemmer misses some forms, but it shows which changes of ending make forms.
    forms = np.stack([np.arange(len(terms)), terms.families], axis=1)
    forms = forms[terms.is_plain & (forms[:, 0] != forms[:, 1]) & (terms.widths == 1)]
    spelling = compare_spelling(terms, np.concatenate([pairs, forms]))
    edits, form_edits = np.split(spelling.edits, [len(pairs)])
    is_ending = (form_edits >= 0) & (spelling.suffix[len(pairs) :] == 0)
    endings = np.flatnonzero(np.bincount(form_edits[is_ending]) >= _MIN_INFLECTED)
    kept = np.flatnonzero(~np.isin(edits, endings) | spelling.is_shortening[: len(pairs)])
    spelling = Spelling(*(each[kept] for each in spelling))
    return Candidates(pairs[kept], first_places[kept] < len(found), spelling, spaces)


def _are_usable(terms: Terms, pairs: np.ndarray) -> np.ndarray:
    return terms.is_plain[pairs].all(axis=1) & (np.diff(terms.families[pairs])[:, 0] != 0)


def _one_edit_apart(terms: Terms) -> np.ndarray:
    """Each word, with more frequent ones that are the same once each has lost at most a letter."""
    first: dict[str, int] = {}
    pairs = [
        (other, at)
        for at in np.flatnonzero(
            terms.is_plain & (terms.lengths >= 5) & (terms.widths == 1)
        ).tolist()
        for key in shortenings(terms.spelt[at])
        if (other := first.setdefault(key, at)) != at
    ]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _neighborhoods(
    terms: Terms, vectors: np.ndarray, asked: np.ndarray, common: np.ndarray
) -> Neighborhoods:
    """The `common` terms nearest to those `asked`, but for a term's own forms."""
    shape = len(terms), NEIGHBORS
    found = Neighborhoods(vectors, np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
    for queries, targets in _cells(vectors, asked, common) if len(common) else ():
        table, k = vectors[targets].T, min(NEIGHBORS, len(targets))
        for rows in np.array_split(queries, 1 + len(queries) * len(targets) // _COSINES_AT_ONCE):
            cosines = vectors[rows] @ table
            np.putmask(cosines, terms.families[rows, None] == terms.families[targets], -2)
            places, values = largest(cosines, k)
            found.ids[rows, :k] = np.where(values > -2, targets[places], -1)
            found.cosines[rows, :k] = np.where(values > -2, values, 0)
    return found


def _cells(
    vectors: np.ndarray, queries: np.ndarray, targets: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Groups of like queries, each with the targets that may be near them.

    A query belongs to its nearest k-means centroid, and a target to several. That finds nearly all
    close pairs with a tenth of the cosines.
    """
    count, table = len(targets) // _TERMS_PER_CELL, vectors[targets]
    if count <= 2 * _CELLS_PER_TARGET:
        yield queries, targets
        return
    centroids = table[:: len(targets) // count]
    for _ in range(3):
        cells = (table @ centroids.T).argmax(axis=1)
        sizes = np.bincount(cells)
        centroids = unit(sum_rows(table, np.argsort(cells, kind="stable"), sizes[sizes > 0]))
    cosines, cells = table @ centroids.T, (vectors[queries] @ centroids.T).argmax(axis=1)
    nearest = min(_CELLS_PER_TARGET, len(centroids))
    is_member = np.partition(cosines, -nearest, axis=1)[:, -nearest] <= cosines.T
    for cell in np.unique(cells):
        yield queries[cells == cell], targets[is_member[cell]]
