"""Give every occurrence of a split word its sense. No context vector outlives its batch."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
from jax import lax

from jaxemb.algorithms import contexts
from jaxemb.data.windows import Windows
from jaxemb.model.senses import Classifier
from jaxemb.training.induction import WINDOWS_IN_CACHE
from jaxemb.training.progress import track
from jaxemb.training.threads import jit_for_one_core

_OCCURRENCES_PER_BATCH = 16_384


class Labels(NamedTuple):
    """One entry for each occurrence of a split word, in reading order."""

    slots: np.ndarray
    """The word's index in `Classifier.words`."""
    senses: np.ndarray
    confidences: np.ndarray
    """The sense's probability."""


@partial(jit_for_one_core, static_argnames="weighted")
def _classify(
    table: jax.Array,
    centroids: jax.Array,
    priors: jax.Array,
    windows: jax.Array,
    slots: jax.Array,
    *,
    weighted: bool,
) -> tuple[jax.Array, jax.Array]:
    def classify(occurrence: tuple[jax.Array, jax.Array]) -> jax.Array:
        window, slot = occurrence
        context = contexts.embed(table, window, weighted=weighted)
        return contexts.sense_probabilities(context, centroids[slot], priors[slot])

    probabilities = lax.map(classify, (windows, slots), batch_size=WINDOWS_IN_CACHE)
    return probabilities.argmax(axis=1).astype(np.int8), probabilities.max(axis=1)


def label(classifier: Classifier, text: Windows, pool: Executor, progress: bool) -> Labels:
    """The most probable sense of each occurrence."""
    places = np.flatnonzero((classifier.slots >= 0)[text.ids])
    slots = classifier.slots[text.ids[places]]
    labels = Labels(slots, np.empty(len(slots), np.int8), np.empty(len(slots), np.float32))
    arrays = jax.device_put((classifier.table, classifier.centroids, classifier.priors))

    def run(start: int) -> None:
        part = slice(start, start + _OCCURRENCES_PER_BATCH)
        windows = text.at(np.resize(places[part], _OCCURRENCES_PER_BATCH))
        padded = np.resize(slots[part], _OCCURRENCES_PER_BATCH)
        found = jax.device_get(
            _classify(*arrays, windows, padded, weighted=classifier.config.weighted)
        )
        labels.senses[part], labels.confidences[part] = (each[: len(slots[part])] for each in found)

    starts = range(0, len(places), _OCCURRENCES_PER_BATCH)
    list(track(pool.map(run, starts), "labelling", len(starts), visible=progress))
    return labels


def order_by_count(classifier: Classifier, labels: Labels) -> tuple[Classifier, Labels, np.ndarray]:
    """Number the senses by their counts [split, most senses], and drop those that never occur."""
    words, _, width = classifier.priors.shape
    counts = np.bincount(labels.slots * width + labels.senses, minlength=words * width)
    counts = counts.reshape(words, width)
    order = np.argsort(-counts, axis=1, kind="stable")
    counts = np.take_along_axis(counts, order, axis=1)
    priors = np.take_along_axis(classifier.priors, order[:, None], axis=2) * (counts > 0)[:, None]
    senses = np.argsort(order, axis=1).astype(np.int8)[labels.slots, labels.senses]

    is_split = np.count_nonzero(counts, axis=1) > 1
    slots, kept = np.cumsum(is_split, dtype=np.int32) - 1, is_split[labels.slots]
    classifier = replace(
        classifier,
        words=classifier.words[is_split],
        centroids=classifier.centroids[is_split],
        priors=priors[is_split],
    )
    labels = Labels(slots[labels.slots[kept]], senses[kept], labels.confidences[kept])
    return classifier, labels, counts[is_split]


def shuffle(generator: np.random.Generator, labels: Labels) -> Labels:
    """The same senses, as often, on each word's occurrences at random."""
    senses = np.empty_like(labels.senses)
    at_random = np.argsort(labels.slots + generator.random(len(senses)))
    senses[at_random] = labels.senses[np.argsort(labels.slots, kind="stable")]
    return labels._replace(senses=senses)
