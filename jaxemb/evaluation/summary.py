"""The main figures of several models, side by side."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxemb.data.benchmarks.pairs import Pairs
from jaxemb.data.lexicon.relations import Lexicon, relate_enough
from jaxemb.errors import UnsuitableError
from jaxemb.evaluation.similarity import SimilarityScore, misfit, score_similarity
from jaxemb.evaluation.synonyms import SynonymScore, compare
from jaxemb.model.model import Model
from jaxemb.model.storage.store import stored_bytes

_TESTED_WORDS = 1000


class Summary(NamedTuple):
    """One model."""

    name: str
    megabytes: float
    """On disk, if the name is its path. Otherwise 0."""
    dim: int
    similarity: dict[str, SimilarityScore]
    synonyms: SynonymScore | None
    """Against the first model, on a sample of words. `None` if the lexicon or the words differ."""
    has_seen_lexicon: bool

    def similarity_cells(self) -> list[str]:
        """A pair with no vector has cosine 0, so a score says how many there are."""
        cells = []
        for score in self.similarity.values():
            spearman, pairs = score.all_pairs.spearman, score.all_pairs.pairs
            lacking = f" ({pairs - score.pairs_covered} unknown)" * (score.pairs_covered < pairs)
            cells.append("n/a" if spearman is None else f"{spearman:.3f}{lacking}")
        return cells

    def synonym_cells(self) -> list[str]:
        if self.synonyms is None or self.synonyms.after.recall is None:
            return ["n/a", "n/a"]
        recall, _, antonyms = self.synonyms.after
        return [f"{recall:.3f}" + " (lexicon seen)" * self.has_seen_lexicon, str(antonyms)]


def as_plain(value: Any) -> Any:
    """With named tuples as dicts, at any depth, as JSON needs them."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    return (
        {name: as_plain(each) for name, each in value.items()} if isinstance(value, dict) else value
    )


def fitting(
    model: Model, benchmarks: Mapping[str, Pairs]
) -> tuple[dict[str, Pairs], dict[str, str]]:
    """The benchmarks that fit a model's text, and why each other one does not."""
    reasons = {
        name: why for name, pairs in benchmarks.items() if (why := misfit(model, name, pairs))
    }
    return {name: pairs for name, pairs in benchmarks.items() if name not in reasons}, reasons


def summarize(
    models: Mapping[str, Model], benchmarks: Mapping[str, Pairs], lexicon: Lexicon
) -> list[Summary]:
    listed = list(models.values())
    scores = {name: score_similarity(listed, pairs) for name, pairs in benchmarks.items()}
    synonyms: list[SynonymScore | None] = [None] * len(listed)
    with suppress(UnsuitableError):
        relations = relate_enough(lexicon, listed[0].vocabulary)
        words = np.random.default_rng(0).permutation(np.unique(np.concatenate(relations[:2])))
        chosen = np.isin(np.arange(len(listed[0])), words[:_TESTED_WORDS])
        synonyms = [
            compare(listed[0], each, relations, chosen) if each.words == listed[0].words else None
            for each in listed
        ]
    return [
        Summary(
            name,
            _bytes(Path(name)) / 1e6,
            model.dim,
            {data: each[index] for data, each in scores.items()},
            synonyms[index],
            any(stage.name == "finetune" for stage in model.history),
        )
        for index, (name, model) in enumerate(models.items())
    ]


def _bytes(path: Path) -> int:
    with suppress(OSError):
        return stored_bytes(path) if path.is_dir() else path.stat().st_size
    return 0
