import jax.numpy as jnp
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from jaxemb.algorithms.skipgram import bounds
from jaxemb.config.skipgram import NgramConfig
from jaxemb.data.corpus.rows import assign_rows


def test_bands_agree_with_an_eigendecomposition():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(32, 32)))[0]
    shares = np.array([0.5, 0.1] + [0.04] * 6 + [0.16 / 24] * 24)
    bands = bounds.find_bands(jnp.float32(7 * basis * shares @ basis.T))
    assert abs(bands.stiffest @ basis[:, 0]) > 0.999
    np.testing.assert_allclose(bands.middle, basis[:, 1:8] @ basis[:, 1:8].T, atol=1e-3)
    assert (bands.shares >= shares[[0, 1, 8]]).all()

    split = bounds.split(jnp.float32(basis.T), bands, jnp.array([[2.0, 3.0, 5.0]]))
    scaled = bounds.join(split, bands.stiffest, jnp.ones((1, 3)))
    np.testing.assert_allclose(scaled @ basis, np.diag([2] + [3] * 7 + [5] * 24), atol=1e-2)


def test_zero_vectors_have_finite_bands():
    assert all(np.isfinite(part).all() for part in bounds.find_bands(jnp.zeros((16, 16))))


@given(st.lists(st.text("ab", min_size=1, max_size=8), min_size=1, max_size=40), st.integers(0, 99))
def test_the_ngram_bound_never_lets_an_error_grow(endings, seed):
    rows = assign_rows(["prefix-" + ending for ending in endings], NgramConfig())
    members = np.zeros((len(endings), len(rows.copies)))
    np.add.at(members, (np.repeat(np.arange(len(endings)), rows.lengths), rows.members), 1)
    loads = np.random.default_rng(seed).random(len(endings)) ** 0.2
    means = members / (members @ rows.copies)[:, None]
    mixing = means * (rows.copies * bounds.ngram_scale(loads @ members)) @ members.T * loads
    assert np.abs(1 - np.linalg.eigvals(mixing)).max() <= 1 + 1e-9
