"""The words that a corpus or a model knows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from jaxemb.data.text.tokens import Tokenizer
from jaxemb.errors import JaxembError


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words, most frequent first, with their counts and the tokenizer that spelt them."""

    words: tuple[str, ...] = field(repr=False)
    counts: np.ndarray = field(repr=False)
    """All zero if they are not known."""
    tokenizer: Tokenizer = field(default_factory=Tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    def find(self, word: str) -> int | None:
        """The id of a word, normalised as the corpus was."""
        return self._ids.get(self.tokenizer.normalize(word))

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """The ids of many words, with -1 for those that are not here."""
        try:
            ids = np.fromiter(map(self._ids.get, words, repeat(-1)), np.int32, len(words))
            # Most words are spelt as here already. The rest are normalised, once for each spelling.
            missed = np.flatnonzero(ids < 0)
            others = list(map(words.__getitem__, missed.tolist()))
            found = {
                word: self._ids.get(self.tokenizer.normalize(word), -1) for word in set(others)
            }
        except (TypeError, AttributeError):
            raise JaxembError("words must be strings") from None
        ids[missed] = list(map(found.__getitem__, others))
        return ids

    def chances(self, power: float) -> np.ndarray:
        """[words] In proportion to count^power. Zipf's law stands in for unknown counts."""
        counts = self.counts if self.counts.any() else 1 / np.arange(1, len(self) + 1)
        return (weights := counts**power) / weights.sum()

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The manifest's entries, and the parts."""
        parts = {"words": self.words, "counts": np.asarray(self.counts, np.int64)}
        return {"tokenizer": asdict(self.tokenizer)}, parts

    @classmethod
    def from_stored(cls, manifest: dict[str, Any], parts: dict[str, Any]) -> "Vocabulary":
        return cls(tuple(parts["words"]), parts["counts"], Tokenizer(**manifest["tokenizer"]))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))
