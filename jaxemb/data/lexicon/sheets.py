"""A pair of terms that may mean the same, and the sheet in which such pairs are reviewed."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from jaxemb.data.text.files import PathLike
from jaxemb.data.text.writing import write_sheet

Kind = Literal["synonym", "spelling", "abbreviation", "misspelling"]
APPROVED = "approved in a review"
LIKELY = 0.5

_COLUMNS = "word synonym keep kind direction score evidence word_count synonym_count searches"


class Pair(NamedTuple):
    """Two terms, with spaces between a phrase's words. A short or wrong form is the `word`."""

    word: str
    synonym: str
    kind: Kind = "synonym"
    score: float = 1.0
    """The chance that the pair is right."""
    evidence: str = ""
    is_sure: bool = False
    """Whether it goes into a search engine's file without a review."""
    one_way: bool = False
    """Whether a search for the `word` should find the `synonym`, and not the reverse."""
    cosine: float | None = None
    """None unless both are in the vocabulary."""
    word_count: int = 0
    synonym_count: int = 0
    """Occurrences in the text, or 0 if they are not known."""
    searches: int = 0
    """How many of a log's queries the pair's rule would change."""

    @property
    def typed(self) -> tuple[str, ...]:
        """The terms whose searches its rule changes."""
        return (self.word,) if self.one_way else (self.word, self.synonym)

    def reversed(self) -> "Pair":
        return self._replace(
            word=self.synonym,
            synonym=self.word,
            word_count=self.synonym_count,
            synonym_count=self.word_count,
        )


def write_pairs(path: PathLike, pairs: Iterable[Pair], overwrite: bool = False) -> None:
    """`keep` is empty, unless an earlier review approved the pair."""
    rows = (
        (
            *pair[:2],
            "yes" * (pair.evidence == APPROVED),
            pair.kind,
            "one way" if pair.one_way else "both ways",
            round(pair.score, 3),
            pair.evidence,
            pair.word_count,
            pair.synonym_count,
            pair.searches,
        )
        for pair in pairs
    )
    write_sheet(path, _COLUMNS.split(), rows, overwrite)
