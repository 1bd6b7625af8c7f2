"""The settings of finding phrases."""

from dataclasses import dataclass, field
from typing import Annotated

from jaxemb.checks import Range, Settings

MAX_PHRASE_WORDS = 5


@dataclass(frozen=True, kw_only=True)
class PhraseLimits(Settings):
    """Which terms of several words, such as `heart attack`, are found in the text."""

    phrase_count: Annotated[int, Range(2, 2**31 - 1)] = 10
    """A phrase must occur this often."""
    max_phrases: Annotated[int, Range(0, 10_000_000)] = 50_000
    """Keep only this many of those that are found, the best first."""
    min_score: Annotated[float, Range(0, 1)] = 0.04
    """How much a phrase must behave as a whole term. `jaxemb phrases` shows the scores."""


@dataclass(frozen=True, kw_only=True)
class PhrasesConfig(PhraseLimits):
    """Which terms of several words become words of the vocabulary."""

    listed: tuple[str, ...] = field(default=(), repr=False)
    """Your own phrases. Each is kept if the text holds it at all."""
    lexicon: tuple[str, ...] = field(default=(), repr=False)
    """A lexicon's terms. Its phrases are kept if they occur `phrase_count` times."""
