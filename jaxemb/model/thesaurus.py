"""The part of a Model that holds the synonyms found in its text."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Thesaurus:
    """Pairs of terms, best first."""

    pairs: list[Any]

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The manifest's entries, and the parts."""
        return {"thesaurus": {}}, {"thesaurus_pairs": self.pairs}

    @classmethod
    def from_stored(cls, manifest: dict[str, Any], parts: dict[str, Any]) -> "Thesaurus":
        return cls(parts["thesaurus_pairs"])
