"""Fit the ranker to the pairs that a lexicon or a review can judge."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from jaxemb.algorithms import descent, ranker
from jaxemb.algorithms.ranking import OPPOSITE, OTHER, SYNONYM
from jaxemb.config.thesaurus import ThesaurusConfig
from jaxemb.model.mining.candidates import keys_of
from jaxemb.model.mining.dictionary import UNJUDGED
from jaxemb.model.mining.judging import Survey
from jaxemb.model.mining.ranker import Weights
from jaxemb.model.mining.review import Verdict, verdict_ids
from jaxemb.training.adjust.descent import descend, optimizer_for

BATCH_SIZE = 1024
SYNONYM_BOOST = 8.0
_RATE = 0.003
_MIN_SYNONYMS = 30
# A verdict is about this very text, and is right more often than a lexicon's silence.
_VERDICT_WEIGHT = 30


class Examples(NamedTuple):
    rows: np.ndarray
    """Places among the candidates."""
    relations: np.ndarray
    weights: np.ndarray


def harms(relations: np.ndarray) -> np.ndarray:
    """Weights. To offer an opposite does more harm than to offer another wrong pair."""
    return np.where(relations == OPPOSITE, 5.0, 1.0)


def examples_in(found: Survey, review: Sequence[Verdict] = ()) -> Examples:
    """The judged pairs. A lexicon that lists only a few of them would teach only "no"."""
    pairs = found.candidates.pairs
    relations = found.dictionary.judge(pairs)
    relations[found.is_name[pairs].any(axis=1)] = OTHER
    weights = harms(relations) * (found.candidates.is_found & (relations != UNJUDGED))
    weights *= weights[relations == SYNONYM].sum() >= _MIN_SYNONYMS
    for relation, is_approved in (SYNONYM, True), (OTHER, False):
        ids = verdict_ids([each for each in review if each.is_approved == is_approved], found.terms)
        is_reviewed = np.isin(keys_of(pairs), keys_of(ids))
        relations[is_reviewed], weights[is_reviewed] = relation, _VERDICT_WEIGHT
    rows = np.flatnonzero(weights)
    return Examples(rows, relations[rows].astype(np.int32), weights[rows])


def fit(
    key: jax.Array,
    start: Weights,
    found: Survey,
    examples: Examples,
    config: ThesaurusConfig,
    progress: bool,
) -> tuple[Weights, list[float]]:
    """The weights for this corpus, and the mean loss of each fifth of the steps."""
    if not len(examples.rows) or not config.steps:
        return start, []
    inputs, relations = start.inputs(found.evidence, examples.rows), examples.relations
    # Synonyms are few, so they are drawn more often, and then weigh less.
    boosts = np.where(relations == SYNONYM, SYNONYM_BOOST, 1.0)
    bounds = np.cumsum(examples.weights * boosts)
    weights = (bounds[-1] / examples.weights.sum() / boosts).astype(np.float32)
    pull = np.float32(config.pull / examples.weights.sum())

    def draw(generator: np.random.Generator) -> ranker.Batch:
        at = np.searchsorted(bounds, generator.random(BATCH_SIZE) * bounds[-1])
        return ranker.Batch(inputs[at], relations[at], weights[at], start.params, pull)

    state, losses = descend(
        key,
        jax.jit(descent.init, static_argnums=1)(
            start.params, optimizer_for(None, _RATE, config.steps)
        ),
        ranker.step,
        draw,
        steps=config.steps,
        name="fitting the ranker",
        progress=progress,
    )
    return start._replace(params=state.params), losses
