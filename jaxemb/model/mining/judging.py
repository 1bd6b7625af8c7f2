"""From a model's terms to scored pairs of a stated kind, each with its evidence in a few words."""

from collections.abc import Container, Sequence
from math import expm1
from typing import Any, NamedTuple

import numpy as np

from jaxemb.algorithms.ranking import OPPOSITE, OTHER, SYNONYM
from jaxemb.data.lexicon.sheets import Kind, Pair
from jaxemb.model.mining.candidates import NEIGHBORS, Candidates, keys_of, propose
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.evidence import Evidence, Usage, measure
from jaxemb.model.mining.ranker import Weights
from jaxemb.model.mining.review import INFLECTED_LETTERS, Verdict, verdict_ids
from jaxemb.model.mining.terms import Terms

MIN_SCORE = 0.1
_SURE = {"synonym": 0.96, "spelling": 0.8, "abbreviation": 0.85, "misspelling": 1}
_NAME_SHARE = 0.75
_MANY, _FORMS_COSINE = 4, 0.6

Words = tuple[str, ...]


class Survey(NamedTuple):
    """The candidates in a model, and all that is known of them."""

    terms: Terms
    dictionary: Dictionary
    candidates: Candidates
    evidence: Evidence
    is_name: np.ndarray
    """[terms]"""


def survey(
    dictionary: Dictionary,
    top: int,
    usage: Usage | None = None,
    review: Sequence[Verdict] = (),
) -> Survey:
    terms, is_name = dictionary.terms, dictionary.is_name
    listed = np.concatenate([dictionary.synonyms, verdict_ids(review, terms)])
    if usage is None:
        candidates = propose(terms, top, listed)
    else:
        links = (usage.links[name].tocoo() for name in ("or", "bracket") if name in usage.links)
        linked = [np.stack(each.coords, axis=1)[each.data >= 2] for each in links]
        candidates = propose(terms, top, listed, usage.contexts, linked)
        if "capital" in usage.traits:
            is_name = usage.traits["capital"] - usage.traits["upper"] > _NAME_SHARE
    evidence = measure(terms, candidates, usage) if len(candidates.pairs) else {}
    return Survey(terms, dictionary, candidates, evidence, is_name)


def judge(found: Survey, weights: Weights) -> list[Pair]:
    """Weigh the ranker's chances with what the lexicon says, and leave out what is no synonym."""
    terms, pairs = found.terms, found.candidates.pairs
    if not len(pairs):
        return []
    chances, relations = weights.chances(found.evidence), found.dictionary.judge(pairs)
    is_listed, kin = relations == SYNONYM, keys_of(terms.families[pairs])
    odds = chances / (1.0001 - chances) * _trust(found, relations)
    odds[np.isin(kin, kin[relations == OPPOSITE]) | found.is_name[pairs].any(axis=1)] = 0
    rows = np.flatnonzero(odds >= MIN_SCORE / 5)
    rows = rows[np.argsort(-odds[rows], kind="stable")]
    scores = 0.99 * odds / (1 + odds)

    groups: dict[frozenset[Words], list[int]] = {}
    for at, (first, second) in zip(rows.tolist(), pairs[rows].tolist(), strict=True):
        spelt = terms.spelt[first], terms.spelt[second]
        is_counted = "text cosine" in found.evidence and _are_joined(*spelt)  # As a compound.
        if not is_counted and (is_listed[at] or not _is_prefixed(*spelt)):
            groups.setdefault(frozenset((terms.stems[first], terms.stems[second])), []).append(at)
    judged, offered = [], {key for key, ats in groups.items() if scores[ats[0]] >= MIN_SCORE}
    lengths = terms.lengths[pairs].sum(axis=1)
    for (first, second), ats in groups.items():
        weight = _novelty(first, second, offered, groups, is_listed[ats].any())
        while ats and (score := weight * float(scores[ats[0]])) >= MIN_SCORE:
            # Of `films` and `movies` and the like, the shortest forms stand for all.
            forms = [at for at in ats if abs(lengths[at] - lengths[ats[0]]) <= INFLECTED_LETTERS]
            at = min((at for at in forms if weight * scores[at] > 0.7 * score), key=lengths.item)
            judged.append(_describe(found, at, weight * float(scores[at]), bool(is_listed[at])))
            ats = [at for at in ats if at not in forms]
    return judged


def _novelty(
    first: Words,
    second: Words,
    offered: Container[object],
    found: Container[object],
    is_listed: Any,
) -> float:
    """0 for two phrases that only repeat the rules of their words, or of which one adds words."""
    swaps = [frozenset(zip(words)) for words in zip(first, second, strict=False)]
    if len(first) == len(second) > 1 and all(len(swap) == 1 or swap in offered for swap in swaps):
        return 0
    sides = (first, second), (second, first)
    rests = frozenset(tuple(word for word in own if word not in other) for own, other in sides)
    if first in rests:
        return 1
    if rests in offered or () in rests:
        return 0
    # Phrases that share a word are only as alike as the rest of them.
    return 1 if is_listed else 0.6 if rests in found else 0.2


def _trust(found: Survey, relations: np.ndarray) -> np.ndarray:
    """[pairs] Factors on the ranker's odds, for what it cannot know."""
    terms, pairs, spelling = found.terms, found.candidates.pairs, found.candidates.spelling
    short, long = np.sort(terms.lengths[pairs]).T
    alike = spelling.prefix + spelling.suffix
    # A lexicon lacks most true pairs, so with whole evidence the ranker's chances are too low.
    is_english = terms.language == "english"
    is_whole = is_english and "lists and" in found.evidence
    trust = np.full(len(pairs), 4.0 if is_whole else 1.0)
    trust[relations == OTHER] /= 2
    # It also lists many pairs that hold only in a rare meaning.
    for at in np.flatnonzero(relations == SYNONYM).tolist():
        trust[at] *= 1 + 40 * found.dictionary.overlap(*terms.take(pairs[at])) ** 2
    # What is added to a word narrows it, though a lexicon may list `paper` for `newspaper`.
    is_extended = (alike == short) & (long - short >= 3) & ~_is_dotted(found)
    trust[is_extended] = (0.8 if is_whole else 0.15) * np.sqrt(trust[is_extended])
    if not is_english:
        # The ranker learnt how English forms its words. Elsewhere, those that are half alike are
        # more often irregular forms, opposites or sibling compounds.
        trust[(2 * alike >= short) & ((spelling.distance > 1) | (spelling.prefix == 0))] *= 0.25
    return trust


def _is_dotted(found: Survey, rows: int | slice = slice(None)) -> np.ndarray:
    """Whether one term is a shortening that is written with a full stop, as `gal.` is."""
    shares = [found.evidence[name][rows] for name in found.evidence if "dotted" in name]
    return found.candidates.spelling.is_shortening[rows] & (np.max(shares, 0, initial=0) > 0.75)


def _is_prefixed(*terms: str) -> bool:
    """A prefix negates or narrows, in any language: `dehumidifier`, `atypical`, `non-smoker`."""
    short, long = sorted((term.replace("-", "") for term in terms), key=len)
    prefix = long.removesuffix(short)
    return long.endswith(short) and (len(prefix) > 1 or (prefix == "a" and short[0] != "e"))


def _are_joined(*terms: str) -> bool:
    """Whether they differ only in spaces and hyphens."""
    return len({term.replace("-", "").replace(" ", "") for term in terms}) == 1


def _is_conflated(terms: Terms, at: int) -> bool:
    """Whether a stemmer would give its rule to other words too, as `situated`'s to `situation`."""
    forms = np.flatnonzero(terms.families == terms.families[at])
    is_other = terms.vectors[forms] @ terms.vectors[at] < _FORMS_COSINE
    return bool(terms.counts[forms] @ is_other > terms.counts[forms].sum() / 4)


def _describe(found: Survey, at: int, score: float, is_listed: bool) -> Pair:
    terms, spelling = found.terms, found.candidates.spelling
    common, rare = found.candidates.pairs[at].tolist()
    short, long = sorted((common, rare), key=terms.lengths.__getitem__)

    def value(name: str) -> float | None:
        return float(found.evidence[name][at]) if name in found.evidence else None

    def times(name: str) -> int:
        return round(expm1(value(name) or 0))

    kind: Kind = "synonym"
    word, synonym, like_it = common, rare, times("model edit_count") - 1
    is_near = spelling.distance[at] <= 1 + (terms.lengths[short] >= 7 and like_it >= _MANY)
    is_near &= spelling.prefix[at] > 0 or terms.lengths[short] < terms.lengths[long]
    is_unspeakable = terms.lengths[short] <= 2 or set(terms.spelt[short]).isdisjoint("aeiouy")
    is_cut = spelling.prefix[at] == terms.lengths[short]  # As `art` is from `artwork`.
    if spelling.is_shortening[at] and (not is_cut or is_unspeakable or _is_dotted(found, at)):
        kind, word, synonym = "abbreviation", short, long
    elif is_near and spelling.prefix[at] + spelling.suffix[at] > 1:
        kind, word, synonym = "spelling", rare, common
        is_stray = terms.counts[common] > 20 * terms.counts[rare] and like_it < 10
        if is_stray and found.dictionary.is_full and not found.dictionary.knows(terms.spelt[rare]):
            kind = "misspelling"

    space = "text" if "text cosine" in found.evidence else "model"
    rank = 1 + max(times(f"{space} rank_{side}") for side in (0, 1))
    is_unlisted = value("lists and") == value("lists comma") == 0 and terms.counts[rare] >= 50
    reasons = {
        "in the lexicon": is_listed,
        "each other's nearest": rank == 1,
        f"among each other's {rank} nearest": 1 < rank <= NEIGHBORS,
        "alike in use": rank > NEIGHBORS,
        f"{like_it} other pairs differ so": kind == "spelling" and like_it >= _MANY,
        "other forms agree": value("model parallel"),
        f"one in brackets after the other {times('lists bracket')} times": times("lists bracket")
        > 1,
        f"given as alternatives {times('lists or')} times": times("lists or") > 1,
        "never listed together": is_unlisted,
    }
    evidence = "; ".join(reason for reason, holds in reasons.items() if holds)
    # A search for the usual spelling of a compound would put the other first.
    one_way = kind == "misspelling" or _are_joined(terms.spelt[word], terms.spelt[synonym])
    is_sure = score >= _SURE[kind] and (is_listed or (kind == "spelling" and like_it >= _MANY))
    is_sure &= kind == "spelling" or times("lists and") < 2
    is_sure = is_sure and not _is_conflated(terms, word) and not _is_conflated(terms, synonym)
    spelt = terms.spelt[word], terms.spelt[synonym]
    return Pair(*spelt, kind, score, evidence, is_sure, one_way)
