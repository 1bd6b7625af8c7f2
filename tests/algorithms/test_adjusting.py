"""Gao and Ichise's equations, against plain NumPy."""

import jax
import numpy as np
import pytest

from jaxemb.algorithms import adam, autoencoder, synonyms
from jaxemb.algorithms.layers import Dense
from jaxemb.config.adjust import SynonymLossConfig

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
    state, compiled = autoencoder.init(KEY, 8, 4), autoencoder.step._cache_size()
    for rate in np.linspace(0.03, 0, 500, dtype=np.float32):
        state, info = autoencoder.step(KEY, state, autoencoder.Batch(inputs, rate))
    assert info.loss == pytest.approx(np.linalg.eigvalsh(np.cov(inputs.T))[:4].sum(), rel=0.03)
    assert autoencoder.step._cache_size() == compiled + 1


def test_the_papers_loss_is_equations_4_and_5():
    layers = Dense(normal(0, 8, 6), normal(1, 6)), Dense(normal(2, 6, 4), normal(3, 4))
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
    batch = synonyms.Batch(next(words), np.ones(10), next(words), picks, None, 0.01)
    params, network = {"layer0": layers[0], "layer1": layers[1]}, synonyms.Encoder((6, 4))
    found = synonyms.loss(params, batch, network, SynonymLossConfig())
    assert 10 * found == pytest.approx(-np.log(product), rel=1e-5)
    stepped, info = synonyms.step(KEY, adam.init(params), batch, network, SynonymLossConfig())
    assert synonyms.loss(stepped.params, batch, network, SynonymLossConfig()) < info.loss


@pytest.mark.parametrize("network", [synonyms.Carrier(16), synonyms.Offsets(3)])
def test_the_default_networks_start_by_changing_nothing(network):
    vectors = normal(0, 4, 8)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    params = synonyms.init(KEY, network, 8).params
    moved = network.apply({"params": params}, synonyms.Words(vectors, np.array([0, 2, -1, 1])))
    np.testing.assert_allclose(moved, vectors, atol=1e-6)
