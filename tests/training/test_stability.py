"""The bounds of `skipgram/bounds.py`, on settings and text that break unbounded sums."""

import numpy as np
import pytest

from tests import planted


def assert_sound(model, words, purity=0.95):
    assert np.isfinite(model.vectors).all()
    assert model.history[0].losses[-1] < 6 * np.log(2) * 0.6
    assert planted.purity(model, words) > purity


@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 0.01},
        {"learning_rate": 0.25},
        {"learning_rate": 0.5, "max_ngram": 0},
        {"replicas": 8},
        {"learning_rate": 0.25, "dim": 300, "replicas": 8, "epochs": 2},
        {"window": 15, "negatives": 20, "epochs": 2},
    ],
    ids=str,
)
def test_settings(corpus, words, settings):
    model = planted.train(corpus, **settings)
    assert np.isfinite(model.vectors).all()
    assert planted.purity(model, words) > 0.95


@pytest.mark.parametrize("rate", [0.05, 0.25])
def test_thousands_of_ids_with_one_prefix(rate):
    ids = np.random.default_rng(0).permutation(3000).reshape(20, -1)
    words = np.char.add("product-id-00", np.char.zfill(ids.astype(str), 4))
    model = planted.train(planted.topic_lines(words, count=30_000), learning_rate=rate)
    assert_sound(model, words)


@pytest.mark.parametrize("rate", [0.05, 0.25])
def test_a_query_log_with_a_line_repeated_100_000_times(words, rate):
    lines = planted.topic_lines(words) + [["cheap", "flights", "london"]] * 100_000
    assert_sound(planted.train(lines, learning_rate=rate, epochs=2), words)


def test_text_sorted_by_topic_trains_as_shuffled_text_does(model, words):
    topic = {word: index for index, row in enumerate(words) for word in row}
    in_order = planted.train(sorted(planted.topic_lines(words), key=lambda line: topic[line[0]]))
    assert planted.purity(in_order, words) == pytest.approx(planted.purity(model, words), abs=0.01)
