"""Map the words that people type, and that the documents lack, to the documents' own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, repeat
from math import exp, log

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from jaxemb.algorithms.arrays import unit
from jaxemb.data.lexicon.sheets import LIKELY, Kind, Pair
from jaxemb.data.lexicon.solr import STOP_WORDS, engine_tokens
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.judging import MIN_SCORE
from jaxemb.model.mining.review import Stem
from jaxemb.model.mining.terms import is_easy_slip
from jaxemb.model.model import Model

Follows = Callable[[str, str], int]
"""How often the documents have one word just after another."""
Guess = tuple[str, Kind, float, str]
"""What may be meant, the kind of pair, the log of its odds against nothing, and why."""

_MAX_TYPED, _MAX_KNOWN, _TYPED_AT_ONCE = 30_000, 60_000, 256
_SURE = 0.6


def find_in_log(
    queries: Mapping[str, int], words: Mapping[str, int], follows: Follows, dictionary: Dictionary
) -> list[Pair]:
    """`words` are the documents', with their counts."""
    terms, known = dictionary.terms, Counter[str]()
    for word, count in words.items():
        for token in [word] if word.isalpha() and word.islower() else engine_tokens(word):
            known[token] += count
    stems = Counter[tuple[str, ...]]()
    for word, count in known.items():
        stems[terms.stem(word)] += count

    typed, neighbors = Counter[str](), Counter[tuple[str, str]]()
    company: dict[str, set[int]] = defaultdict(set)
    for query, count in queries.items():
        tokens = engine_tokens(query)
        for token in tokens:
            typed[token] += count
            if token not in known:
                company[token].update(terms.ids[t] for t in tokens if t in terms.ids)
        neighbors.update(dict.fromkeys(pairwise(tokens), count))

    missing = [
        word
        for word, _ in typed.most_common()
        if 3 <= len(word) <= 40
        and word.isalpha()
        and word not in STOP_WORDS
        and not stems[terms.stem(word)]
    ][:_MAX_TYPED]
    targets = [
        word
        for word, _ in known.most_common(_MAX_KNOWN)
        if word.isalpha() and word not in STOP_WORDS
    ]
    scale, pairs = 1e6 / known.total(), []
    for word, near in zip(missing, _near_spellings(missing, targets), strict=True):
        topic = unit(terms.vectors[[at for at in company[word] if terms.is_plain[at]]].sum(axis=0))
        odds: dict[Guess, float] = {}
        for guess in _guesses(word, near, known, follows, dictionary):
            meant = guess[0].split()
            ids = [terms.ids[each] for each in meant if each in terms.ids]
            fit = (
                float(unit(terms.vectors[ids].sum(axis=0)) @ topic) - 0.2
                if ids and topic.any()
                else 0
            )
            # People mean what the documents often hold, and what others have typed.
            familiarity = 0.35 * log(min(map(known.__getitem__, meant)) * scale / 30)
            familiarity -= 1.5 * (known[guess[0]] in (1, 2))  # It may be a slip itself.
            familiarity += 0.5 * log(1 + typed[guess[0]] / typed[word])
            odds[guess] = exp(guess[2] + familiarity + 4 * fit)
        if odds:
            meant_text, kind, _, why = best = max(odds, key=odds.__getitem__)
            agreeing = sum(o for g, o in odds.items() if terms.stem(g[0]) == terms.stem(best[0]))
            score = 0.97 * agreeing / (1 + sum(odds.values()))
            evidence = f"typed, but not in the text; {why}"
            pairs.append(Pair(word, meant_text, kind, score, evidence, score >= _SURE, True))

    for first, second in neighbors:
        joined, apart = first + second, follows(first, second)
        is_plain = joined.isalpha() and len(joined) >= 5 and STOP_WORDS.isdisjoint((first, second))
        if is_plain and known[joined] > apart and terms.stem(joined) != terms.stem(first):
            score = 0.95 * known[joined] / (known[joined] + apart / 2 + 0.7)
            evidence = "typed apart, but joined in the text"
            pairs.append(
                Pair(f"{first} {second}", joined, "spelling", score, evidence, score >= _SURE, True)
            )
    return [pair for pair in pairs if pair.score >= MIN_SCORE]


def find_in_log_without_text(
    queries: Mapping[str, int], model: Model, dictionary: Dictionary
) -> list[Pair]:
    """The vocabulary stands for the text, though it lacks the rare words and most of the order."""
    spelt = map(model.vocabulary.spell, range(len(model)))
    counts = model.vocabulary.counts if model.vocabulary.counts.any() else dictionary.terms.counts
    words = dict(zip(spelt, chain(map(int, counts), repeat(1)), strict=False))

    def follows(*pair: str) -> int:
        return sum(words.get(joiner.join(pair), 0) for joiner in " -")

    return find_in_log(queries, words, follows, dictionary)


def _near_spellings(words: list[str], targets: list[str]) -> Iterator[list[tuple[str, int]]]:
    """For each word, the targets that are within a slip for each three letters, and how far."""
    for start in range(0, len(words), _TYPED_AT_ONCE):
        part = words[start : start + _TYPED_AT_ONCE]
        distances = cdist(part, targets, scorer=OSA.distance, score_cutoff=3, dtype=np.uint8)
        for word, row in zip(part, distances, strict=True):
            yield [
                (targets[at], int(row[at]))
                for at in np.flatnonzero(row <= min(3, (len(word) + 1) // 3))
            ]


def _guesses(
    word: str,
    near: list[tuple[str, int]],
    known: Counter[str],
    follows: Follows,
    dictionary: Dictionary,
) -> Iterator[Guess]:
    # A short word, or one that the lexicon has, is often just what was meant.
    is_real = dictionary.knows(word) or word in dictionary.meanings
    doubt = 0.7 * (min(len(word), 10) - 4) - 4.5 * is_real - 0.7 * (not dictionary.is_full)
    for target, distance in near:
        slip = 3.5 * (distance - 1) + 1.5 * (target[0] != word[0])
        slip -= 1.5 * is_easy_slip(word, target)
        slip -= 0.7 * (len(target) > len(word))
        yield target, "misspelling", doubt - slip, f"{distance} letter{'s' * (distance > 1)} off"
    for cut in range(2, len(word) - 1):
        first, second = word[:cut], word[cut:]
        if known[first] and known[second] and STOP_WORDS.isdisjoint((first, second)):
            times, shortest = follows(first, second), min(cut, len(word) - cut, 5)
            support = 1 + 0.5 * log(times) + 2 * is_real if times else 1.5 * shortest - 8
            yield f"{first} {second}", "spelling", doubt + support, "two words run together"
    listed = (dictionary.lexicon.synsets[at] for at in dictionary.meanings.get(word, ()))
    for other in {each.lower() for synset in listed for each in synset}:
        if known[other] and other not in STOP_WORDS:
            yield other, "synonym", 2 * log(dictionary.overlap(word, other)) + 0.5, "in the lexicon"


def order_by_traffic(pairs: Sequence[Pair], queries: Mapping[str, int], stem: Stem) -> list[Pair]:
    """Count each rule's searches. The likely pairs come first, and each group's busiest first."""

    def analysed(text: str) -> tuple[str, ...]:
        return stem(" ".join(token for token in engine_tokens(text) if token not in STOP_WORDS))

    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, pair in enumerate(pairs):
        for term in pair.typed:
            places[analysed(term)].append(at)
    searches, longest = Counter[int](), max(map(len, places), default=0)
    for query, count in queries.items():
        words = analysed(query)
        spans = (
            words[at : at + size] for at in range(len(words)) for size in range(1, longest + 1)
        )
        searches.update(dict.fromkeys((at for span in spans for at in places.get(span, ())), count))
    counted = (pair._replace(searches=searches[at]) for at, pair in enumerate(pairs))
    return sorted(counted, key=lambda pair: (pair.score < LIKELY, -pair.searches, -pair.score))
