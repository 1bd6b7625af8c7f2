"""The part of a Model that holds its words' senses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jaxemb.config.senses import ContextConfig
from jaxemb.data.ragged import starts_of


@dataclass(frozen=True, eq=False)
class Classifier:
    """What tells the senses of the split words apart. It is frozen before they are trained."""

    config: ContextConfig
    table: np.ndarray
    """[words, any dim] What contexts are built from."""
    words: np.ndarray
    """[split] The ids of the words with several senses, ascending."""
    centroids: np.ndarray
    """[split, clusters, table's dim]"""
    priors: np.ndarray
    """[split, clusters, most senses] See `contexts.sense_probabilities`."""

    @cached_property
    def slots(self) -> np.ndarray:
        """[words + 1] A word's index in `words`. -1 if it is not split, and for the id -1."""
        slots = np.full(len(self.table) + 1, -1, np.int32)
        slots[self.words] = np.arange(len(self.words))
        return slots


@dataclass(frozen=True, eq=False)
class Senses:
    """Each split word's senses, most frequent first. Any other word's one sense is its vector."""

    classifier: Classifier
    counts: np.ndarray
    """[split, most senses] Occurrences in the text; zero past a word's last sense."""
    vectors: np.ndarray
    """[senses, dim] Word after word."""
    examples: np.ndarray
    """[senses, examples, width] Word ids around an occurrence, with -1 for no word."""

    @cached_property
    def sizes(self) -> np.ndarray:
        """[split] How many senses each has."""
        return np.count_nonzero(self.counts, axis=1)

    @cached_property
    def starts(self) -> np.ndarray:
        """[split] Where each one's senses begin."""
        return starts_of(self.sizes)

    @cached_property
    def shares(self) -> np.ndarray:
        """[split, most senses] Of each word's occurrences."""
        return (self.counts / self.counts.sum(axis=1, keepdims=True)).astype(np.float32)

    def rows(self, word: int) -> range:
        """A word's rows in `vectors`; none if it is not split."""
        slot = self.classifier.slots[word]
        if slot < 0:
            return range(0)
        return range(self.starts[slot], self.starts[slot] + self.sizes[slot])
