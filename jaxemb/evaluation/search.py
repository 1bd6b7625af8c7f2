"""What a synonym file does to BM25, when it expands queries as Lucene does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import Stemmer

from jaxemb.data.benchmarks.search import Collection
from jaxemb.data.lexicon.solr import STOP_WORDS, Rule, engine_tokens, is_loadable
from jaxemb.errors import JaxembError

DEPTH = 10
_RESAMPLES = 1000

Term = tuple[str, ...]
"""Its tokens, stemmed."""
Postings = tuple[np.ndarray, np.ndarray]
"""Documents, and their scores."""


class RuleEffect(NamedTuple):
    rule: str
    queries: int
    """How many it changes."""
    change: float
    """Its part of the mean change. Rules that change one query share that query's equally."""


class SearchScore(NamedTuple):
    """Mean nDCG@10 over the queries that have a relevant document."""

    queries: int
    before: float
    after: float
    interval: tuple[float, float]
    """95% limits of the change, from resampling the queries."""
    better: int
    worse: int
    effects: list[RuleEffect]
    """Of the rules that change any query, most helpful first."""
    refused: list[str]
    """Rules that Lucene would not load behind this analyser. They are left out."""


class Engine:
    """BM25 with Lucene's defaults, behind its English analyser or another Snowball stemmer."""

    def __init__(self, documents: Sequence[str], language: str = "english") -> None:
        import bm25s  # Slow to import.

        self.stop_words = STOP_WORDS if language == "english" else frozenset()
        self._stemmer = Stemmer.Stemmer("porter" if language == "english" else language, 0)
        self._size, self._bm25 = len(documents), bm25s.BM25(k1=1.2, b=0.75, method="lucene")
        if not any(analysed := [list(self.analyse(text)) for text in documents]):
            raise JaxembError("the documents hold no words")
        self._bm25.index(analysed, create_empty_token=False, show_progress=False)

    def analyse(self, text: str) -> Term:
        words = (word for word in engine_tokens(text) if word not in self.stop_words)
        # Lucene's Porter stemmer leaves the shortest words alone.
        return tuple(self._stemmer.stemWord(word) if len(word) > 2 else word for word in words)

    def search(self, clauses: Sequence[Sequence[Term]]) -> np.ndarray:
        """The best documents for a query, each part of which is a choice of terms."""
        scores = np.zeros(self._size, np.float32)
        for choice in clauses:
            for documents, values in self._matches(choice):
                scores[documents] += values
        found = np.flatnonzero(scores)
        if len(found) > DEPTH:
            found = found[scores[found] >= np.partition(scores[found], -DEPTH)[-DEPTH]]
        return found[np.argsort(-scores[found], kind="stable")[:DEPTH]]

    def _matches(self, choice: Sequence[Term]) -> Iterator[Postings]:
        if len(choice) == 1:
            yield from map(self._postings, choice[0])
        elif all(len(term) == 1 for term in choice):
            yield self._as_one_word([self._postings(token) for (token,) in choice])
        else:  # A graph query: each term scores apart, and only where all its words are found.
            yield from (reduce(_both, map(self._postings, term)) for term in choice)

    def _postings(self, token: str) -> Postings:
        index, column = self._bm25.scores, self._bm25.vocab_dict.get(token)
        part = slice(0) if column is None else slice(*index["indptr"][column : column + 2])
        return index["indices"][part], index["data"][part]

    def _as_one_word(self, words: list[Postings]) -> Postings:
        """A `SynonymQuery` adds up the words' counts, and takes the commonest word's rarity.

        A score is idf × x / (1 + x), where x is in proportion to the count.
        """
        idfs = [np.log((self._size + 1) / (len(documents) + 0.5)) for documents, _ in words]
        counts = [values / (idf - values) for (_, values), idf in zip(words, idfs, strict=True)]
        documents, places = np.unique(np.concatenate([w[0] for w in words]), return_inverse=True)
        total = np.bincount(places, np.concatenate(counts))
        return documents, min(idfs) * total / (1 + total)


def _both(first: Postings, second: Postings) -> Postings:
    documents, left, right = np.intersect1d(first[0], second[0], True, return_indices=True)
    return documents, first[1][left] + second[1][right]


Expansions = Mapping[Term, Mapping[Term, int]]
"""For each typed term, the terms to search for, and the number of the rule that gives each."""


def _expansions(engine: Engine, rules: Sequence[Rule]) -> Expansions:
    found: dict[Term, dict[Term, int]] = defaultdict(dict)
    for number, rule in enumerate(rules):
        for typed in filter(None, map(engine.analyse, rule.typed)):
            for searched in filter(None, map(engine.analyse, rule.searched or rule.typed)):
                found[typed].setdefault(searched, number)
    return found


def _expand(query: Term, expansions: Expansions) -> tuple[list[list[Term]], set[int]]:
    """The query's parts, and the rules that changed it. The longest match wins, from the left."""
    clauses, used, start = [], set[int](), 0
    while start < len(query):
        spans = (query[start:end] for end in range(len(query), start, -1))
        typed = next((span for span in spans if span in expansions), query[start : start + 1])
        choice = expansions.get(typed, {typed: -1})
        clauses.append(list(choice))
        used |= {number for term, number in choice.items() if term != typed}
        start += len(typed)
    return clauses, used


def ndcg(ranked: Sequence[int], gains: Mapping[int, float]) -> float:
    """With gains as they are given, as in trec_eval."""
    discounts = 1 / np.log2(np.arange(2, DEPTH + 2))
    found = [gains.get(document, 0) for document in ranked]
    best = sorted(gains.values(), reverse=True)[:DEPTH]
    return float(discounts[: len(found)] @ found / (discounts[: len(best)] @ best))


def score_search(
    collection: Collection, rules: Sequence[Rule], language: str = "english"
) -> SearchScore:
    """Search for each query without the rules, and with them."""
    engine = Engine(collection.documents, language)
    refused = {
        rule: None
        for rule in rules
        if engine.stop_words and not all(map(is_loadable, rule.typed + rule.searched))
    }
    rules = [rule for rule in rules if rule not in refused]
    expansions, size = _expansions(engine, rules), len(collection.queries)
    before, changes, shares = np.zeros(size), np.zeros(size), defaultdict(list)
    for at, (text, gains) in enumerate(zip(collection.queries, collection.gains, strict=True)):
        query = engine.analyse(text)
        before[at] = ndcg(engine.search([[query]]).tolist(), gains)
        clauses, used = _expand(query, expansions)
        if used:
            changes[at] = ndcg(engine.search(clauses).tolist(), gains) - before[at]
        for number in used:
            shares[number].append(changes[at] / len(used) / size)
    generator = np.random.default_rng(0)
    means = [generator.choice(changes, size).mean() for _ in range(_RESAMPLES)]
    effects = (RuleEffect(str(rules[n]), len(each), float(sum(each))) for n, each in shares.items())
    return SearchScore(
        size,
        float(before.mean()),
        float((before + changes).mean()),
        (float(np.quantile(means, 0.025)), float(np.quantile(means, 0.975))),
        int((changes > 0).sum()),
        int((changes < 0).sum()),
        sorted(effects, key=lambda effect: -effect.change),
        list(map(str, refused)),
    )
