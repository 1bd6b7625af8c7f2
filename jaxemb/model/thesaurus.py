"""The part of a Model that holds the synonyms found in its text."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.sheets import LIKELY, Pair
from jaxemb.errors import JaxembError


@dataclass(frozen=True, eq=False)
class Thesaurus:
    """Pairs of terms, and those that a review rejected."""

    packed: np.ndarray = field(repr=False)
    """Compressed JSON, so that a model opens as quickly as one without a thesaurus."""
    language: str
    """The Snowball stemmer that tells which words are forms of one word."""

    @classmethod
    def of(
        cls,
        pairs: Sequence[Pair],
        language: str = "english",
        rejected: Sequence[tuple[str, str]] = (),
    ) -> "Thesaurus":
        columns = {name: [getattr(pair, name) for pair in pairs] for name in Pair._fields}
        text = json.dumps({"pairs": columns, "rejected": rejected}, separators=(",", ":"))
        return cls(np.frombuffer(zlib.compress(text.encode()), np.uint8), language)

    @cached_property
    def _unpacked(self) -> dict[str, Any]:
        try:
            return json.loads(zlib.decompress(self.packed.tobytes()))
        except zlib.error:
            raise JaxembError("the model is damaged: its thesaurus cannot be read") from None

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """Best first."""
        columns = map(self._unpacked["pairs"].get, Pair._fields)
        return tuple(map(Pair._make, zip(*columns, strict=True)))

    @property
    def rejected(self) -> list[tuple[str, str]]:
        return [(first, second) for first, second in self._unpacked["rejected"]]

    def lexicon(self) -> Lexicon:
        """The pairs to fine-tune on. A wrong one costs less there than in a search engine."""
        kept = (p for p in self.pairs if p.is_sure or (p.kind == "synonym" and p.score >= LIKELY))
        return Lexicon(tuple((pair.word, pair.synonym) for pair in kept))

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The manifest's entries, and the parts."""
        return {"thesaurus": {"language": self.language}}, {"thesaurus": self.packed}

    @classmethod
    def from_stored(cls, manifest: dict[str, Any], parts: dict[str, Any]) -> "Thesaurus":
        return cls(parts["thesaurus"], manifest["thesaurus"]["language"])
