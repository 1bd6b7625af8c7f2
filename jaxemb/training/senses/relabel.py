"""Give every occurrence of a split word its sense, and make a corpus in which senses are words."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
from jax import lax

from jaxemb.algorithms import contexts
from jaxemb.config.senses import ContextConfig
from jaxemb.data.corpus.encoding import LINE_END_ID, Corpus
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.corpus.windows import Windows
from jaxemb.data.ragged import starts_of
from jaxemb.model.senses import Classifier
from jaxemb.training.progress import track
from jaxemb.training.senses.induction import WINDOWS_IN_CACHE
from jaxemb.training.threads import jit_for_one_core

_OCCURRENCES_PER_BATCH = 16_384


class Labels(NamedTuple):
    """One entry for each occurrence of a split word, in reading order."""

    slots: np.ndarray
    """The word's index in `Classifier.words`."""
    senses: np.ndarray
    confidences: np.ndarray
    """The sense's probability."""


@partial(jit_for_one_core, static_argnames="config")
def _classify(
    table: jax.Array,
    centroids: jax.Array,
    priors: jax.Array,
    windows: jax.Array,
    slots: jax.Array,
    *,
    config: ContextConfig,
) -> tuple[jax.Array, jax.Array]:
    def classify(occurrence: tuple[jax.Array, jax.Array]) -> jax.Array:
        window, slot = occurrence
        context = contexts.embed(table, window, config)
        return contexts.sense_probabilities(
            context, centroids[slot], priors[slot], config.concentration
        )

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
        found = jax.device_get(_classify(*arrays, windows, padded, config=classifier.config))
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


_EXAMPLE_RADIUS = 8


def as_corpus(
    corpus: Corpus, classifier: Classifier, labels: Labels, counts: np.ndarray
) -> tuple[Corpus, np.ndarray]:
    """The text with each sense as a word of the same spelling, and the word that each came from."""
    sizes = np.ones(len(corpus.vocabulary), np.int32)
    sizes[classifier.words] = np.count_nonzero(counts, axis=1)
    origins = np.repeat(np.arange(len(sizes)), sizes)
    ids = np.append(starts_of(sizes), LINE_END_ID).astype(np.int32)[corpus.ids]
    ids[(classifier.slots >= 0)[corpus.ids]] += labels.senses

    # The model may know words that this text lacks, and training divides by the counts.
    sense_counts = np.maximum(corpus.vocabulary.counts[origins], 1)
    sense_counts[classifier.slots[origins] >= 0] = counts[counts > 0]
    words = tuple(corpus.vocabulary.words[origin] for origin in origins.tolist())
    return replace(corpus, vocabulary=Vocabulary(words, sense_counts), ids=ids), origins


def pick_examples(
    corpus: Corpus, classifier: Classifier, labels: Labels, counts: np.ndarray, number: int
) -> np.ndarray:
    """The words around each sense's surest occurrence in each of `number` parts of the text."""
    places = np.flatnonzero((classifier.slots >= 0)[corpus.ids])
    rows = starts_of(np.count_nonzero(counts, axis=1))[labels.slots] + labels.senses
    best = np.full((np.count_nonzero(counts), number), len(corpus.ids))  # An empty window.
    for index in range(number):
        part = slice(index * len(rows) // number, (index + 1) * len(rows) // number)
        surest = np.zeros(len(best), np.float32)
        np.maximum.at(surest, rows[part], labels.confidences[part])
        is_surest = labels.confidences[part] == surest[rows[part]]
        np.minimum.at(best[:, index], rows[part][is_surest], places[part][is_surest])
    return Windows(corpus.ids, _EXAMPLE_RADIUS).at(best)
