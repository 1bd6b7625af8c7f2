"""The words that a corpus or a model knows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from jaxemb.data.tokens import Tokenizer
from jaxemb.errors import JaxembError


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words, most frequent first, with their counts and the tokenizer that spelt them."""

    words: tuple[str, ...] = field(repr=False)
    counts: np.ndarray = field(repr=False)
    tokenizer: Tokenizer = field(default_factory=Tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    def find(self, word: str) -> int | None:
        """The id of a word, normalised as the corpus was."""
        return self._ids.get(self.tokenizer.normalize(word))

    def encode(self, words: Iterable[str]) -> np.ndarray:
        """The ids of many words, with -1 for those that are not here."""
        return np.fromiter(map(_Spellings(self).__getitem__, words), np.int32)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))


class _Spellings(dict[str, int]):
    """Normalises each distinct spelling once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise JaxembError(f"words must be strings, not {type(word).__name__}")
        found = self._vocabulary.find(word)
        self[word] = index = -1 if found is None else found
        return index
