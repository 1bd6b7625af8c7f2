from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxemb.config.skipgram import NgramConfig
from jaxemb.data.corpus.ngrams import hash_ngrams
from jaxemb.data.corpus.rows import assign_rows
from tests.peer import gensim


@pytest.mark.parametrize(
    ("word", "length", "expected"),
    [
        ("a", 3, 2359087600),
        ("where", 3, 1048167652),
        ("é", 1, 1023043777),
        ("日本語", 3, 308035559),
        ("команда", 7, 1725507386),
    ],
)
def test_known_fasttext_hashes(word, length, expected):
    assert expected in hash_ngrams([word], NgramConfig(min_ngram=length, max_ngram=length)).hashes


def gensims_hashes(word, shortest, longest):
    peer = gensim().fasttext
    return map(peer.ft_hash_bytes, peer.compute_ngrams_bytes(word, shortest, longest))


@given(st.lists(st.text(min_size=1, max_size=12)), st.integers(1, 4), st.integers(0, 4))
def test_hashes_and_order_equal_gensims(words, shortest, extra):
    ngrams = hash_ngrams(words, NgramConfig(min_ngram=shortest, max_ngram=shortest + extra))
    assert list(zip(ngrams.words.tolist(), ngrams.hashes.tolist(), strict=True)) == [
        (index, each)
        for index, word in enumerate(words)
        for each in gensims_hashes(word, shortest, shortest + extra)
    ]


@given(
    st.lists(st.text("abé", min_size=1, max_size=9), min_size=1, max_size=12),
    st.sampled_from([7, 50, 2_000_000]),
)
def test_merged_rows_move_words_as_fasttexts_buckets_do(words, buckets):
    """A unit update to one word's rows moves another's sum by the rows that they have in common."""
    bags = [Counter(each % buckets for each in gensims_hashes(word, 3, 6)) for word in words]
    in_common = [[sum(a[bucket] * b[bucket] for bucket in a) for b in bags] for a in bags]

    rows = assign_rows(words, NgramConfig(buckets=buckets))
    membership = np.zeros((len(words), len(rows.copies)))
    np.add.at(membership, (np.repeat(np.arange(len(words)), rows.lengths), rows.members), 1)
    assert np.array_equal(membership * rows.copies @ membership.T, in_common + np.eye(len(words)))
    assert membership.diagonal().all()


def test_a_phrase_has_its_own_row_alone():
    words = ["heart", "heart_attack", "attack", "hearts"]
    rows, plain = (
        assign_rows(words, NgramConfig(), [1]),
        assign_rows(words[:1] + words[2:], NgramConfig()),
    )
    assert rows.lengths.tolist() == [plain.lengths[0], 1, *plain.lengths[1:]]
    assert np.array_equal(rows.hashes, plain.hashes)
