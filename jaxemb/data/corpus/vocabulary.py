"""The words that a corpus or a model knows. A phrase is one of them, spelt `heart_attack`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain, repeat
from numbers import Integral
from typing import Any

import numpy as np

from jaxemb.config.corpus import MAX_PHRASE_WORDS
from jaxemb.data.corpus.matching import Matcher
from jaxemb.data.text.tokens import MAX_CHARACTERS, Tokenizer
from jaxemb.errors import JaxembError, WrongTypeError

Token = str | int | np.integer
"""A whole number, such as a node of a graph, stands for its digits."""

# Vectors of web text hold stray words such as `of_the`. A file that was given phrases has many.
_MIN_FOREIGN_PHRASES = 0.01


def as_word(token: object) -> str:
    if isinstance(token, str):
        return token
    if isinstance(token, Integral) and not isinstance(token, bool):
        return str(token)
    raise WrongTypeError(f"words must be strings or whole numbers, not {token!r:.60}")


def words_in(phrase: str) -> list[str]:
    """A phrase's words, whether spaces or `_` join them."""
    return phrase.replace("_", " ").split()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words, most frequent first, with their counts and the tokenizer that spelt them."""

    words: tuple[str, ...] = field(repr=False)
    counts: np.ndarray = field(repr=False)
    """How often the text holds each, inside a longer phrase too. All zero if that is not known."""
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    phrases: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32), repr=False)
    """The ids of the words that are joined in running text. Of two that overlap and are as long,
    the earlier here is joined."""

    @classmethod
    def from_foreign(
        cls, words: Iterable[Token], counts: np.ndarray | None = None, has_ngrams: bool = False
    ) -> "Vocabulary":
        """For words from elsewhere, which keep their case and spelling."""
        spelt = tuple(map(str, map(as_word, words)))
        # With no capital here, nor n-grams to build one from, `Paris` can only be `paris`.
        is_folded = not has_ngrams and (joined := "".join(spelt)) == joined.lower()
        phrases = [
            index
            for index, word in enumerate(spelt)
            if ("_" in word or " " in word)
            and 1 < word.count("_") + word.count(" ") + 1 == len(words_in(word)) <= MAX_PHRASE_WORDS
        ]
        vocabulary = cls(
            spelt,
            np.zeros(len(spelt), np.int64) if counts is None else counts,
            Tokenizer(lowercase=is_folded, respell=False),
            np.array(
                phrases if len(phrases) >= _MIN_FOREIGN_PHRASES * len(spelt) else (), np.int32
            ),
        )
        if len(vocabulary._ids) < len(spelt):
            twice = next(word for at, word in enumerate(spelt) if vocabulary._ids[word] != at)
            raise JaxembError(f"the word {twice!r:.60} is there twice")
        return vocabulary

    def __len__(self) -> int:
        return len(self.words)

    def find(self, word: Token) -> int | None:
        """The id of a word, normalised as the corpus was. A phrase may have spaces or `_`."""
        spelt = self.tokenizer.normalize(word if type(word) is str else as_word(word))
        found = self._ids.get(spelt)
        if found is None and (words := self.split(spelt)):
            found = self._ids.get("_".join(words), self._ids.get(" ".join(words)))
        return found

    def encode(self, words: Sequence[Token]) -> np.ndarray:
        """The ids of many words, with -1 for those that are not here."""
        known: dict[Any, int] = self._ids
        try:
            ids = np.fromiter(map(known.get, words, repeat(-1)), np.int32, len(words))
        except TypeError:
            raise WrongTypeError("words must be a list of strings or whole numbers") from None
        # Most words are spelt as here already. The rest are normalised, once for each spelling.
        missed = np.flatnonzero(ids < 0)
        others = list(map(words.__getitem__, missed.tolist()))
        found = {word: -1 if (at := self.find(word)) is None else at for word in set(others)}
        ids[missed] = list(map(found.__getitem__, others))
        return ids

    def split(self, term: str) -> list[str]:
        """The words of a normalised query, if it has several; else none.

        Only a model with phrases reads `_` as a space, since others may mean `snake_case`.
        """
        if self.tokenizer.rules == 1 or term.isalnum() or len(term) > MAX_CHARACTERS:
            return []
        pieces = words_in(term) if len(self.phrases) else term.split()
        if len(pieces) < 2:
            return []
        tokenize = self.tokenizer.tokenize
        return [
            word for each in pieces for word in ([each] if each in self._ids else tokenize(each))
        ]

    def spell(self, index: int) -> str:
        """A word as people and search engines write it: a phrase with spaces."""
        word = self.words[index]
        return word.replace("_", " ") if self.is_phrase[index] else word

    @cached_property
    def is_phrase(self) -> np.ndarray:
        return np.bincount(self.phrases, minlength=len(self)) > 0

    @cached_property
    def parts(self) -> np.ndarray:
        """[words, 5] The ids of each phrase's words, and then -1. Any other word has its own."""
        parts = np.full((len(self), MAX_PHRASE_WORDS), -1, np.int32)
        parts[:, 0] = np.arange(len(self))
        split = [words_in(self.words[index]) for index in self.phrases.tolist()]
        lengths = np.array(list(map(len, split)), np.int64)
        found = np.full((len(split), MAX_PHRASE_WORDS), -1, np.int32)
        is_filled = np.arange(MAX_PHRASE_WORDS) < lengths[:, None]
        found[is_filled] = list(map(self._ids.get, chain.from_iterable(split), repeat(-1)))
        is_whole = ((found >= 0) == is_filled).all(axis=1)  # An imported file may lack a word.
        parts[self.phrases[is_whole]] = found[is_whole]
        return parts

    @cached_property
    def matcher(self) -> Matcher:
        """Finds `phrases` in a stream of ids."""
        return Matcher(self.parts[self.phrases])

    def chances(self, power: float) -> np.ndarray:
        """[words] In proportion to count^power. Zipf's law stands in for unknown counts."""
        counts = self.counts if self.counts.any() else 1 / np.arange(1, len(self) + 1)
        return (weights := counts**power) / weights.sum()

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The manifest's entries, and the parts."""
        parts = {"words": self.words, "counts": np.asarray(self.counts, np.int64)}
        if len(self.phrases):
            parts["phrases"] = np.asarray(self.phrases, np.int32)
        return {"tokenizer": asdict(self.tokenizer)}, parts

    @classmethod
    def from_stored(cls, manifest: dict[str, Any], parts: dict[str, Any]) -> "Vocabulary":
        words, phrases = tuple(parts["words"]), parts.get("phrases", np.empty(0, np.int32))
        if phrases.dtype != np.int32 or ((phrases < 0) | (phrases >= len(words))).any():
            raise ValueError("phrases points outside its table")
        tokenizer = Tokenizer(**{"rules": 1} | manifest["tokenizer"])
        return cls(words, parts["counts"], tokenizer, phrases)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))
