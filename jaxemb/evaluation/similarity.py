"""How well cosines rank word pairs as people do."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.checks import checked
from jaxemb.data.benchmarks.pairs import Pairs
from jaxemb.evaluation.spearman import Correlation
from jaxemb.model.model import Model, Models, inverse_norms
from jaxemb.model.query.senses import sense_vectors
from jaxemb.model.query.vectors import look_up

_COMMON_WORDS = 20_000


class SimilarityScore(NamedTuple):
    """One model on one set of pairs."""

    in_vocabulary: Correlation
    """On the pairs that are in the vocabulary of every model compared."""
    all_pairs: Correlation
    """Unseen words get vectors from their n-grams; a pair with an unknown word has cosine 0."""
    pairs_in_vocabulary: int
    """In this model's own vocabulary."""
    pairs_covered: int
    """With a vector for both words."""
    max_sim: Correlation | None
    """All pairs, each by its two nearest senses. `None` for a model without senses."""
    avg_sim: Correlation | None
    """All pairs, each by the mean cosine between its words' senses."""


class _Cosines(NamedTuple):
    values: np.ndarray
    in_vocabulary: np.ndarray
    known: np.ndarray


@checked
def score_similarity(models: Models, pairs: Pairs) -> list[SimilarityScore]:
    """Score models side by side, on the same pairs."""
    cosines = [_cosines(model, pairs) for model in models]
    common = np.all([each.in_vocabulary for each in cosines], axis=0)
    by_sense = [_over_senses(model, pairs) for model in models]
    return [
        SimilarityScore(
            in_vocabulary=Correlation(pairs.scores[common], each.values[common]),
            all_pairs=Correlation(pairs.scores, each.values),
            pairs_in_vocabulary=int(each.in_vocabulary.sum()),
            pairs_covered=int(each.known.sum()),
            max_sim=max_sim,
            avg_sim=avg_sim,
        )
        for each, (max_sim, avg_sim) in zip(cosines, by_sense, strict=True)
    ]


def misfit(model: Model, name: str, pairs: Pairs) -> str | None:
    """Why a test says nothing about a model, as an English one does about German text."""
    ids = np.stack([model.vocabulary.encode(side) for side in (pairs.first, pairs.second)])
    # Any large text quotes some foreign words, so a test of common words must find them common.
    is_of_common_words = name.lower() not in ("rw", "gur350") and not os.path.exists(name)
    top, share = (_COMMON_WORDS, 0.5) if is_of_common_words else (len(model), 0.1)
    if (found := ((ids >= 0) & (ids < top)).all(axis=0)).mean() >= share:
        return None
    return (
        f"it does not fit the text, which uses only {found.sum()} of its {found.size} pairs enough"
    )


def _over_senses(model: Model, pairs: Pairs) -> tuple[Correlation | None, Correlation | None]:
    """MaxSim and AvgSim."""
    if model.senses is None:
        return None, None

    def senses(words: list[str]) -> Iterator[np.ndarray]:
        for word, vector in zip(words, look_up(model, words).vectors, strict=True):
            yield unit(sense_vectors(model, word) if word in model else vector[None])

    sides = zip(senses(pairs.first), senses(pairs.second), strict=True)
    cosines = [first @ second.T for first, second in sides]
    return (
        Correlation(pairs.scores, np.array([each.max() for each in cosines])),
        Correlation(pairs.scores, np.array([each.mean() for each in cosines])),
    )


def _cosines(model: Model, pairs: Pairs) -> _Cosines:
    first, second = look_up(model, pairs.first), look_up(model, pairs.second)
    units = [side.vectors * inverse_norms(side.vectors)[:, None] for side in (first, second)]
    return _Cosines(
        np.einsum("nd,nd->n", *units),
        first.in_vocabulary & second.in_vocabulary,
        first.known & second.known,
    )
