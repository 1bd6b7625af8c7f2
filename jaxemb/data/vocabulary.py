"""The words that a corpus or a model knows."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from jaxemb.data.tokens import Tokenizer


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

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))
