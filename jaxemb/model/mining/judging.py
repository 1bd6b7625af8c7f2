"""From a model's terms to scored pairs of a stated kind, each with its evidence in a few words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxemb.algorithms.ranking import OPPOSITE, OTHER, RELATED, SYNONYM
from jaxemb.data.lexicon.sheets import Kind, Pair
from jaxemb.model.mining.candidates import Candidates, keys_of, propose
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.evidence import Evidence, Usage, measure
from jaxemb.model.mining.ranker import Weights
from jaxemb.model.mining.review import Verdict, verdict_ids
from jaxemb.model.mining.terms import Terms
from jaxemb.model.model import Model

MIN_SCORE = 0.05
SURE = {"synonym": 0.9, "spelling": 0.7, "abbreviation": 0.8, "misspelling": 0.7}
_NAME_SHARE = 0.75


class Survey(NamedTuple):
    """The candidates in a model, and all that is known of them."""

    terms: Terms
    dictionary: Dictionary
    candidates: Candidates
    evidence: Evidence
    is_name: np.ndarray
    """[terms]"""


def survey(
    model: Model,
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
    evidence = measure(terms, candidates, model.outputs, usage) if len(candidates.pairs) else {}
    return Survey(terms, dictionary, candidates, evidence, is_name)


def judge(found: Survey, weights: Weights) -> list[Pair]:
    """Weigh the ranker's chances with what the lexicon says, and leave out what is no synonym."""
    terms, pairs = found.terms, found.candidates.pairs
    if not len(pairs):
        return []
    chances, relations = weights.chances(found.evidence), found.dictionary.judge(pairs)
    # A lexicon lacks many true pairs, and lists many that hold only in a rare meaning.
    odds = chances / (1.0001 - chances)
    odds *= np.select([relations == each for each in (OPPOSITE, OTHER, RELATED)], [0, 0.4, 0.8], 1)
    for at in np.flatnonzero((relations == SYNONYM) & (odds > MIN_SCORE / 30)).tolist():
        odds[at] *= 1 + 30 * found.dictionary.overlap(*terms.take(pairs[at])) ** 1.5
    # What is added to a word mostly narrows it, as in a compound. `gal.` is another matter.
    spelling, (short, long) = found.candidates.spelling, np.sort(terms.lengths[pairs]).T
    dotted = [found.evidence.get(f"text dotted_{side}", np.zeros(len(pairs))) for side in (0, 1)]
    is_dotted = spelling.is_shortening & (np.maximum(*dotted) > 0.75)
    is_extended = (spelling.prefix + spelling.suffix == short) & (long - short >= 3)
    odds *= np.where(is_extended & (relations != SYNONYM) & ~is_dotted, 0.15, 1)
    scores = odds / (1 + odds) * ~found.is_name[pairs].any(axis=1)
    rows = np.flatnonzero(scores >= MIN_SCORE)
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    rows = rows[[relations[at] == SYNONYM or not _is_prefixed(*terms.take(pairs[at])) for at in rows]]

    # Of `films` and `movies` and the like, the shortest forms stand for all.
    groups: dict[int, list[int]] = {}
    for at, key in zip(rows.tolist(), keys_of(terms.families[pairs[rows]]).tolist(), strict=True):
        groups.setdefault(key, []).append(at)
    offered = {frozenset(terms.stems[each] for each in pairs[ats[0]]) for ats in groups.values()}
    judged = []
    for best, *others in groups.values():
        close = [best, *(at for at in others if scores[at] > 0.7 * scores[best])]
        at = min(close, key=lambda at: terms.lengths[pairs[at]].sum())
        first, second = (terms.stems[each] for each in pairs[at])
        if relations[at] != SYNONYM and _says_nothing_new(first, second, offered):
            continue
        judged.append(_describe(found, at, float(scores[best]), bool(relations[at] == SYNONYM), is_dotted[at]))
    return judged


def _is_prefixed(*terms: str) -> bool:
    """A prefix negates or narrows, in any language: `dehumidifier`, `atypical`, `non-smoker`."""
    short, long = sorted((term.replace("-", "") for term in terms), key=len)
    prefix = long.removesuffix(short)
    return long.endswith(short) and (len(prefix) > 1 or (prefix == "a" and short[0] != "e"))


def _says_nothing_new(
    first: tuple[str, ...], second: tuple[str, ...], offered: set[frozenset[tuple[str, ...]]]
) -> bool:
    """Whether one phrase only adds words to the other, or they differ by a pair of their own."""
    if set(first).isdisjoint(second):
        return False
    rests = [tuple(w for w in own if w not in other) for own, other in ((first, second), (second, first))]
    return not all(rests) or frozenset(rests) in offered or _is_prefixed(*map("".join, rests))


def _describe(found: Survey, at: int, score: float, is_listed: bool, is_dotted: bool) -> Pair:
    terms, spelling = found.terms, found.candidates.spelling
    common, rare = found.candidates.pairs[at].tolist()
    short, long = sorted((common, rare), key=terms.lengths.__getitem__)
    value = {name: float(column[at]) for name, column in found.evidence.items()}
    like_it = round(np.expm1(value["model edit_count"])) - 1

    kind: Kind = "synonym"
    word, synonym = common, rare
    if spelling.is_shortening[at] and (terms.lengths[short] <= 3 or is_dotted):
        kind, word, synonym = "abbreviation", short, long
    elif spelling.distance[at] <= 1 + (terms.lengths[short] >= 7) and spelling.prefix[at] + spelling.suffix[at] > 1:
        kind, word, synonym = "spelling", rare, common
        is_stray = terms.counts[common] > 20 * terms.counts[rare] and like_it < 10
        if is_stray and not found.dictionary.knows(terms.spelt[rare]):
            kind = "misspelling"

    reasons = ["in the lexicon"] * is_listed
    space = "text" if "text rank_0" in value else "model"
    ranks = [round(np.exp(value[f"{space} rank_{side}"])) for side in (0, 1)]
    reasons.append("each other's nearest" if max(ranks) == 1 else "close in use" if max(ranks) <= 5 else "alike in use")
    if kind == "spelling" and like_it >= 5:
        reasons.append(f"{like_it} other pairs differ so")
    if value["model parallel"]:
        reasons.append("other forms agree")
    for name, how in ("bracket", "one in brackets after the other"), ("or", "given as alternatives"):
        if (times := round(np.expm1(value.get(f"lists {name}", 0)))) >= 2:
            reasons.append(f"{how} {times} times")
    if value.get("lists and") == value.get("lists comma") == 0 and terms.counts[rare] >= 50:
        reasons.append("never listed together")
    is_sure = score >= SURE[kind] and (kind != "synonym" or is_listed)
    return Pair(
        terms.spelt[word], terms.spelt[synonym], kind, score, "; ".join(reasons), is_sure, kind == "misspelling"
    )
