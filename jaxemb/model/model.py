"""The one immutable result of every training stage."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from jaxemb.algorithms.layers import Layer
from jaxemb.checks import check, not_empty
from jaxemb.config.skipgram import NgramConfig, SkipgramConfig
from jaxemb.data.corpus.ngrams import bucket_keys
from jaxemb.data.corpus.vocabulary import Token, Vocabulary
from jaxemb.errors import JaxembError, WrongTypeError, naming
from jaxemb.model.senses import Senses
from jaxemb.model.thesaurus import Thesaurus


@dataclass(frozen=True)
class Stage:
    """One step in a model's making."""

    name: str
    settings: dict[str, Any]
    losses: list[float]
    """The mean loss of each epoch, or of each fifth of each network's steps."""

    @property
    def loss_label(self) -> str:
        if self.name == "thesaurus":
            return "loss by fifths"
        return "loss by epoch" if "epochs" in self.settings else "loss by fifths of each network"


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
    by_bucket: bool = False
    """Whether `hashes` are only bucket numbers, as in fastText's files. Any word is then known."""

    @cached_property
    def keys(self) -> np.ndarray:
        """The sort keys of `hashes`, ascending."""
        return bucket_keys(self.hashes, self.config)

    def rows_of(self, hashes: np.ndarray) -> np.ndarray:
        """The row of each hash's bucket, or -1 if that is empty."""
        buckets = (hashes % np.uint32(self.config.buckets)).astype(np.uint64)
        if self.by_bucket and len(self.rows) == self.config.buckets:
            return self.rows[buckets]
        places = self._places(buckets << 32)
        return np.where(self.keys[places] >> 32 == buckets, self.rows[places], -1)

    def has_seen(self, hashes: np.ndarray) -> np.ndarray:
        """Whether training met each hash."""
        if self.by_bucket:
            return self.rows_of(hashes) >= 0
        keys = bucket_keys(hashes, self.config)
        return self.keys[self._places(keys)] == keys

    def _places(self, keys: np.ndarray) -> np.ndarray:
        order, places = np.argsort(keys), np.empty(len(keys), np.intp)
        places[order] = np.searchsorted(self.keys, keys[order])  # In order, it stays in the cache.
        return np.minimum(places, len(self.keys) - 1)


@dataclass(frozen=True, eq=False)
class Sources:
    """The input of a model's last layers, kept so that those can be fine-tuned."""

    vectors: np.ndarray
    """[words + senses, any dim]"""
    depth: int
    """How many layers."""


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
    layers: tuple[Layer, ...] = field(default=(), repr=False)
    """What turns the mean of an unseen word's n-grams into its vector."""
    sources: Sources | None = field(default=None, repr=False)
    int8: bool = False
    """Whether the tables are stored at a byte a number."""
    thesaurus: Thesaurus | None = field(default=None, repr=False)

    @classmethod
    def from_vectors(cls, words: Iterable[Token], vectors: Any, counts: Any = None) -> "Model":
        """A model of your own words, most frequent first, and their vectors [words, dim]."""
        if isinstance(words := check("words", words, Iterable), str | bytes):
            raise WrongTypeError(f"words must be a list of words, not {words!r:.60}")
        words = list(words)
        with naming(
            "vectors and counts must be arrays of numbers", TypeError, ValueError, OverflowError
        ):
            table = np.array(vectors, np.float32)
            known = np.zeros(len(words), np.int64) if counts is None else np.array(counts, np.int64)
        if table.ndim != 2 or len(table) != len(words) or not table.size or not is_finite(table):
            raise JaxembError(f"vectors must be finite, and [{len(words)}, dim], not {table.shape}")
        if known.shape != (len(words),) or (counts is not None and known.min() < 1):
            raise JaxembError("counts must hold a positive number for each word")
        return cls(Vocabulary.from_foreign(words, known), table)

    def __deepcopy__(self, memo: object) -> "Model":
        return self  # It is immutable, and scikit-learn copies a step's settings for every fold.

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, most frequent first."""
        return self.vocabulary.words

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def trained_with(self) -> SkipgramConfig:
        """The settings that made these vectors, as far as they are known; else the defaults."""
        made_by = self.history[0].settings if self.history else {}
        names = {each.name for each in fields(SkipgramConfig)} - {"replicas", "lanes"}
        settings = {name: made_by[name] for name in names & made_by.keys()}
        settings["dim"] = self.dim
        settings.setdefault("recipe", "paper")  # As in fastText, and in histories that name none.
        settings |= asdict(self.subwords.config) if self.subwords else {"max_ngram": 0}
        return SkipgramConfig(**settings).resolved()

    def require_trainable(self, task: str) -> None:
        if self.layers or self.int8:
            raise JaxembError(
                f"{task} needs a model that is not compressed or tuned; start from the one that "
                "`jaxemb pretrain` wrote, or from the imported file"
            )

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, word: Token) -> bool:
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


def _as_models(name: str, models: Any) -> Any:
    return check(name, models, Annotated[tuple[Model, ...], not_empty])


Models = Annotated[Sequence[Model], _as_models]
"""For `checked`: at least one, and nothing else."""


def is_finite(array: np.ndarray) -> bool:
    """Without a mask as large as the array: NaN spreads to the extremes."""
    return bool(np.isfinite([array.min(initial=0), array.max(initial=0)]).all())


def inverse_norms(vectors: np.ndarray) -> np.ndarray:
    """One over each row's length, and zero for a zero row."""
    norms = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))
    if not np.isfinite(norms).all():
        raise JaxembError("the model is damaged: some of its vectors are not finite")
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
