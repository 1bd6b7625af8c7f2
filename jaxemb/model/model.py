"""The one immutable result of every training stage."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from jaxemb.config import NgramConfig
from jaxemb.data.ngrams import bucket_keys
from jaxemb.data.vocabulary import Vocabulary
from jaxemb.errors import JaxembError
from jaxemb.model.senses import Senses


@dataclass(frozen=True)
class Stage:
    """One step in a model's making."""

    name: str
    settings: dict[str, Any]
    losses: list[float]
    """The mean loss of each epoch."""


@dataclass(frozen=True, eq=False)
class Subwords:
    """N-gram vectors, for words outside the vocabulary."""

    config: NgramConfig
    hashes: np.ndarray
    """[n] uint32. Every hash seen in training, ordered by bucket and then by value."""
    rows: np.ndarray
    """[n] Each hash's row in `table`. Hashes of one bucket have the same row."""
    table: np.ndarray
    """[rows, dim]"""

    @cached_property
    def keys(self) -> np.ndarray:
        """The sort keys of `hashes`, ascending."""
        return bucket_keys(self.hashes, self.config)


@dataclass(frozen=True, eq=False)
class Model:
    """Word vectors, and what is needed to query them and to train them further."""

    vocabulary: Vocabulary
    vectors: np.ndarray = field(repr=False)
    """[words, dim] float32, ready to use."""
    subwords: Subwords | None = field(default=None, repr=False)
    outputs: np.ndarray | None = field(default=None, repr=False)
    """[words, dim] Skip-gram's context vectors."""
    history: tuple[Stage, ...] = ()
    senses: Senses | None = field(default=None, repr=False)

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, most frequent first."""
        return self.vocabulary.words

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, word: str) -> bool:
        """Whether a word is in the vocabulary. Others may still get a vector from n-grams."""
        return self.vocabulary.find(word) is not None

    @cached_property
    def inverse_norms(self) -> np.ndarray:
        """[words] What scales each vector to unit length."""
        return inverse_norms(self.vectors)

    @cached_property
    def inverse_sense_norms(self) -> np.ndarray:
        """[senses] The same for `senses.vectors`."""
        return inverse_norms(self.require_senses().vectors)

    def require_senses(self) -> Senses:
        if self.senses is None:
            raise JaxembError("this model has no senses; `jaxemb senses` finds them")
        return self.senses


def inverse_norms(vectors: np.ndarray) -> np.ndarray:
    """One over each row's length, and zero for a zero row."""
    norms = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))
    if not np.isfinite(norms).all():
        raise JaxembError("the model is damaged: some of its vectors are not finite")
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
