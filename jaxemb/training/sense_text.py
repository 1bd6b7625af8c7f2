"""What the labelled text yields: a corpus in which senses are words, and examples of each."""

from dataclasses import replace

import numpy as np

from jaxemb.data.corpus import LINE_END_ID, Corpus
from jaxemb.data.ragged import starts_of
from jaxemb.data.vocabulary import Vocabulary
from jaxemb.data.windows import Windows
from jaxemb.model.senses import Classifier
from jaxemb.training.relabel import Labels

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
