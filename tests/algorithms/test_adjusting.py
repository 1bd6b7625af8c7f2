"""Gao and Ichise's equations, against plain NumPy."""

import jax
import numpy as np
import optax
import pytest

from jaxemb.algorithms import autoencoder, descent, synonyms
from jaxemb.config.adjust import FinetuneConfig, SynonymLossConfig

KEY = jax.random.key(0)


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(0, 0.4, shape).astype(np.float32)


def test_the_autoencoders_loss_is_equations_1_to_3():
    w, b, b_hat, inputs = normal(0, 8, 5), normal(1, 5), normal(2, 8), normal(3, 20, 8)
    errors = [np.sum((x - np.tanh(w @ np.tanh(w.T @ x + b) + b_hat)) ** 2) for x in inputs]
    params = {"weights": w, "bias": b, "output_bias": b_hat}
    assert autoencoder.loss(params, inputs) == pytest.approx(np.mean(errors), rel=1e-5)


def test_an_autoencoder_reaches_the_loss_of_pca_and_compiles_once():
    inputs = normal(0, 500, 8) * np.geomspace(0.3, 0.05, 8, dtype=np.float32)
    state, compiled = (
        autoencoder.init(KEY, 8, 4, optax.adam(optax.linear_schedule(0.03, 0, 500))),
        autoencoder.step._cache_size(),
    )
    for _ in range(500):
        state, info = autoencoder.step(KEY, state, inputs)
    assert info.loss == pytest.approx(np.linalg.eigvalsh(np.cov(inputs.T))[:4].sum(), rel=0.03)
    assert autoencoder.step._cache_size() == compiled + 1


def test_the_papers_loss_is_equations_4_and_5():
    layers = (normal(0, 8, 6), normal(1, 6)), (normal(2, 6, 4), normal(3, 4))
    pairs, pool = normal(4, 2, 10, 8), normal(5, 30, 8)
    picks = np.random.default_rng(0).integers(30, size=(10, 5))

    def sim(*vectors):
        a, b = (
            np.tanh(np.tanh(x @ layers[0][0] + layers[0][1]) @ layers[1][0] + layers[1][1])
            for x in vectors
        )
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    product = 1.0
    for word, synonym, negatives in zip(*pairs, pool[picks], strict=True):
        product *= np.exp(sim(synonym, word)) / sum(
            np.exp(sim(w, word)) for w in [synonym, *negatives]
        )

    words = (synonyms.Words(each, np.zeros(each.shape[:-1], int)) for each in (pairs, pool))
    batch = synonyms.Batch(next(words), np.ones(10), next(words), picks, None)
    params, network = {"layer0": layers[0], "layer1": layers[1]}, synonyms.Encoder((6, 4))
    found = synonyms.loss(params, batch, network, SynonymLossConfig())
    assert 10 * found == pytest.approx(-np.log(product), rel=1e-5)
    stepped, info = synonyms.step(KEY, descent.init(params), batch, network, SynonymLossConfig())
    assert synonyms.loss(stepped.params, batch, network, SynonymLossConfig()) < info.loss


@pytest.mark.parametrize("network", [synonyms.Carrier(16), synonyms.Offsets(3)])
def test_the_default_networks_start_by_changing_nothing(network):
    vectors = normal(0, 4, 8)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    params = synonyms.init(KEY, network, 8).params
    moved = network.apply({"params": params}, synonyms.Words(vectors, np.array([0, 2, -1, 1])))
    np.testing.assert_allclose(moved, vectors, atol=1e-6)


def test_the_default_loss_with_all_its_terms():
    config, offsets, places = (
        FinetuneConfig().resolved().offset_loss,
        normal(0, 12, 8),
        np.arange(30),
    )
    start, weights = normal(1, 30, 8), np.linspace(0, 1, 5)
    pairs, antonyms, pool = places[:10].reshape(2, 5), np.array([[10, 3], [11, 4]]), places[8:]

    def moved(word):
        vector = start[word] + (offsets[word] if word < 12 else 0)
        return vector / np.linalg.norm(vector)

    def score(a, b):
        return np.exp(config.sharpness * moved(a) @ moved(b))

    total = 0
    for word, synonym, weight in zip(*pairs, weights, strict=True):
        others = sum(score(word, other) for other in pool if other not in (word, synonym))
        rivals = config.negatives * others / len(pool)
        total -= weight * np.log(score(word, synonym) / (score(word, synonym) + rivals)) / 5
    for a, b in antonyms.T:
        limit = np.exp(config.sharpness * config.antonym_cosine)
        total += config.antonym_weight * np.log1p(score(a, b) / limit) / 2
    for word in [*pairs.ravel(), *pool, *antonyms.ravel()]:
        total += config.tie * np.sum((moved(word) - start[word]) ** 2) / 5

    words = [synonyms.Words(start[at], np.where(at < 12, at, -1)) for at in (pairs, pool, antonyms)]
    batch = synonyms.Batch(words[0], weights, words[1], None, words[2])
    found = synonyms.loss({"offsets": offsets}, batch, synonyms.Offsets(12), config)
    assert found == pytest.approx(total, rel=1e-5)
