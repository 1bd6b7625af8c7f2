import jax
import numpy as np
import pytest
from sklearn.cluster import KMeans

from jaxemb.algorithms import kmeans, senses
from jaxemb.algorithms.arrays import unit
from jaxemb.config.senses import KMeansConfig, SensesConfig

KEY = jax.random.key(0)


def blobs(sizes, seed=0, noise=0.1, padding=0):
    generator = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = unit(np.eye(16)[labels] + generator.normal(0, noise, (len(labels), 16)))
    points = np.pad(points, [(0, padding), (0, 0)], constant_values=7).astype(np.float32)
    return kmeans.Batch(points, np.arange(len(points)) < len(labels)), labels


def test_a_step_equals_a_plain_loop():
    batch, labels = blobs([30, 20, 10], noise=0.5, padding=9)
    state = kmeans.init(KEY, batch, KMeansConfig(clusters=4))
    points = batch.points[batch.weights]
    distances = ((points[:, None] - np.asarray(state.centroids)) ** 2).sum(axis=2)
    nearest = distances.argmin(axis=1)
    moved, info = kmeans.step(KEY, state, batch)
    assert float(kmeans.loss(state, batch)) == pytest.approx(distances.min(axis=1).sum(), rel=1e-4)
    assert info.sizes.tolist() == np.bincount(nearest).tolist()
    means = np.stack([points[nearest == index].mean(axis=0) for index in range(4)])
    np.testing.assert_allclose(moved.centroids, unit(means), atol=1e-5)
    assert kmeans.loss(moved, batch) < kmeans.loss(state, batch)


def test_the_mapped_objective_is_scikit_learns():
    batches = [blobs([100, 60, 40], seed, noise=0.6, padding=20)[0] for seed in range(16)]
    stacked = jax.tree.map(lambda *arrays: np.stack(arrays), *batches)
    fit = jax.vmap(lambda key, batch: kmeans.fit(key, batch, KMeansConfig(clusters=5)))
    ours = jax.vmap(kmeans.loss)(fit(jax.random.split(KEY, 16), stacked), stacked).sum()
    theirs = 0
    for batch in batches:
        centres = (
            KMeans(5, n_init=1, random_state=0).fit(batch.points[batch.weights]).cluster_centers_
        )
        theirs += kmeans.loss(kmeans.State(unit(centres)), batch)
    assert ours < 1.01 * theirs


@pytest.mark.parametrize("size", [1, 2, 40])
def test_padding_is_never_a_seed_and_spare_clusters_stay_finite(size):
    batch, _ = blobs([size], padding=64 - size)
    batch = jax.tree.map(lambda array: array[::-1], batch)
    fitted = jax.vmap(lambda key: kmeans.fit(key, batch, KMeansConfig()))(jax.random.split(KEY, 20))
    np.testing.assert_allclose(np.linalg.norm(fitted.centroids, axis=2), 1, atol=1e-5)
    assert (fitted.centroids[..., 0] > 0.7).all()


def test_an_anchor_starts_its_cluster_and_counts_as_points():
    batch, labels = blobs([30, 20])
    anchors = np.zeros((2, 16), np.float32)
    anchors[0, [1, 5]] = 8, 2
    state = kmeans.fit(KEY, batch, KMeansConfig(clusters=2), anchors)
    sums = [
        batch.points[labels == 1].sum(axis=0) + anchors[0],
        batch.points[labels == 0].sum(axis=0),
    ]
    np.testing.assert_allclose(state.centroids, unit(np.array(sums)), atol=1e-5)


def merged(sizes, passages=1.0, glosses=(), max_senses=5):
    """The sizes of the senses. `passages` is each blob's share of a passage for an occurrence."""
    batch, labels = blobs(sizes, padding=1000 - sum(sizes))
    shares = np.broadcast_to(np.float32(passages), len(sizes))[labels]
    sample = senses.Sample(batch.points, np.pad(shares, (0, 1000 - len(labels))), np.zeros(16))
    vectors = np.zeros((4, 16), np.float32)
    vectors[: len(glosses)] = np.reshape(glosses, (-1, 16))
    seeds, config = senses.Seeds(vectors, np.zeros(4)), SensesConfig(max_senses=max_senses)
    clusters = senses.cluster(KEY, sample, seeds, config.kmeans)
    groups = np.asarray(senses.merge(clusters, sample.target, seeds, 1.0, config))
    return sorted(np.bincount(groups, clusters.sizes).tolist(), reverse=True)


@pytest.mark.parametrize("sizes", [[1000], [900, 100], [500, 300, 200]], ids=str)
def test_merging_finds_the_number_of_senses_and_the_rare_one(sizes):
    assert merged(sizes) == sizes


def test_merging_obeys_the_most_senses():
    assert len(merged([250] * 4, max_senses=3)) == 3
    assert merged([250] * 4, max_senses=1) == [1000]


def test_a_group_from_two_passages_is_no_sense():
    assert merged([900, 100], passages=[1, 1 / 50]) == [1000]


def test_glosses_make_up_for_few_occurrences_but_invent_no_sense():
    assert merged([30, 6]) == [36]
    assert merged([30, 6], glosses=np.eye(16)[:3]) == [30, 6]
    assert merged([36], glosses=np.eye(16)[:3]) == [36]


def test_a_meaning_that_no_gloss_has_is_found_too():
    assert merged([600, 400], glosses=np.eye(16)[:1]) == [600, 400]
