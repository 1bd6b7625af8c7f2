"""The part of a Model that holds its words' senses."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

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

    TABLES: ClassVar = "context_table", "sense_centroids", "sense_vectors"
    """The stored parts that a compressed model holds as int8."""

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

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The manifest's entries, and the parts."""
        return {"contexts": asdict(self.classifier.config)}, {
            "context_table": np.asarray(self.classifier.table, np.float32),
            "sense_words": np.asarray(self.classifier.words, np.int32),
            "sense_centroids": np.asarray(self.classifier.centroids, np.float32),
            "sense_priors": np.asarray(self.classifier.priors, np.float32),
            "sense_counts": np.asarray(self.counts, np.int64),
            "sense_vectors": np.asarray(self.vectors, np.float32),
            "sense_examples": np.asarray(self.examples, np.int32),
        }

    @classmethod
    def from_stored(cls, manifest: dict[str, Any], parts: dict[str, Any]) -> "Senses":
        names = "context_table", "sense_words", "sense_centroids", "sense_priors"
        classifier = Classifier(ContextConfig(**manifest["contexts"]), *(parts[n] for n in names))
        return cls(
            classifier, parts["sense_counts"], parts["sense_vectors"], parts["sense_examples"]
        )

    @staticmethod
    def stored_shapes(
        parts: dict[str, Any], words: int, dim: int
    ) -> dict[str, tuple[str, tuple[int, ...]]]:
        """The type and shape that each part must have."""
        split, clusters, width = parts["sense_priors"].shape
        senses = int(np.count_nonzero(parts["sense_counts"]))
        table_dim = parts["context_table"].shape[-1]
        return {
            "context_table": ("float32", (words, table_dim)),
            "sense_words": ("int32", (split,)),
            "sense_centroids": ("float32", (split, clusters, table_dim)),
            "sense_priors": ("float32", (split, clusters, width)),
            "sense_counts": ("int64", (split, width)),
            "sense_vectors": ("float32", (senses, dim)),
            "sense_examples": ("int32", (senses, *parts["sense_examples"].shape[1:])),
        }
