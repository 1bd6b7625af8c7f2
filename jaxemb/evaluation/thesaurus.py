"""Score a list of pairs against a lexicon."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple, get_args

import numpy as np

from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.sheets import Kind, Pair
from jaxemb.model.mining.terms import stemming

DEPTHS = 100, 500


class ListScore(NamedTuple):
    """Some of a list's pairs."""

    part: str
    pairs: int
    judged: int
    """The lexicon has both terms of these."""
    right: int
    """It has these in one synset."""
    precision: float | None


def score_list(
    pairs: Sequence[Pair], gold: Lexicon, language: str | None = None
) -> list[ListScore]:
    """For the best judged pairs, the sure ones, each kind, and all. With a language, by stem."""
    stem = stemming(language) if language else None

    def key(term: str) -> Hashable:
        return stem(term) if stem else term.lower().replace("_", " ")

    synsets = defaultdict(set)
    for number, synset in enumerate(gold.synsets):
        for term in synset:
            synsets[key(term)].add(number)
    found = [[synsets.get(key(term), set()) for term in pair[:2]] for pair in pairs]
    is_judged = np.array(list(map(all, found)), bool)
    is_right = np.array([bool(first & second) for first, second in found], bool)
    judged_before = np.cumsum(is_judged) - is_judged
    parts = {f"best {n} judged": judged_before < n for n in DEPTHS if is_judged.sum() >= n}
    parts["sure"] = np.array([pair.is_sure for pair in pairs], bool)
    parts |= {kind: np.array([p.kind == kind for p in pairs], bool) for kind in get_args(Kind)}
    parts["all"] = np.ones(len(pairs), bool)
    scores = []
    for name, chosen in parts.items():
        size, judged, right = (int(np.sum(chosen & each)) for each in (True, is_judged, is_right))
        scores.append(ListScore(name, size, judged, right, right / judged if judged else None))
    return scores
