"""Scores of words in context, each beside three controls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.checks import checked
from jaxemb.config.senses import KMeansConfig
from jaxemb.data.benchmarks.contexts import (
    Labelled,
    Occurrence,
    OccurrencePairs,
    SameSenseTask,
    Task,
)
from jaxemb.errors import JaxembError
from jaxemb.evaluation.spearman import Correlation
from jaxemb.model.model import Model
from jaxemb.model.query.disambiguation import disambiguate
from jaxemb.model.query.senses import sense_shares, sense_vectors
from jaxemb.model.query.vectors import look_up

METHODS = ("senses", "one vector", "plus context", "random split")
_CONTROL_RADIUS = 20
# Cosines of one vector with itself differ by rounding alone, which must not rank them.
_DECIMALS = 5


class Figure(NamedTuple):
    """One measure, on some of a task's items."""

    measure: str
    subset: str
    items: int
    scores: dict[str, float | None]
    """For each of `METHODS`. `None` stands for undefined."""


class _Readings(NamedTuple):
    """What each method makes of some occurrences."""

    vectors: dict[str, np.ndarray]
    senses: np.ndarray
    random_senses: np.ndarray


@checked
def score_senses(model: Model, task: Task) -> list[Figure]:
    """Spearman for rated pairs, accuracy for WiC, the adjusted Rand index for labelled words."""
    generator = np.random.default_rng(0)
    if isinstance(task, SameSenseTask):
        return _score_same_sense(model, task, generator)
    if isinstance(task, OccurrencePairs):
        return _score_ratings(model, task, generator)
    if not task or not all(
        isinstance(items, list) and items and all(map(_is_labelled, items))
        for items in task.values()
    ):
        raise JaxembError("the task must be one that read_sense_task gave")
    return _score_labels(model, task, generator)


def _is_labelled(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], Occurrence)


def _read(
    model: Model, occurrences: Sequence[Occurrence], generator: np.random.Generator
) -> _Readings:
    tokenize = model.vocabulary.tokenizer.tokenize
    sides = [(tokenize(each.before), each.word, tokenize(each.after)) for each in occurrences]
    lines = [[*before, word, *after] for before, word, after in sides]
    found = disambiguate(model, lines, [len(before) for before, _, _ in sides])

    plain = look_up(model, [each.word for each in occurrences]).vectors
    with_context, drawn, drawn_vectors = plain.copy(), np.zeros(len(plain), int), plain.copy()
    for index, (before, word, after) in enumerate(sides):
        ids = model.vocabulary.encode(before[-_CONTROL_RADIUS:] + after[:_CONTROL_RADIUS])
        if (ids >= 0).any():
            with_context[index] += model.vectors[ids[ids >= 0]].mean(axis=0)
        if word in model:
            shares = sense_shares(model, word).astype(float)
            drawn[index] = generator.choice(len(shares), p=shares / shares.sum())
            drawn_vectors[index] = sense_vectors(model, word)[drawn[index]]
    vectors = map(unit, (found.vectors, plain, with_context, drawn_vectors))
    return _Readings(dict(zip(METHODS, vectors, strict=True)), found.senses, drawn)


def _cosines(
    model: Model, pairs: OccurrencePairs, generator: np.random.Generator
) -> dict[str, np.ndarray]:
    first, second = (_read(model, side, generator).vectors for side in (pairs.first, pairs.second))
    return {
        method: np.sum(first[method] * second[method], axis=1, dtype=float).round(_DECIMALS)
        for method in METHODS
    }


def _score_ratings(
    model: Model, pairs: OccurrencePairs, generator: np.random.Generator
) -> list[Figure]:
    cosines, normalize = _cosines(model, pairs, generator), model.vocabulary.tokenizer.normalize
    same = np.array(
        [
            normalize(a.word) == normalize(b.word)
            for a, b in zip(pairs.first, pairs.second, strict=True)
        ]
    )
    return [
        Figure(
            "Spearman",
            name,
            int(chosen.sum()),
            {
                m: Correlation(pairs.gold[chosen], values[chosen]).spearman
                for m, values in cosines.items()
            },
        )
        for name, chosen in {"all": same | True, "same word": same, "two words": ~same}.items()
    ]


def best_threshold(cosines: np.ndarray, same: np.ndarray) -> float:
    """The cosine from which on answering "same sense" is right most often."""
    values, levels = np.unique(cosines, return_inverse=True)
    gains = np.bincount(levels, np.where(same, 1, -1))
    return float(values[np.argmax(np.cumsum(gains[::-1])[::-1])])


def _score_same_sense(
    model: Model, task: SameSenseTask, generator: np.random.Generator
) -> list[Figure]:
    train, dev = (_cosines(model, pairs, generator) for pairs in task)
    thresholds = {method: best_threshold(train[method], task.train.gold) for method in METHODS}
    return [
        Figure(
            "accuracy",
            name,
            len(pairs.gold),
            {m: float(np.mean((cosines[m] >= thresholds[m]) == pairs.gold)) for m in METHODS},
        )
        for name, pairs, cosines in (("dev", task.dev, dev), ("train", task.train, train))
    ]


def _score_labels(model: Model, labelled: Labelled, generator: np.random.Generator) -> list[Figure]:
    from sklearn.metrics import adjusted_rand_score  # Slow to import.

    figures = []
    for name, items in labelled.items():
        occurrences, labels = zip(*items, strict=True)
        found, word = _read(model, occurrences, generator), occurrences[0].word
        count = len(sense_vectors(model, word)) if word in model else 1
        clustered = _cluster(found.vectors["plus context"], count)
        groupings = found.senses, np.zeros(len(labels)), clustered, found.random_senses
        scores = (adjusted_rand_score(labels, grouping) for grouping in groupings)
        figures.append(
            Figure("Rand index", name, len(labels), dict(zip(METHODS, scores, strict=True)))
        )
    means: dict[str, float | None] = {
        m: float(np.mean([f.scores[m] or 0 for f in figures])) for m in METHODS
    }
    return [Figure("Rand index", "mean", sum(f.items for f in figures), means), *figures]


def _cluster(vectors: np.ndarray, count: int) -> np.ndarray:
    """K-means on the test items themselves, padded so that few shapes are compiled."""
    import jax  # Slow to import, and no other score needs it.

    from jaxemb.algorithms import kmeans

    size = max(1024, 1 << len(vectors).bit_length())
    points = np.pad(vectors, [(0, size - len(vectors)), (0, 0)])
    batch = kmeans.Batch(*jax.device_put((points, np.arange(size) < len(vectors))))
    state = kmeans.fit(jax.random.key(0), batch, KMeansConfig(clusters=count))
    return np.argmax(vectors @ np.asarray(state.centroids).T, axis=1)
