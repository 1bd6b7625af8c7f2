from itertools import islice

import jax
import joblib
import numpy as np
import pytest

import jaxemb
from jaxemb.algorithms import skipgram
from jaxemb.algorithms.skipgram import tiles
from jaxemb.data.corpus.vocabulary import Vocabulary

KEY = jax.random.key(0)


def numbered(lines, length):
    """A corpus in which every token is a word of its own, with its place as its id."""
    text = np.arange(lines * length).astype(str).reshape(lines, length).tolist()
    corpus = jaxemb.encode_corpus(text, min_count=1)
    return jaxemb.make_plan(corpus, jaxemb.SkipgramConfig(max_ngram=0, subsample=0, epochs=2))


def text_of(batch):
    return np.asarray(batch.words)[batch.tokens[: batch.size]]


@pytest.mark.parametrize(("lines", "length"), [(1, 20_000), (6000, 3)])
def test_each_epoch_holds_every_token_once_and_no_window_crosses_a_line(lines, length):
    plan = numbered(lines, length)
    batches = jaxemb.batches(KEY, plan)
    for _ in range(plan.config.epochs):
        epoch = list(islice(batches, plan.rounds_per_epoch))
        assert sorted(np.concatenate(list(map(text_of, epoch)))) == list(range(lines * length))
    assert next(batches, None) is None

    cut = jax.device_get(skipgram.make_tiles(KEY, epoch[0], plan.config))
    tile, center, target = np.nonzero(cut.weights * (cut.signs > 0))
    centers, contexts = cut.centers[tile, center], cut.targets[tile, target]
    assert np.array_equal(centers // length, contexts // length)
    assert np.abs(centers - contexts).max() == min(plan.config.window, length - 1)


def test_replicas_share_out_every_token_once():
    batch = next(jaxemb.batches(KEY, numbered(1, 20_000)))
    shape = tiles.Shape.of(jaxemb.SkipgramConfig())
    schedules = [tiles.schedule(KEY, batch, shape, replica, 3) for replica in range(3)]
    starts = np.concatenate([schedule.starts[: schedule.steps].ravel() for schedule in schedules])
    assert sorted(starts[starts < batch.size]) == list(range(0, batch.size, tiles.CENTERS))


def test_each_round_draws_on_the_whole_corpus_at_a_falling_rate():
    batches = list(jaxemb.batches(KEY, numbered(100, 1000)))
    assert all(np.ptp(text_of(batch)) > 70_000 for batch in batches)
    expected = 0.05 * (1 - (np.arange(len(batches)) + 0.5) / len(batches))
    np.testing.assert_allclose([batch.rate for batch in batches], expected, rtol=1e-5)


def test_subsampling_is_fasttexts():
    corpus = jaxemb.encode_corpus([["a"] * 90 + ["b"] * 9 + ["c"]] * 2000)
    plan = jaxemb.make_plan(corpus, jaxemb.SkipgramConfig(subsample=0.01, epochs=1))
    kept = np.bincount(np.concatenate([text_of(batch) for batch in jaxemb.batches(KEY, plan)]))
    ratio = 0.01 / np.array([0.9, 0.09, 0.01])
    expected = np.minimum(1, np.sqrt(ratio) + ratio) * corpus.vocabulary.counts
    np.testing.assert_allclose(kept, expected, rtol=0.03)


@pytest.mark.parametrize(
    ("cores", "words", "replicas"),
    [(64, 100_000, 1), (64, 1_000_000, 2), (64, 10**9, 16), (3, 10**9, 3)],
)
def test_replicas_suit_the_corpus_and_the_cpu_quota(monkeypatch, cores, words, replicas):
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    monkeypatch.setattr(jax, "default_backend", lambda: "cpu")
    corpus = jaxemb.Corpus(Vocabulary(("a", "b"), np.full(2, words // 2)), np.zeros(1), words, 1)
    assert jaxemb.make_plan(corpus, jaxemb.SkipgramConfig(subsample=0)).replicas == replicas
