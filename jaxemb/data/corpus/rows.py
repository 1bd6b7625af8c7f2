"""Give rows of the input table to words and n-grams, as few as fastText's arithmetic allows.

Buckets that occur in exactly the same words get the same updates, so one row serves them all.
A word's own row is the case of a bucket that occurs in that word alone. A "row" is always one of
the table's; fastText's, of which one row may stand for several, are "sources".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from jaxemb.config.skipgram import NgramConfig
from jaxemb.data.corpus.ngrams import bucket_keys, hash_ngrams
from jaxemb.data.memory import POOL


class Rows(NamedTuple):
    """Row `w` is word `w`'s own; the shared rows follow."""

    lengths: np.ndarray
    """[words] How many rows each word has."""
    members: np.ndarray
    """[sum of lengths] Those rows, word after word."""
    copies: np.ndarray
    """[rows] How many sources each one stands for."""
    hashes: np.ndarray
    """Every distinct n-gram hash, ordered by bucket."""
    hash_rows: np.ndarray
    """The row of each of those hashes."""


def assign_rows(words: Sequence[str], config: NgramConfig, phrases: ArrayLike = ()) -> Rows:
    """Group the words' n-gram buckets into rows.

    `phrases` are ids that get their own row alone. With n-grams they would drag their words about,
    and lie nearest to whatever is spelt like them.
    """
    singles = np.delete(np.arange(len(words), dtype=np.int32), np.asarray(phrases, np.intp))
    ngrams = hash_ngrams([words[index] for index in singles.tolist()], config)
    # Arrow finds the distinct hashes in one pass, so only those are sorted.
    distinct = pc.dictionary_encode(ngrams.hashes, memory_pool=POOL)
    keys, ranks = np.unique(
        bucket_keys(distinct.dictionary.to_numpy(), config), return_inverse=True
    )
    key_of_ngram = ranks.astype(np.int32)[distinct.indices.to_numpy()]
    buckets, bucket_of_key = np.unique(keys >> 32, return_inverse=True)

    # The sources are the words themselves, and then the occupied buckets.
    own = np.arange(len(words), dtype=np.int32)
    sources = np.concatenate([own, (len(words) + bucket_of_key).astype(np.int32)[key_of_ngram]])
    owners = np.concatenate([own, singles[ngrams.words]])
    # Equal sums of random 64-bit tags mean equal words, but for a chance of about rows**2 / 2**65.
    tags = np.random.default_rng(0).integers(2**64, size=len(words), dtype=np.uint64)
    signatures = np.zeros(len(words) + len(buckets), np.uint64)
    np.add.at(signatures, sources, tags[owners])
    _, first_sources, groups = np.unique(signatures, return_index=True, return_inverse=True)
    # Rows lie in the order of their first use, so that a word's are near each other in memory.
    first_uses = np.full(len(signatures), len(sources), np.int32)
    np.minimum.at(first_uses, sources, np.arange(len(sources), dtype=np.int32))
    row_of_source = np.argsort(np.argsort(first_uses[first_sources]))[groups].astype(np.int32)

    is_first = np.zeros(len(signatures), bool)
    is_first[first_sources] = True
    sources, owners = sources[is_first[sources]], owners[is_first[sources]]
    return Rows(
        lengths=np.bincount(owners).astype(np.int32),
        members=row_of_source[sources[np.argsort(owners, kind="stable")]],
        copies=np.bincount(row_of_source).astype(np.float32),
        hashes=keys.astype(np.uint32),
        hash_rows=row_of_source[len(words) + bucket_of_key],
    )
