"""The settings of the search for synonyms."""

from dataclasses import dataclass
from typing import Annotated

from jaxemb.checks import ADVANCED, Range, Settings


@dataclass(frozen=True, kw_only=True)
class ThesaurusConfig(Settings):
    """How synonyms are looked for."""

    top: Annotated[int, Range(2, 65_000)] = 40_000
    """Look for neighbours among this many of the most frequent terms."""
    language: str | None = None
    """The Snowball stemmer that tells a word's forms, such as german. By default, the best fit."""
    steps: Annotated[int, Range(0, 100_000), ADVANCED] = 200
    """Of fitting the ranker to this corpus. 0 keeps the weights that ship."""
    pull: Annotated[float, Range(0, 1e6), ADVANCED] = 50.0
    """Holds the ranker to those weights. The more pairs there are to learn from, the less so."""


@dataclass(frozen=True, kw_only=True)
class MiningConfig(Settings):
    """Which of the pairs that were found are offered."""

    min_score: Annotated[float, Range(0, 1)] = 0.2
    """The lowest score of a pair. None below 0.1 is kept."""
    per_word: Annotated[int, Range(1, 100)] = 5
    """The most pairs that are offered for a term. Its misspellings do not count."""
    top: Annotated[int | None, Range(1, 2**31 - 1)] = None
    """Offer only pairs of this many of the most frequent terms."""
    min_cosine: Annotated[float | None, Range(-1, 1)] = None
    """Offer only pairs of vocabulary terms with at least this cosine."""
