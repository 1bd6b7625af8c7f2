"""The settings of finding phrases."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated

from jaxemb.checks import Range, Settings
from jaxemb.errors import WrongTypeError

MAX_PHRASE_WORDS = 5


def _as_terms(name: str, value: Iterable[str]) -> tuple[str, ...]:
    is_list = not isinstance(value, str) and getattr(value, "ndim", 1) == 1
    terms = tuple(value) if is_list else ()
    if not is_list or not all(isinstance(term, str) for term in terms):
        raise WrongTypeError(f"{name} must be a list of strings, not {value!r:.60}")
    return tuple(sorted(terms)) if isinstance(value, set | frozenset) else terms


Terms = Annotated[Iterable[str], _as_terms]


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

    listed: Terms = field(default=(), repr=False)
    """Your own phrases. Each is kept if the text holds it at all."""
    lexicon: Terms = field(default=(), repr=False)
    """A lexicon's terms. Its phrases are kept if they occur `phrase_count` times."""
