"""Find each word's senses from a capped sample of its occurrences, many words at a time."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import cycle
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jaxemb.algorithms import contexts, kmeans, senses
from jaxemb.config.senses import ContextConfig, SensesConfig
from jaxemb.data.corpus.windows import NO_WORD, Windows, is_repeat
from jaxemb.data.ragged import starts_of
from jaxemb.model.senses import Classifier
from jaxemb.training.keys import numpy_generator
from jaxemb.training.progress import track
from jaxemb.training.threads import jit_for_one_core

# A word's sample is padded to one of these sizes. The last is the cap.
_BUCKETS = (128, 256, 512, 1024)
# Fewer words are padded to the cap sooner than their own size is compiled.
_MIN_BUCKET_WORDS = 512
_OCCURRENCES_PER_BATCH = 16_384
# Whole passages are held out, since neighbouring occurrences share their context words.
_PASSAGE_LENGTH = 256
# `lax.map` runs a `vmap` over this many at a time.
WINDOWS_IN_CACHE, WORDS_IN_CACHE = 64, 4


class WordBatch(NamedTuple):
    """Samples of some words' occurrences."""

    words: np.ndarray
    """[b] -1 for padding."""
    places: np.ndarray
    """[b, n]"""
    mask: np.ndarray
    """[b, n] False for padding."""


def word_batches(key: jax.Array, ids: np.ndarray, wanted: np.ndarray) -> list[WordBatch]:
    """A sample of each word, in buckets of like size. `wanted` [words] is its count, or 0."""
    chances = (wanted > 0) * _BUCKETS[-1] / np.maximum(wanted, 1)
    draws = numpy_generator(key).random(len(ids), np.float32)
    places = np.flatnonzero(draws < np.append(chances, 0).astype(np.float32)[ids])
    # Sorting the pairs as single numbers is several times faster than an argsort.
    words, places = np.divmod(np.sort(ids[places].astype(np.int64) * len(ids) + places), len(ids))
    sizes = np.bincount(words)
    starts = starts_of(sizes)
    buckets = np.searchsorted(_BUCKETS[:-1], sizes)
    members = np.bincount(buckets, sizes > 0)
    buckets[members[buckets] < _MIN_BUCKET_WORDS] = len(_BUCKETS) - 1

    def batches(words: np.ndarray, size: int) -> Iterator[WordBatch]:
        per_batch = _OCCURRENCES_PER_BATCH // size
        padded = np.pad(words, (0, -len(words) % per_batch), constant_values=NO_WORD)
        for batch in padded.reshape(-1, per_batch):
            mask = (np.arange(size) < sizes[batch, None]) & (batch[:, None] != NO_WORD)
            yield WordBatch(batch, places[(starts[batch, None] + np.arange(size)) * mask], mask)

    return [
        batch
        for bucket, size in enumerate(_BUCKETS)
        for batch in batches(np.flatnonzero((buckets == bucket) & (sizes > 0)), size)
    ]


@partial(jit_for_one_core, static_argnames="context")
def embed_windows(table: jax.Array, windows: jax.Array, context: ContextConfig) -> jax.Array:
    """[n, dim] `contexts.embed`, a few windows at a time."""
    embed = partial(contexts.embed, table, config=context)
    return lax.map(embed, windows, batch_size=WINDOWS_IN_CACHE)


@partial(jit_for_one_core, static_argnames="config")
def _cluster_words(
    key: jax.Array,
    words: jax.Array,
    points: jax.Array,
    mask: jax.Array,
    held_out: jax.Array,
    *,
    config: SensesConfig,
) -> senses.Clusters:
    def cluster_word(word: tuple[jax.Array, ...]) -> senses.Clusters:
        index, points, mask, held_out = word
        batch = kmeans.Batch(points, mask & points.any(axis=1))
        return senses.cluster(jax.random.fold_in(key, index), batch, held_out, config.kmeans)

    arrays = words, points.reshape(*mask.shape, -1), mask, held_out
    return lax.map(cluster_word, arrays, batch_size=WORDS_IN_CACHE)


def cluster_words(
    key: jax.Array,
    context: ContextConfig,
    table: np.ndarray,
    text: Windows,
    batches: list[WordBatch],
    config: SensesConfig,
    pool: Executor,
    progress: bool,
) -> tuple[np.ndarray, senses.Clusters]:
    """The batches' words, ascending, and their clusters."""
    tables = [jax.device_put(table, device) for device in jax.local_devices()]
    is_held_out = numpy_generator(key).random(len(text.ids) // _PASSAGE_LENGTH + 1) < 0.5

    def run(batch: WordBatch, on_device: jax.Array) -> senses.Clusters:
        windows = text.at(batch.places)
        mask = batch.mask if config.is_paper else batch.mask & ~is_repeat(windows)
        held_out = is_held_out[batch.places // _PASSAGE_LENGTH] & (not config.fixed_senses)
        flat = windows.reshape(-1, windows.shape[-1])
        points = embed_windows(on_device, flat, context)
        return jax.device_get(
            _cluster_words(key, batch.words, points, mask, held_out, config=config)
        )

    # The devices take turns. A program runs where its table lies.
    results = pool.map(run, batches, cycle(tables))
    parts = list(track(results, "clustering", len(batches), visible=progress))
    words = np.concatenate([batch.words for batch in batches])
    order = np.argsort(words)[np.count_nonzero(words == NO_WORD) :]
    return words[order], jax.tree.map(lambda *arrays: np.concatenate(arrays)[order], *parts)


@partial(jax.jit, static_argnames="max_senses")
def _merge_words(clusters: senses.Clusters, max_senses: int) -> jax.Array:
    typical = jnp.nanmedian(jax.vmap(senses.mean_cosine)(clusters))
    return jax.vmap(lambda word: senses.merge(word, typical, max_senses))(clusters)


def make_classifier(
    context: ContextConfig,
    table: np.ndarray,
    words: np.ndarray,
    clusters: senses.Clusters,
    config: SensesConfig,
) -> Classifier:
    """Group the words' clusters into senses, and keep the words that have several."""
    sizes = np.asarray(clusters.sizes)
    if config.fixed_senses:
        members = np.eye(config.fixed_senses, dtype=bool)
    else:
        labels = np.asarray(_merge_words(clusters, config.max_senses))
        members = labels[..., None] == np.arange(config.max_senses)
    # Equal priors give each occurrence to its nearest centroid, as the paper does.
    priors = (members * (sizes > 0 if config.is_paper else sizes)[..., None]).astype(np.float32)
    is_split = priors.any(axis=1).sum(axis=1) > 1
    arrays = (
        words[is_split].astype(np.int32),
        np.asarray(clusters.centroids)[is_split],
        priors[is_split],
    )
    return Classifier(context, table, *arrays)
