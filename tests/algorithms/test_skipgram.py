from collections import Counter
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import jaxemb
from jaxemb.algorithms import skipgram
from jaxemb.algorithms.skipgram import objective, subwords
from jaxemb.algorithms.skipgram.tiles import Shape
from tests import planted

KEY = jax.random.key(0)
CONFIG = jaxemb.SkipgramConfig(dim=20, window=3, subsample=0, epochs=2, buckets=500)
# Colab's JAX has it only under `experimental`, and the newest no longer there.
enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64


@pytest.fixture(scope="module")
def plan():
    """Words that share n-grams, repeat them, collide in buckets and differ in frequency."""
    stems = ["walk", "talk", "banana", "é", "stalker", "chalk"]
    words = np.array([stem + ending for stem in stems for ending in ("", "s", "ing", "ed")])
    generator = np.random.default_rng(0)
    lines = [
        words[generator.zipf(1.5, size) % len(words)] for size in generator.integers(1, 30, 60)
    ]
    return jaxemb.make_plan(jaxemb.encode_corpus(lines, min_count=1), CONFIG)


@pytest.fixture(scope="module")
def batch(plan):
    return next(jaxemb.batches(KEY, plan))


@pytest.fixture(scope="module")
def state(plan):
    params = skipgram.init(KEY, plan.layout, CONFIG).params
    generator = np.random.default_rng(1)
    params = jax.tree.map(lambda x: jnp.float32(generator.normal(0, 0.3, x.shape)), params)
    return skipgram.State(params, plan.layout)


PAPER = replace(CONFIG, recipe="paper")
SHIFT = np.log(CONFIG.negatives)


@pytest.mark.parametrize(("window", "expected"), [(1, [1]), (3, [12 / 11, 6 / 11, 4 / 11])])
def test_a_context_weighs_one_over_its_distance_and_all_as_much_as_fasttexts(window, expected):
    nearness = Shape.of(replace(CONFIG, window=window)).nearness
    for center, row in enumerate(nearness):
        wanted = np.pad(expected[::-1] + [0] + expected, (center, 100))[: len(row)]
        np.testing.assert_allclose(row, wanted, rtol=1e-6)
    assert nearness.sum() == pytest.approx(Shape.of(replace(PAPER, window=window)).nearness.sum())


def test_a_recipe_is_only_its_values(state, batch):
    spelt_out = replace(CONFIG, context_weights=(3, 2, 1), shift=0, start_scale=1)
    assert spelt_out.with_recipe("default").values == CONFIG.values
    found, wanted = (
        (skipgram.init(KEY, state.layout, config), skipgram.make_tiles(KEY, batch, config))
        for config in (spelt_out, PAPER)
    )
    jax.tree.map(np.testing.assert_array_equal, found, wanted)


@pytest.mark.parametrize(("config", "share"), [(CONFIG, 0), (PAPER, 1 / 3)])
def test_only_the_papers_loss_pushes_unrelated_words_apart(state, batch, config, share):
    """Equal products for all pairs stand for a common mean. The shift leaves it nothing to do."""
    tiles = skipgram.make_tiles(KEY, batch, config)
    centers, targets = (jnp.ones((*ids.shape, 1)) for ids in (tiles.centers, tiles.targets))
    slope = jax.grad(lambda product: skipgram.tile_loss(product * centers, targets, tiles))(0.0)
    assert slope / tiles.weights.sum() == pytest.approx(share, abs=0.03)


def test_the_papers_tiles_hold_fasttexts_expected_pairs(batch):
    tokens, lines = np.asarray(batch.words[batch.tokens]), np.asarray(batch.lines)
    expected = Counter()
    for center in range(batch.size):
        for radius in range(1, CONFIG.window + 1):
            for context in range(max(0, center - radius), min(batch.size, center + radius + 1)):
                if context != center and lines[context] == lines[center]:
                    expected[tokens[center], tokens[context]] += 1 / CONFIG.window

    tiles = jax.device_get(skipgram.make_tiles(KEY, batch, PAPER))
    found = Counter()
    for tile, center, target in np.argwhere(tiles.weights * (tiles.signs > 0)):
        pair = tiles.centers[tile, center], tiles.targets[tile, target]
        found[pair] += tiles.weights[tile, center, target]
    assert found == pytest.approx(expected, rel=1e-4)
    assert tiles.pairs == pytest.approx(expected.total(), rel=1e-4)


def test_negatives_weigh_as_the_square_root_of_the_count(plan, batch):
    tiles = jax.vmap(lambda key: skipgram.make_tiles(key, batch, CONFIG))(
        jax.random.split(KEY, 200)
    )
    weights = tiles.weights.sum(axis=2) * (tiles.signs[:, None] < 0)
    per_pair = np.bincount(tiles.targets.ravel(), weights.ravel()) / tiles.pairs.sum()
    noise = np.sqrt(plan.corpus.vocabulary.counts)
    np.testing.assert_allclose(per_pair, CONFIG.negatives * noise / noise.sum(), rtol=0.1)


@pytest.mark.parametrize(("config", "shift"), [(CONFIG, SHIFT), (PAPER, 0)])
def test_loss_equals_a_plain_loop(plan, state, batch, config, shift):
    inputs, outputs = jax.device_get(state.params)
    members = np.split(plan.rows.members, np.cumsum(plan.rows.lengths)[:-1])
    vectors = [inputs[rows].sum(axis=0) / plan.rows.copies[rows].sum() for rows in members]
    tiles = jax.device_get(skipgram.make_tiles(KEY, batch, config))
    total = 0.0
    for tile, center, target in np.argwhere(tiles.weights):
        score = vectors[tiles.centers[tile, center]] @ outputs[tiles.targets[tile, target]] - shift
        total += float(
            tiles.weights[tile, center, target] * np.log1p(np.exp(-tiles.signs[target] * score))
        )
    assert skipgram.loss(*state, tiles) == pytest.approx(total / tiles.pairs, rel=1e-4)
    composed = subwords.compose(inputs, plan.layout, jnp.arange(len(vectors)))
    np.testing.assert_allclose(composed, vectors, atol=1e-6)


def test_decay_is_charged_to_both_vectors_of_each_positive_pair(state, batch):
    plain, tiles = (skipgram.make_tiles(KEY, batch._replace(decay=d), CONFIG) for d in (None, 0.1))
    inputs = subwords.compose(state.params.inputs, state.layout, tiles.centers.ravel())
    centers = np.square(inputs).sum(axis=1).reshape(*tiles.centers.shape, 1)
    targets = np.square(state.params.outputs[tiles.targets]).sum(axis=2)[:, None]
    mean = np.average(centers + targets, weights=tiles.weights * (tiles.signs > 0))
    extra = skipgram.loss(*state, tiles) - skipgram.loss(*state, plain)
    assert extra == pytest.approx(0.1 * mean / 2, rel=1e-3)


def test_only_long_vectors_of_small_text_get_decay_and_a_higher_rate():
    def values(words, **settings):
        return jaxemb.SkipgramConfig(**settings).resolved(words).values[-2:]

    assert values(10**4) == values(10**4, dim=300, recipe="paper") == (0.05, 0)
    assert values(10**6, dim=300) == (0.15, 0.02)
    assert values(20 * 10**6, dim=1000) == (0.1, 0.01)
    assert values(10**6, dim=300, learning_rate=0.05, decay=0) == (0.05, 0)


def test_a_step_is_the_gradient_of_the_loss_with_the_stated_scaling(state, batch):
    """At a rate so low that no bound acts. Float64 resolves so small a change."""
    rate, layout, batch = 1e-9, state.layout, batch._replace(decay=0.1)
    with enable_x64():
        params = jax.tree.map(jnp.float64, state.params)
        moved, info = skipgram.step(
            KEY, state._replace(params=params), batch._replace(rate=rate), CONFIG
        )
        tiles = skipgram.make_tiles(KEY, batch, CONFIG)
        gradient = jax.grad(skipgram.loss)
        # fastText does not divide a word's gradient among its rows.
        undivided = tiles._replace(weights=tiles.weights * layout.sizes[tiles.centers][..., None])
        expected = skipgram.Params(
            gradient(params, layout, undivided).inputs * layout.copies[:, None],
            gradient(params, layout, tiles).outputs,
        )
        for before, after, wanted in zip(params, moved.params, expected, strict=True):
            found = (before - after) / (rate * tiles.pairs)
            np.testing.assert_allclose(found, wanted, atol=1e-4 * np.abs(wanted).max())
        mean = skipgram.loss(params, layout, tiles._replace(decay=None))
        np.testing.assert_allclose(info.loss, mean * tiles.pairs, rtol=1e-5)
        # Pairs are summed in float32, which Colab's JAX rounds more.
        np.testing.assert_allclose(info.pairs, tiles.pairs, rtol=1e-4)


def test_a_step_too_large_is_scaled_to_a_load_of_two(state, batch):
    tiles = jax.device_get(skipgram.make_tiles(KEY, batch, CONFIG))
    inputs = np.asarray(
        subwords.compose(state.params.inputs, state.layout, jnp.arange(len(state.params.outputs)))
    )
    outputs, rate = np.asarray(state.params.outputs), 0.002
    changes, loads = np.zeros_like(inputs), np.zeros(len(inputs))
    for tile, center, target in np.argwhere(tiles.weights):
        word, other, sign = (
            tiles.centers[tile, center],
            outputs[tiles.targets[tile, target]],
            tiles.signs[target],
        )
        error = 1 / (1 + np.exp(sign * (inputs[word] @ other - SHIFT)))
        step = rate * tiles.weights[tile, center, target] * error
        changes[word] += step * sign * other
        loads[word] += step * max(1 - error, 1 / 3) * max(other @ other, 1)
    assert loads.min() < 2 < loads.max()

    tables = (
        objective.Table(jnp.asarray(table), jnp.zeros(len(table))) for table in (inputs, outputs)
    )
    moved, _, _ = objective.descend(*tables, jnp.arange(len(inputs)), tiles, rate)
    scaled = changes / np.maximum(1, loads / 2)[:, None]
    np.testing.assert_allclose(moved.vectors - inputs, scaled, atol=1e-4)


def test_a_step_touches_only_its_words_rows(plan, state, batch):
    words = np.asarray(batch.words[:3])
    few = batch._replace(words=batch.words.at[3:].set(words[0]), tokens=batch.tokens % 3)
    members = np.split(plan.rows.members, np.cumsum(plan.rows.lengths)[:-1])
    moved = skipgram.step(KEY, state, few, CONFIG)[0].params
    inputs, outputs = (
        set(np.flatnonzero((a != b).any(axis=1))) for a, b in zip(moved, state.params, strict=True)
    )
    assert set() < inputs <= set(np.concatenate([members[word] for word in words]))
    assert set() < outputs <= set(words)


def test_init_and_step_map_over_seeds(plan, batch):
    def outputs(key):
        return skipgram.step(key, skipgram.init(key, plan.layout, CONFIG), batch, CONFIG)[
            0
        ].params.outputs

    keys = jax.random.split(KEY, 2)
    mapped = jax.vmap(outputs)(keys)
    np.testing.assert_allclose(mapped[1], outputs(keys[1]), atol=1e-4)
    assert not np.allclose(mapped[0], mapped[1], atol=1e-4)
    assert not mapped[..., CONFIG.dim :].any()


def test_the_loss_trains_with_adam(corpus, words):
    plan = jaxemb.make_plan(corpus, CONFIG, round_tokens=1000)
    params = skipgram.init(KEY, plan.layout, CONFIG).params
    optimizer = optax.adam(0.05)
    moments, losses = optimizer.init(params), []

    @jax.jit
    def update(key, params, moments, batch):
        tiles = skipgram.make_tiles(key, batch, CONFIG)
        loss, gradient = jax.value_and_grad(skipgram.loss)(params, plan.layout, tiles)
        updates, moments = optimizer.update(gradient, moments)
        return optax.apply_updates(params, updates), moments, loss

    for index, batch in enumerate(jaxemb.batches(KEY, plan)):
        params, moments, loss = update(jax.random.fold_in(KEY, index), params, moments, batch)
        losses.append(float(loss))
    assert losses[0] == pytest.approx(np.log(6) + 5 * np.log(6 / 5), rel=0.02)
    assert losses[-1] < 3 * np.log(2)
    assert planted.purity(jaxemb.to_model(KEY, params, plan, []), words) > 0.95


def test_a_step_uses_up_its_tables_only_if_asked(state, batch):
    wanted, _ = skipgram.step(KEY, state, batch, CONFIG)
    spare = state._replace(params=jax.tree.map(jnp.copy, state.params))
    found, _ = skipgram.step(KEY, spare, batch, CONFIG, donate=True)
    jax.tree.map(np.testing.assert_array_equal, found, wanted)
    assert spare.params.inputs.is_deleted()
    assert not any(array.is_deleted() for array in jax.tree.leaves(state))


CBOW = replace(CONFIG, architecture="cbow")


def test_cbow_predicts_each_token_once_from_its_window(plan, state, batch):
    tokens, lines = np.asarray(batch.words[batch.tokens]), np.asarray(batch.lines)
    inputs = np.asarray(
        subwords.compose(state.params.inputs, plan.layout, jnp.arange(len(plan.rows.lengths)))
    )
    outputs, expected, count = np.asarray(state.params.outputs), 0.0, 0
    for center in range(batch.size):
        near = range(max(0, center - CONFIG.window), min(batch.size, center + CONFIG.window + 1))
        if near := [at for at in near if at != center and lines[at] == lines[center]]:
            weights = 1 / np.abs(np.array(near) - center)
            mean = np.average(inputs[tokens[near]], axis=0, weights=weights)
            expected, count = (
                expected + np.log1p(np.exp(SHIFT - mean @ outputs[tokens[center]])),
                count + 1,
            )
    tiles = skipgram.make_tiles(KEY, batch, CBOW)
    positives = tiles._replace(weights=tiles.weights * (tiles.signs > 0))
    assert skipgram.loss(*state, positives) == pytest.approx(expected / count, rel=1e-4)
    assert (tiles.weights * (tiles.signs < 0)).sum() / count == pytest.approx(5, rel=0.15)


def test_cbow_finds_planted_topics(corpus, words):
    assert planted.purity(planted.train(corpus, architecture="cbow", max_ngram=0), words) > 0.95
