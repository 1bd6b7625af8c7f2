"""Make a model small for queries: fewer n-grams, and a byte for each number."""

from dataclasses import replace

import numpy as np

from jaxemb.checks import checked
from jaxemb.config.adjust import ShrinkConfig
from jaxemb.data.corpus.ngrams import bucket_uses, first_of_each_bucket
from jaxemb.model.model import Model, Subwords
from jaxemb.model.storage.int8 import rounded

_NGRAM_BYTES_PER_WORD = 120
_MIN_NGRAM_BYTES = 1_000_000
_HASH_BYTES = 8


@checked
def shrink(model: Model, config: ShrinkConfig = ShrinkConfig()) -> Model:
    """The model with its n-grams pruned and its tables rounded, less what only training needs."""
    size = max(_MIN_NGRAM_BYTES, _NGRAM_BYTES_PER_WORD * len(model))
    size_wanted = size if config.ngram_mb is None else 1e6 * config.ngram_mb
    subwords = model.subwords and _pruned(model, model.subwords, size_wanted, config.int8)
    return as_stored(
        replace(model, subwords=subwords, outputs=None, sources=None, int8=config.int8)
    )


def as_stored(model: Model) -> Model:
    """An int8 model with its tables rounded, so that saving changes none of its answers."""
    if not model.int8:
        return model
    subwords, senses = model.subwords, model.senses
    if subwords is not None:
        subwords = replace(subwords, table=rounded(subwords.table))
    if senses is not None:
        old = senses.classifier
        classifier = replace(old, table=rounded(old.table), centroids=rounded(old.centroids))
        senses = replace(senses, classifier=classifier, vectors=rounded(senses.vectors))
    return replace(model, vectors=rounded(model.vectors), subwords=subwords, senses=senses)


def _pruned(model: Model, subwords: Subwords, size: float, int8: bool) -> Subwords | None:
    """The rows that add the most to unseen words for their bytes."""
    table = subwords.table
    costs = _HASH_BYTES * np.bincount(subwords.rows, minlength=len(table))
    costs += table.shape[1] + 4 if int8 else 4 * table.shape[1]
    if costs.sum() <= size:
        return subwords
    by_bucket = bucket_uses(model.words, np.ones(len(model)), subwords.config)
    firsts = first_of_each_bucket(subwords.hashes, subwords.config)
    buckets = subwords.hashes[firsts] % subwords.config.buckets
    uses = np.bincount(subwords.rows[firsts], by_bucket[buckets], len(table))
    order = np.argsort(-uses * np.einsum("nd,nd->n", table, table) / costs, kind="stable")
    kept = np.sort(order[np.cumsum(costs[order]) <= size])
    if not len(kept):
        return None
    is_kept = np.isin(subwords.rows, kept)
    new_rows = np.searchsorted(kept, subwords.rows[is_kept]).astype(np.int32)
    return replace(subwords, hashes=subwords.hashes[is_kept], rows=new_rows, table=table[kept])
