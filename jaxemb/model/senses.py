"""The part of a Model that holds its words' senses."""

import json
from dataclasses import asdict, dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.algorithms.arrays import unit
from jaxemb.config.senses import ContextConfig
from jaxemb.data.ragged import starts_of

# With this many occurrences, a word's second sense counts as half known.
_CLEAR_COUNT = 50


class Reason(IntEnum):
    """Why a word has one sense. Models store the numbers."""

    NONE_FOUND = 0
    TOO_RARE = 1
    TOO_COMMON = 2
    FUNCTION_WORD = 3
    NOT_EXAMINED = 4
    NUMBER = 5


class Name(NamedTuple):
    """The entry of a dictionary, or the user's own sense, that a sense matches."""

    label: str
    definition: str
    synonyms: list[str]
    synset: int
    """Its place in `wordnet_lexicon().synsets`; -1 if it is not from WordNet."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """What tells the senses of the split words apart. It is frozen before they get vectors."""

    config: ContextConfig
    table: np.ndarray
    """[words, any dim] What contexts are built from."""
    words: np.ndarray
    """[split] The ids of the words with several senses, ascending."""
    centroids: np.ndarray
    """[split, clusters, table's dim]"""
    priors: np.ndarray
    """[split, clusters, most senses] See `contexts.sense_probabilities`."""
    pool: contexts.Pool = contexts.weighted_sum

    @cached_property
    def split_index(self) -> np.ndarray:
        """[words + 1] A word's index in `words`. -1 if it is not split, and for the id -1."""
        indices = np.full(len(self.table) + 1, -1, np.int32)
        indices[self.words] = np.arange(len(self.words))
        return indices

    @cached_property
    def is_read(self) -> np.ndarray:
        """[words + 1] Which words stay in a text when its contexts are cut; and the id -1."""
        return (np.arange(len(self.table) + 1) >= self.config.skipped) | (self.split_index >= 0)

    def directions(self, indices: Any = slice(None)) -> np.ndarray:
        """[..., most senses, table's dim] The mean context of each sense of some split words."""
        return unit(np.swapaxes(self.priors[indices], -1, -2) @ self.centroids[indices])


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
    typical: np.ndarray | None = None
    """[senses, any] The ids of the words that mark its contexts, or -1. Older models lack these."""
    reasons: np.ndarray | None = None
    """[words] A `Reason` for each."""
    packed_names: np.ndarray | None = None
    """`names` as the bytes of JSON, so that a query that needs none does not parse them."""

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

    @cached_property
    def names(self) -> list[Name | None]:
        """[senses]"""
        if self.packed_names is None:
            return [None] * len(self.vectors)
        return [name and Name(*name) for name in json.loads(self.packed_names.tobytes())]

    @staticmethod
    def pack_names(names: list[Name | None]) -> np.ndarray:
        return np.frombuffer(json.dumps(names, separators=(",", ":")).encode(), np.uint8)

    @cached_property
    def synsets(self) -> np.ndarray:
        """[senses] Places in `wordnet_lexicon().synsets`, or -1."""
        return np.array([name.synset if name else -1 for name in self.names], np.int32)

    @cached_property
    def clarity(self) -> np.ndarray:
        """[split] High if a word's first two senses are unlike, well attested and both named."""
        if not len(self.counts):
            return np.zeros(0)
        directions, second = self.classifier.directions(), self.counts[:, 1]
        unlikeness = 1 - np.vecdot(directions[:, 0], directions[:, 1])
        is_named = np.array([name is not None for name in self.names])
        named = (1 + is_named[self.starts] + is_named[self.starts + 1].astype(int)) / 3
        return unlikeness * named * self.shares[:, :2].sum(axis=1) / (1 + _CLEAR_COUNT / second)

    def rows(self, word: int) -> range:
        """A word's rows in `vectors`; none if it is not split."""
        index = self.classifier.split_index[word]
        if index < 0:
            return range(0)
        return range(self.starts[index], self.starts[index] + self.sizes[index])

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The manifest's entries, and the parts."""
        if self.classifier.pool is not contexts.weighted_sum:
            raise ValueError(
                "its senses pool their contexts with your own function, which a folder cannot "
                "hold; without it they would give other answers"
            )
        later = {
            "sense_typical": self.typical,
            "sense_reasons": self.reasons,
            "sense_names": self.packed_names,
        }
        return {"contexts": asdict(self.classifier.config)}, {
            "context_table": np.asarray(self.classifier.table, np.float32),
            "sense_words": np.asarray(self.classifier.words, np.int32),
            "sense_centroids": np.asarray(self.classifier.centroids, np.float32),
            "sense_priors": np.asarray(self.classifier.priors, np.float32),
            "sense_counts": np.asarray(self.counts, np.int64),
            "sense_vectors": np.asarray(self.vectors, np.float32),
            "sense_examples": np.asarray(self.examples, np.int32),
        } | {name: part for name, part in later.items() if part is not None}

    @classmethod
    def from_stored(cls, manifest: dict[str, Any], parts: dict[str, Any]) -> "Senses":
        names = "context_table", "sense_words", "sense_centroids", "sense_priors"
        classifier = Classifier(ContextConfig(**manifest["contexts"]), *(parts[n] for n in names))
        return cls(
            classifier,
            *(parts[f"sense_{name}"] for name in ("counts", "vectors", "examples")),
            *(parts.get(f"sense_{name}") for name in ("typical", "reasons", "names")),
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
            "sense_typical": (
                "int32",
                (senses, *parts.get("sense_typical", np.empty(0)).shape[1:]),
            ),
            "sense_reasons": ("int8", (words,)),
        }
