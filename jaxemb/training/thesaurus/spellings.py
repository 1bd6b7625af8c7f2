"""Find what the vectors cannot: compounds that are written both ways, and rare misspellings."""

from collections import Counter, defaultdict

import numpy as np
import Stemmer
from rapidfuzz.distance import OSA

from jaxemb.data.corpus import marks
from jaxemb.data.corpus.counting import Text
from jaxemb.data.lexicon.sheets import Pair
from jaxemb.data.lexicon.solr import STOP_WORDS
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.evidence import Usage
from jaxemb.model.mining.terms import Terms, is_easy_slip, shortenings

_MAX_TOKENS = 150_000
_MIN_LIFT = 20
# An engine scores the rarer spelling of a compound far higher, so the usual one must not find it.
_ONE_WAY_RATIO = 3
_COMMON = 30


def frequent_tokens(text: Text) -> dict[str, int]:
    tokens = text.tokens[:_MAX_TOKENS].to_pylist()
    return dict(zip(tokens, text.counts[:_MAX_TOKENS].tolist(), strict=True))


def find_compounds(
    tokens: dict[str, int], terms: Terms, usage: Usage, is_name: np.ndarray
) -> list[Pair]:
    """`work bench` or `work-bench`, and `workbench`."""
    parts = {t: at for t, at in terms.ids.items() if t.isalpha() and t not in STOP_WORDS}
    splits = [
        (word, parts[word[:cut]], parts[word[cut:]])
        for word in filter(str.isalpha, tokens)
        for cut in range(3, len(word) - 1)
        if word[:cut] in parts and word[cut:] in parts
    ]
    spaced: dict[tuple[str, str], int] = {}
    if splits:
        _, first, second = map(np.array, zip(*splits, strict=True))
        times = usage.links["next"][first, second]
        expected = usage.counts[first] * usage.counts[second] / usage.counts.sum()
        for at in np.flatnonzero((times >= 2) & (times > _MIN_LIFT * expected)).tolist():
            spaced[splits[at][0], " ".join(terms.take(np.array(splits[at][1:])))] = int(times[at])
    hyphenated = {
        (closed, token.replace("-", " ")): count
        for token, count in tokens.items()
        if "-" in token and (closed := token.replace("-", "")) in tokens and closed.isalpha()
    }
    # The larger the text, the more of its slips and broken lines repeat.
    pairs, doubt = [], max(1, terms.counts[terms.widths == 1].sum() / 1e6) ** 0.5
    for key in spaced | hyphenated:
        closed, apart = key
        with_space, with_hyphen = spaced.get(key, 0), hyphenated.get(key, 0)
        if len(closed) < 5 or (closed in terms.ids and is_name[terms.ids[closed]]):
            continue
        if terms.stem(closed) == terms.stem(apart)[:1]:  # `pre-s` or `work ing`
            continue
        written = apart if with_space > with_hyphen else apart.replace(" ", "-")
        counts = with_space + with_hyphen, tokens[closed]
        # Words that meet by chance, as `car pet` may, are rare beside the word that they spell.
        support = min(counts) * (1 + (with_hyphen > 0)) * min(1, 20 * counts[0] / counts[1]) ** 0.5
        score = 0.98 * support / (support + doubt) * _agreement(terms, closed, written)
        evidence = f"written apart {counts[0]:,} times, and joined {counts[1]:,}"
        pair = Pair(written, closed, "spelling", score, evidence, score >= 0.6)
        pair = pair._replace(word_count=counts[0], synonym_count=counts[1])
        pair = pair._replace(one_way=max(counts) >= _ONE_WAY_RATIO * min(counts))
        pairs.append(pair if counts[0] <= counts[1] else pair.reversed())
    return pairs


def _agreement(terms: Terms, closed: str, apart: str) -> float:
    """From 0 to 1: whether the two are used for the same things. `re-sign` and `resign` are not."""
    words = [apart] if "-" in apart and apart in terms.ids else apart.replace("-", " ").split()
    if not all(word in terms.ids for word in (closed, *words)):
        return 0.92
    vector = terms.vectors[[terms.ids[word] for word in words]].sum(axis=0)
    cosine = terms.vectors[terms.ids[closed]] @ vector / (np.linalg.norm(vector) + 1e-9)
    return float(np.interp(cosine, (0.45, 0.75) if len(words) == 1 else (0.3, 0.65), (0.2, 1)))


def find_misspellings(
    text: Text, tokens: dict[str, int], terms: Terms, usage: Usage, dictionary: Dictionary
) -> list[Pair]:
    """Rare words that are one slip from a common word, and stand where that word would."""
    common: dict[str, list[int]] = defaultdict(list)
    for at in np.flatnonzero(
        terms.is_plain & (terms.counts >= _COMMON) & (terms.widths == 1)
    ).tolist():
        for key in shortenings(terms.spelt[at]) if terms.lengths[at] >= 6 else ():
            common[key].append(at)
    meant, spelt = np.full(len(text.tokens) + 2, -1), list(tokens)
    # A word that has other forms is a word of its own.
    stems = Stemmer.Stemmer(terms.language, 0).stemWords(spelt)
    forms = Counter(stems)
    for place, (word, count) in enumerate(tokens.items()):
        if count < _COMMON and len(word) >= 6 and word.isalpha() and forms[stems[place]] == 1:
            near = {at for key in shortenings(word) for at in common.get(key, ())}
            near = {at for at in near if OSA.distance(word, terms.spelt[at]) == 1}
            if near and _may_be_slip(word, count, terms, at := min(near), dictionary):
                meant[place] = at

    # How much likelier the meant word makes each neighbour, as a log of odds.
    ids_of = np.full(len(meant), -1)
    ids_of[: len(spelt)] = [terms.ids.get(word, -1) for word in spelt]
    fits, capitals, total = np.zeros(len(spelt)), np.zeros(len(spelt)), usage.counts.sum()
    for ids, marked in text.parts():
        places = 1 + np.flatnonzero(meant[ids[1:-1]] >= 0)
        capitals += np.bincount(ids[places], marked[places] & marks.CAPITAL > 0, len(spelt))
        for step in (-1, 1):
            is_next = (marked[places + (step > 0)] & marks.BREAK == 0) & (
                ids_of[ids[places + step]] >= 0
            )
            if is_next.any():
                words, others = ids[places[is_next]], ids_of[ids[places[is_next] + step]]
                times = usage.links["next"][(meant[words], others)[::step]]
                expected = (usage.counts[meant[words]] + 1) * (usage.counts[others] + 1) / total
                fits += np.bincount(
                    words, np.log(0.3 + 0.7 * times / (expected + 0.05)), len(spelt)
                )
    pairs = []
    for place in np.flatnonzero(fits > 1).tolist():
        word, right, count = spelt[place], terms.spelt[meant[place]], tokens[spelt[place]]
        if "capital" in usage.traits and capitals[place] > count / 2:
            continue
        doubt = (
            3.5
            - fits[place] / count**0.5
            - 0.3 * (len(word) - 7)
            + 2 * (not is_easy_slip(word, right))
        )
        score = (0.7 if dictionary.is_full else 0.55) / (1 + np.exp(doubt))
        evidence = "one letter off, and between the same words"
        pair = Pair(word, right, "misspelling", float(score), evidence, bool(score >= 0.6), True)
        pairs.append(pair._replace(word_count=count, synonym_count=int(terms.counts[meant[place]])))
    return pairs


def _may_be_slip(word: str, count: int, terms: Terms, at: int, dictionary: Dictionary) -> bool:
    """Another first letter or ending more often makes another word."""
    right = terms.spelt[at]
    if word[0] != right[0] or word[-2:] != right[-2:] or terms.counts[at] < 20 * count:
        return False
    return terms.stem(word) != terms.stems[at] and not dictionary.knows(word)
