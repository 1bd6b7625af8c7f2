import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms import skipgram
from jaxemb.training.pretrain.fit import fit
from jaxemb.training.pretrain.replicas import Replicas
from tests import planted

KEY = jax.random.key(0)
CONFIG = jaxemb.SkipgramConfig(dim=32, subsample=0, replicas=1)


def test_planted_topics_are_found(model, words):
    assert planted.purity(model, words) > 0.99


def test_ngrams_can_be_switched_off(corpus, words):
    model = planted.train(corpus, max_ngram=0)
    assert model.subwords is None
    assert planted.purity(model, words) > 0.99


def test_one_seed_gives_the_same_bytes(corpus, model, saved, tmp_path):
    jaxemb.save(planted.train(corpus), tmp_path / "again")
    for file in saved.iterdir():
        assert file.read_bytes() == (tmp_path / "again" / file.name).read_bytes()
    assert not np.array_equal(planted.train(corpus, seed=1).vectors, model.vectors)


def test_a_threaded_round_is_the_public_step(corpus):
    plan = jaxemb.make_plan(corpus, CONFIG)
    batch = next(jaxemb.batches(KEY, plan))
    state, _ = skipgram.step(KEY, skipgram.init(KEY, plan.layout, CONFIG), batch, CONFIG)
    expected = skipgram.step(KEY, state, batch, CONFIG)
    with ThreadPoolExecutor(1) as pool:
        found = Replicas(plan, pool, None).run_round(KEY, state, batch, iter([]))
    for left, right in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(left, right, rtol=1e-3, atol=1e-4)


def test_the_true_loss_is_shown_and_stored(corpus, capsys):
    plan = jaxemb.make_plan(corpus, CONFIG)
    state, losses = fit(KEY, skipgram.init(KEY, plan.layout, CONFIG), plan)
    shown = capsys.readouterr().err
    assert all(f"loss {loss:.3f}" in shown for loss in losses)
    assert "words/s" in shown
    assert "left" in shown
    assert jaxemb.to_model(KEY, state.params, plan, losses).history[0].losses == losses

    tiles = skipgram.make_tiles(KEY, next(jaxemb.batches(KEY, plan)), CONFIG)
    assert len(losses) == CONFIG.epochs
    assert losses[0] > losses[-1] == pytest.approx(float(skipgram.loss(*state, tiles)), rel=0.1)


def test_a_run_compiles_its_round_once(corpus, caplog):
    with caplog.at_level(logging.DEBUG, "jax"):  # `jax.log_compiles` misses other threads.
        planted.train(corpus, dim=3, subsample=1e-3)
    for name in ("train", "merge_inputs", "merge_outputs"):
        assert caplog.text.count(f"Finished XLA compilation of jit({name})") == 1


def test_ten_lines_make_a_model_of_kilobytes(tmp_path):
    corpus = jaxemb.encode_corpus(["The cat sat on the mat."] * 5 + ["A dog ate the bone."] * 5)
    model = jaxemb.pretrain(jax.random.PRNGKey(0), corpus, progress=False)
    jaxemb.save(model, tmp_path)
    assert len(model) == 9
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 30_000


def test_a_run_that_is_not_finite_stops(corpus):
    plan = jaxemb.make_plan(corpus, CONFIG)
    state = skipgram.init(KEY, plan.layout, CONFIG)
    state = state._replace(params=jax.tree.map(lambda table: table * np.nan, state.params))
    with pytest.raises(JaxembError, match="diverged"):
        jaxemb.to_model(KEY, state.params, plan, [])
    with pytest.raises(JaxembError, match="diverged"):
        fit(KEY, state, plan, progress=False)


@pytest.mark.parametrize(
    "setting",
    [
        {"learning_rate": 5},
        {"learning_rate": float("nan")},
        {"dim": 0},
        {"max_ngram": 2},
        {"replicas": 0},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(JaxembError, match=next(iter(setting))):
        jaxemb.SkipgramConfig(**setting)


def test_importing_starts_nothing():
    script = """
import sys, jax
settings = dict(jax.config.values)
from jaxemb import *
assert jax.config.values.items() >= settings.items()
assert not {"nltk", "datasets"} & set(sys.modules)
jax.config.update("jax_num_cpu_devices", 3)  # Refused once an array exists.
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
