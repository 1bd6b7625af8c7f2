import logging
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import joblib
import numpy as np
import psutil
import pytest

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms import skipgram
from jaxemb.commands.hosts import HostFlags
from jaxemb.training.pretrain.fit import fit
from tests import planted

ROOT = Path(__file__).parents[2]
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


def test_the_number_of_cores_changes_no_byte(corpus, monkeypatch):
    def tables(cores):
        monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
        model = planted.train(corpus, dim=100, epochs=1, replicas=3)
        return model.vectors.tobytes(), model.outputs.tobytes()

    assert tables(1) == tables(2) == tables(16)


def test_one_line_of_the_objective_changes_what_is_learnt(words, model, tmp_path):
    for package in ("jaxemb", "train"):
        shutil.copytree(ROOT / package, tmp_path / package)
    objective = tmp_path / "jaxemb" / "algorithms" / "skipgram" / "objective.py"
    source = objective.read_text("utf-8")
    objective.write_text(source.replace("-jnp.sum(tiles.weights * ", "-jnp.sum(0 * "), "utf-8")
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, planted.topic_lines(words))))
    flags = "--corpus text.txt --dim 32 --subsample 0 --replicas 2 --out out"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-m", "train.pretrain", *flags.split()]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert planted.purity(jaxemb.load(tmp_path / "out"), words) < 0.2 < planted.purity(model, words)


def test_negatives_by_count_to_the_power_of_three_quarters():
    corpus = jaxemb.encode_corpus([["a"] * 81 + ["b"] * 16 + ["c"]] * 200)
    config = jaxemb.SkipgramConfig(noise_exponent=0.75, subsample=0)
    batch = next(jaxemb.batches(0, jaxemb.make_plan(corpus, config, round_tokens=20_000)))
    tiles = skipgram.make_tiles(KEY, batch, config)
    drawn = np.bincount(tiles.targets.ravel(), (tiles.weights.sum(1) * (tiles.signs < 0)).ravel())
    np.testing.assert_allclose(drawn / drawn.sum(), np.array([27, 8, 1]) / 36, rtol=0.15)


def test_a_loss_weighted_by_word(corpus):
    weights = jnp.arange(len(corpus.vocabulary)) % 2

    def odd_targets(centers, targets, tiles):
        weighted = tiles._replace(weights=tiles.weights * weights[tiles.targets][:, None, :])
        return skipgram.tile_loss(centers, targets, weighted)

    model = jaxemb.pretrain(0, corpus, CONFIG, loss=odd_targets, progress=False)
    assert np.array_equal(model.outputs.any(axis=1), weights)
    assert model.history[0].settings["loss"] == "odd_targets"


def test_a_model_goes_on_with_its_own_values(corpus, model):
    assert "loss" not in model.history[0].settings
    [stage] = model.history
    own = replace(
        stage, settings=stage.settings | {"shift": 0.5, "context_weights": [1, 1, 0, 0, 1]}
    )
    plan = jaxemb.make_plan(corpus, start=replace(model, history=(own,)))
    assert (plan.config.shift, plan.config.by_distance) == (0.5, (1, 1, 0, 0, 1))

    names = stage.settings.keys() - {"decay", "shift"}  # As an earlier release stored them.
    older = replace(stage, settings={name: stage.settings[name] for name in names})
    wide = replace(model, vectors=np.ones((len(model), 300), np.float32), history=(older,))
    config = jaxemb.make_plan(corpus, start=wide).config
    assert (config.decay, config.shift, config.learning_rate) == (0, 1, 0.05)


@pytest.mark.parametrize(
    ("lines", "length", "settings"),
    [
        (20, 10, {}),
        (20, 10, {"learning_rate": 0.001}),
        (20, 10, {"learning_rate": 0.5}),
        (3, 10, {"epochs": 1}),
        (1, 300, {"epochs": 20}),
        (3000, 10, {"learning_rate": 0.001}),
    ],
    ids=str,
)
def test_training_goes_on_with_a_few_lines_on_one_topic(model, words, lines, length, settings):
    text = planted.topic_lines(words[:1, :4], lines, length)
    config = replace(CONFIG, **settings)
    found = jaxemb.pretrain(0, jaxemb.encode_corpus(text), config, start=model, progress=False)
    assert not np.array_equal(jaxemb.embed(found, text[0]), jaxemb.embed(model, text[0]))
    assert planted.purity(found, words) > 0.95


def test_damping_can_be_switched_off_when_training_goes_on(corpus, model, words):
    text = jaxemb.encode_corpus(planted.topic_lines(words[:1, :4], 20, 10))
    damped, free = (
        jaxemb.pretrain(0, text, CONFIG, start=model, damping=damping).vectors.sum(0, float)
        for damping in (True, False)
    )
    before = model.vectors.sum(0, float)
    assert np.linalg.norm(free - before) > 2 * np.linalg.norm(damped - before) > 0
    with pytest.raises(JaxembError, match="damping"):
        jaxemb.pretrain(0, corpus, damping=False)


def test_seeds_and_numpy_scalars_work(corpus, model, tmp_path):
    numbers = {"dim": np.int64(32), "replicas": np.uint8(2), "window": jnp.array(5)}
    config = jaxemb.SkipgramConfig(**numbers, subsample=np.float32(0), shift=np.float16(1))
    for seed in (0, np.int32(0), jax.random.PRNGKey(0)):
        jaxemb.save(jaxemb.pretrain(seed, corpus, config, progress=np.False_), tmp_path)
        assert np.array_equal(jaxemb.load(tmp_path).vectors, model.vectors)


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
    compiled = re.findall(r"Finished XLA compilation of jit\((\w+)\)", caplog.text)
    assert max(map(compiled.count, ["_compose", "_add_up", "_merge"])) == 1
    assert compiled.count("_train") == 1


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
        {"dim": 100_000},
        {"replicas": 1000},
        {"window": 10**6},
        {"negatives": 10**6},
        {"epochs": 10**9},
        {"lanes": 2**20},
        {"lanes": 20},
        {"max_ngram": 10**6},
        {"buckets": 2**31},
        {"subsample": float("inf")},
        {"noise_exponent": 50},
        {"start_scale": 0},
        {"context_weights": (1, 2)},
        {"context_weights": (0,) * 5},
        {"context_weights": "flat"},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(JaxembError, match=next(iter(setting))):
        jaxemb.SkipgramConfig(**setting)


@pytest.mark.parametrize(
    "flags",
    [
        {"processes": 10**6},
        {"process_id": 2},
        {"process_id": -1},
        {"coordinator": "127.0.0.1"},
        {"coordinator": "127.0.0.1:70000"},
        {"coordinator": None},
    ],
    ids=str,
)
def test_bad_hosts_are_named(flags):
    with pytest.raises(JaxembError, match=next(iter(flags))):
        HostFlags(**{"coordinator": "127.0.0.1:7000", "processes": 2} | flags)


@pytest.mark.parametrize(
    "settings",
    [{"dim": 4096}, {"replicas": 256}, {"lanes": 4096}, {"window": 1000, "negatives": 100}],
    ids=str,
)
def test_a_run_that_would_not_fit_in_memory_is_refused(corpus, settings, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=50_000_000))
    jaxemb.make_plan(corpus, CONFIG)
    with pytest.raises(JaxembError, match="GB of memory"):
        jaxemb.pretrain(0, corpus, replace(CONFIG, **settings))


def test_wrong_arguments_are_named(corpus):
    plan = jaxemb.make_plan(corpus, CONFIG)
    params = skipgram.init(KEY, plan.layout, CONFIG).params
    calls = [
        ("key", lambda: jaxemb.pretrain(-1, corpus)),
        ("key", lambda: jaxemb.batches(0.5, plan)),
        ("corpus", lambda: jaxemb.pretrain(0, "text.txt")),
        ("start", lambda: jaxemb.pretrain(0, corpus, start="models/mine")),
        ("loss", lambda: jaxemb.pretrain(0, corpus, loss=lambda centers: 0.0)),
        ("loss", lambda: jaxemb.pretrain(0, corpus, loss=lambda centers, *_: centers)),
        ("round_tokens", lambda: jaxemb.make_plan(corpus, round_tokens=0)),
        ("own_weights", lambda: jaxemb.make_plan(corpus, own_weights=np.ones(3))),
        ("params", lambda: jaxemb.to_model(0, params._replace(outputs=None), plan, [])),
        ("losses", lambda: jaxemb.to_model(0, params, plan, ["low"])),
        ("folder", lambda: jaxemb.Checkpoints(None)),
        ("interval", lambda: jaxemb.Checkpoints("run", interval=float("nan"))),
    ]
    for name, call in calls:
        with pytest.raises(JaxembError, match=name):
            call()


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
