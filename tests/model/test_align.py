from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms.arrays import unit
from jaxemb.algorithms.layers import Normalize
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.model.layered import with_layers

ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(32, 32)))[0].astype(np.float32)


@pytest.mark.parametrize("layers", [(), (Normalize(),)])
def test_words_unseen_words_and_senses_follow_the_rotation(sense_model, layers, tmp_path):
    model = with_layers(sense_model, layers) if layers else sense_model
    other = jaxemb.Model(Vocabulary.from_foreign(model.words[::-2]), model.vectors[::-2] @ ROTATION)
    jaxemb.save(jaxemb.align(model, to=other), tmp_path)
    turned, queries = jaxemb.load(tmp_path), ["solo", "banks", "bank#1"]
    expected = jaxemb.embed(model, queries) @ ROTATION
    np.testing.assert_allclose(jaxemb.embed(turned, queries), expected, atol=1e-3)
    assert turned.history[-1].settings["mean_cosine"] == pytest.approx(1, abs=1e-4)
    if not layers:
        np.testing.assert_allclose(turned.outputs, model.outputs @ ROTATION, atol=1e-3)


def test_the_rotation_is_scipys(model):
    noise = np.random.default_rng(0).normal(size=model.vectors.shape).astype(np.float32)
    other = replace(model, vectors=model.vectors @ ROTATION + noise)
    rotation, _ = orthogonal_procrustes(unit(model.vectors), unit(other.vectors))
    turned = jaxemb.align(model, other)
    np.testing.assert_allclose(turned.vectors, model.vectors @ rotation, atol=1e-3)


def test_models_that_cannot_be_aligned(model):
    with pytest.raises(JaxembError, match="32 dimensions to 5"):
        jaxemb.align(model, replace(model, vectors=model.vectors[:, :5]))
    with pytest.raises(JaxembError, match="share 3 words"):
        jaxemb.align(
            model, jaxemb.Model(Vocabulary.from_foreign(model.words[:3]), model.vectors[:3])
        )
