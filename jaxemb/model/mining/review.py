"""What a person said of some pairs, and one list from the pairs of every kind."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from jaxemb.checks import check
from jaxemb.data.lexicon.files import Files, read_entries
from jaxemb.data.lexicon.sheets import APPROVED, Pair
from jaxemb.data.text.files import PathLike
from jaxemb.model.mining.terms import Terms
from jaxemb.model.thesaurus import Thesaurus

INFLECTED_LETTERS = 4
"""What inflection adds to two terms. `organisation` needs a pair of its own, beside `organise`."""

Stem = Callable[[str], tuple[str, ...]]


class Verdict(NamedTuple):
    word: str
    synonym: str
    is_approved: bool
    one_way: bool = False


def read_review(sheets: Files, earlier: Thesaurus | None = None) -> list[Verdict]:
    """Those that a thesaurus remembers, then those of the sheets. The last on a pair counts."""
    verdicts = []
    if earlier:
        verdicts += [Verdict(*pair, False) for pair in earlier.rejected]
        verdicts += [
            Verdict(*p[:2], True, p.one_way) for p in earlier.pairs if p.evidence == APPROVED
        ]
    for path in [sheets] if isinstance(sheets, str | os.PathLike) else sheets:
        for kind, (word, *others), one_way in read_entries(check("reviewed", path, PathLike)):
            if kind != "undecided":
                verdicts += [Verdict(word, other, kind == "synonym", one_way) for other in others]
    return list({frozenset(map(str.lower, each[:2])): each for each in verdicts}.values())


def merge(pairs: Iterable[Pair], stem: Stem, review: Iterable[Verdict] = ()) -> list[Pair]:
    """Best first, with one pair for the inflections of two terms, and the review's word on each."""
    best: dict[frozenset[tuple[str, ...]], list[Pair]] = defaultdict(list)
    for pair in sorted(pairs, key=_rank):
        if len(key := frozenset(map(stem, pair[:2]))) == 2:
            gaps = (len(pair.word + pair.synonym) - len(p.word + p.synonym) for p in best[key])
            if all(abs(gap) > INFLECTED_LETTERS for gap in gaps):
                best[key].append(pair)
    approved = []
    for word, synonym, is_approved, one_way in review:
        found, *_ = best.pop(frozenset(map(stem, (word, synonym))), [Pair(word, synonym)])
        if is_approved:
            found = found if stem(found.word) == stem(word) else found.reversed()
            found = found._replace(word=word, synonym=synonym, one_way=one_way)
            approved.append(found._replace(score=1.0, evidence=APPROVED, is_sure=True))
    return approved + sorted(chain(*best.values()), key=_rank)


def _rank(pair: Pair) -> tuple[float, str, str]:
    return -pair.score, pair.word, pair.synonym


def verdict_ids(review: Iterable[Verdict], terms: Terms) -> np.ndarray:
    """[pairs, 2] Of the verdicts on two of the terms."""
    ids = [[terms.ids.get(term.lower(), -1) for term in verdict[:2]] for verdict in review]
    return np.array([pair for pair in ids if min(pair) >= 0], np.int64).reshape(-1, 2)
