"""What a change of vectors did to synonyms and antonyms."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from jaxemb.checks import checked
from jaxemb.data.lexicon.relations import (
    Lexicon,
    Relations,
    fold_positions,
    pair_keys,
    relate_enough,
)
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.query.nearest import cosine_blocks, nearest_words, pair_cosines

RECALL_DEPTH, ANTONYM_DEPTH = 100, 10
# Ranking searches the whole vocabulary, so only this many words' synonyms are ranked.
_RANKED_WORDS = 2000


class Retrieval(NamedTuple):
    """What one model's neighbours hold. `None` where there are no synonyms to find."""

    recall: float | None
    """The mean share of a word's synonyms that are among its 100 nearest words."""
    median_rank: float | None
    antonyms: int
    """How many are among a word's 10 nearest."""


class SynonymScore(NamedTuple):
    """Two models, on the pairs of some words."""

    pairs: int
    synonyms_up: float | None
    """The share of synonym pairs whose cosine rose: Gao and Ichise's measure."""
    random_up: float | None
    """The same for the same words, paired at random."""
    before: Retrieval
    after: Retrieval


@checked
def score_synonyms(
    before: Model, after: Model, lexicon: Lexicon | None = None, words: Iterable[str] | None = None
) -> SynonymScore:
    """Compare two models on the synonyms and antonyms of `words`, or of all words."""
    relations = relate_enough(lexicon or wordnet_lexicon(), before.vocabulary)
    chosen = np.ones(len(before), bool)
    if words is not None:
        chosen = np.isin(np.arange(len(before)), before.vocabulary.encode([*words]))
    return compare(before, after, relations, chosen)


def compare(
    before: Model,
    after: Model,
    relations: Relations,
    chosen: np.ndarray,
    ranked: int = _RANKED_WORDS,
) -> SynonymScore:
    """`score_synonyms`, for pairs of ids and a mask of the words to test."""
    if before.words != after.words:
        raise JaxembError("the two models have different words; compare a model with its start")
    synonyms, antonyms = (pairs[chosen[pairs[:, 0]]] for pairs in relations[:2])
    words = np.random.default_rng(0).permutation(np.unique(synonyms[:, 0]))[:ranked]
    sample = synonyms[np.isin(synonyms[:, 0], words)]
    return SynonymScore(
        len(np.unique(pair_keys(*np.sort(synonyms).T))),
        *shares_up(before, after, synonyms),
        *(_retrieval(model, sample, antonyms) for model in (before, after)),
    )


def shares_up(before: Model, after: Model, pairs: np.ndarray) -> tuple[float | None, float | None]:
    """The share of pairs whose cosine rose, and the same with their second words shuffled."""

    def share(first: np.ndarray, second: np.ndarray) -> float | None:
        old, new = (pair_cosines(m.vectors, np.stack([first, second], 1)) for m in (before, after))
        return float(np.mean((new > old)[first != second])) if (first != second).any() else None

    return share(*pairs.T), share(pairs[:, 0], np.random.default_rng(0).permutation(pairs[:, 1]))


def _retrieval(model: Model, synonyms: np.ndarray, antonyms: np.ndarray) -> Retrieval:
    words, owners = np.unique(antonyms[:, 0], return_inverse=True)
    near = int(np.sum(nearest_words(model, words, ANTONYM_DEPTH)[0][owners] == antonyms[:, 1:]))
    if not len(synonyms):
        return Retrieval(None, None, near)
    words, owners = np.unique(synonyms[:, 0], return_inverse=True)
    ranks = np.empty(len(synonyms))
    for part, cosines in cosine_blocks(model, model.vectors[words]):
        cosines[np.arange(len(cosines)), words[part]] = -np.inf
        for pair in range(*np.searchsorted(owners, [part.start, part.stop])):
            row = cosines[owners[pair] - part.start]
            ranks[pair] = np.count_nonzero(row >= row[synonyms[pair, 1]])
    recalls = np.bincount(owners, ranks <= RECALL_DEPTH) / np.bincount(owners)
    return Retrieval(float(recalls.mean()), float(np.median(ranks)), near)


def fold_masks(model: Model, folds: int) -> list[np.ndarray]:
    """The words that each fold holds out."""
    numbers = (fold_positions(model.vocabulary) * folds).astype(int)
    return [numbers == fold for fold in range(folds)]


def cross_validate(
    tune: Callable[[Relations], Model], model: Model, relations: Relations, folds: int
) -> list[SynonymScore]:
    """For each fold, tune with no pair that holds one of its words, and score on those pairs."""
    return [
        compare(model, tune(relations.without(held)), relations, held, 1 + _RANKED_WORDS // folds)
        for held in fold_masks(model, folds)
    ]


def score_tuning(before: Model, after: Model, lexicon: Lexicon) -> dict[str, SynonymScore]:
    """Scores of the words that fine-tuning saw, and of any that it held out."""
    relations = relate_enough(lexicon, before.vocabulary)
    shares = [stage.settings["hold_out"] for stage in after.history if stage.name == "finetune"]
    held = fold_positions(before.vocabulary) < min(shares, default=0)
    name = "lexicon seen" if shares else "all"
    scores = {name: compare(before, after, relations.without(held), ~held)}
    return scores | ({"held out": compare(before, after, relations, held)} if held.any() else {})
