"""The settings of the search for synonyms."""

from dataclasses import dataclass

from jaxemb.errors import require_at_least


@dataclass(frozen=True, kw_only=True)
class MiningConfig:
    """Which pairs of words are offered as synonyms."""

    top: int = 20_000
    """Only this many of the most frequent words are paired."""
    per_word: int = 3
    """Each of the two must be among this many nearest words of the other."""
    min_cosine: float = 0.7
    """The lowest cosine of a pair."""

    def __post_init__(self) -> None:
        require_at_least(1, top=self.top, per_word=self.per_word)
        require_at_least(-1, min_cosine=self.min_cosine)
