"""Choose a text's terms of several words, by how much each behaves as a whole."""

import warnings
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jaxemb.config.corpus import MAX_PHRASE_WORDS, PhrasesConfig
from jaxemb.data.corpus.counting import Text, matching, places_in, strings
from jaxemb.data.corpus.marks import BREAK
from jaxemb.data.corpus.matching import Matcher, extend
from jaxemb.data.corpus.runs import COMMON_SHARE, Runs, count_runs, is_sign
from jaxemb.data.corpus.vocabulary import words_in

# A rare run's evidence is thin. One that occurs this often gets half of its score.
_TRUSTED_COUNT = 30
# Ready tokens may be punctuation or hold it, and a word with `_` could not be told from two.
_ODD_TOKEN = r"^[^\pL\pN]|[_\s\pZ]|[.,;:!?)\]]$"
# In scripts without capitals, such as Chinese, a whole word is often this short.
_SHORT_TOKEN = r"^[\p{Ll}\p{Lu}\pN]{1,2}$"


class Found(NamedTuple):
    """Phrases, one entry for each."""

    parts: np.ndarray
    """[phrases, 5] Their words, as ids of the text's tokens, and then -1."""
    counts: np.ndarray
    scores: np.ndarray

    def take(self, which: np.ndarray) -> "Found":
        return Found(*(each[which] for each in self))

    def spelt(self, text: Text) -> list[str]:
        """As a vocabulary spells them."""
        words = iter(text.tokens.take(self.parts[self.parts >= 0]).to_pylist())
        lengths = (self.parts >= 0).sum(axis=1).tolist()
        return ["_".join([next(words) for _ in range(length)]) for length in lengths]


def find_phrases(text: Text, config: PhrasesConfig) -> Found:
    """The listed phrases, then the best that are found, and then the lexicon's others."""
    chosen = [count_listed(text, config.listed)]
    if missing := len(set(map(tuple, _split(text, config.listed)))) - len(chosen[0].counts):
        warnings.warn(
            f"{missing:,} of the listed phrases were left out: the text lacks them, or they have "
            f"more than {MAX_PHRASE_WORDS} words",
            stacklevel=6,
        )
    frequent = text.tokens[: np.count_nonzero(text.counts >= config.phrase_count)]
    if (config.max_phrases or config.lexicon) and not is_sign(frequent).all():
        levels = count_runs(text, config.phrase_count, MAX_PHRASE_WORDS + 1)
        scored = score_runs(text, levels)
        scored = scored.take(np.lexsort((*scored.parts.T, -scored.scores)))
        best = min(config.max_phrases, np.count_nonzero(scored.scores > config.min_score))
        is_kept = np.isin(_keys(scored.parts), _keys(_parts_of(text, config.lexicon)))
        is_kept[:best] = True
        chosen.append(scored.take(is_kept & ~np.isin(_keys(scored.parts), _keys(chosen[0].parts))))
    return Found(*map(np.concatenate, zip(*chosen, strict=True)))


class _Words(NamedTuple):
    """[frequent words] What is known of each. Use tells function words, so no list is needed."""

    runs: Runs
    usual_end: float
    """How often a word is the last of its clause."""
    is_connector: np.ndarray
    """As `of` is. It may stand inside a term, but not end one."""
    cannot_start: np.ndarray
    seldom_starts: np.ndarray
    has_letter: np.ndarray
    is_short: np.ndarray
    is_odd: np.ndarray


def score_runs(text: Text, levels: list[Runs]) -> Found:
    """Each run that could be a phrase. Its score is a product of factors from 0 to 1.

    Their exponents were chosen so that WordNet's nouns come first, in two kinds of English text.
    """
    words, found = _describe_words(text, *levels[:2]), []
    for length in range(2, MAX_PHRASE_WORDS + 1):
        runs, longer = levels[length - 1 : length + 1]
        scores = _cohesion(levels[:length], text.total_words) * _wholeness(runs, longer)
        scores *= _placement(runs, words) * _shape(runs, words)
        scores *= runs.counts / (runs.counts + _TRUSTED_COUNT)
        parts = np.pad(runs.words, [(0, 0), (0, MAX_PHRASE_WORDS - length)], constant_values=-1)
        # Not even a lexicon makes a term of function words alone, as WordNet does of `in this`.
        is_out = words.is_connector[runs.words].all(axis=1) & (scores == 0)
        is_out |= words.is_odd[runs.words].any(axis=1)
        found.append(Found(parts, runs.counts, scores).take(~is_out))
    return Found(*map(np.concatenate, zip(*found, strict=True)))


def _cohesion(levels: list[Runs], total: int) -> np.ndarray:
    """The longest runs' normalised pointwise mutual information, where they split most easily."""
    head = tail = np.arange(len(levels[-1].counts))
    heads, tails = [], []
    for runs, shorter in pairwise(reversed(levels)):
        head, tail = runs.heads[head], runs.tails[tail]
        heads.append(shorter.counts[head] / total)
        tails.append(shorter.counts[tail] / total)
    share, chance = levels[-1].counts / total, np.multiply(heads, tails[::-1]).max(axis=0)
    return np.clip(np.log(share / chance) / -np.log(share), 0, 1)


def _wholeness(runs: Runs, longer: Runs) -> np.ndarray:
    """One word mostly extends a fragment, and boilerplate always has the same surroundings."""
    wholeness = (1 - runs.repeated) ** 0.7
    for shorter in longer.heads, longer.tails:
        extended = np.zeros_like(runs.counts)
        np.maximum.at(extended, shorter, longer.counts)
        wholeness *= (1 - extended / runs.counts) ** 0.35
    return wholeness


def _placement(runs: Runs, words: _Words) -> np.ndarray:
    """A term stands where a noun does: after a function word, and often last in its clause."""

    def reaches(shares: np.ndarray, enough: float) -> np.ndarray:
        """It is 1 if `enough` is 0, so text with no punctuation is judged by the rest."""
        return np.minimum(1, (shares + 0.02) / (enough + 0.02))

    last = runs.words[:, -1]
    opening = reaches(runs.follows_common + runs.starts_clause / 4, 0.7) ** 0.3
    ending = reaches(runs.ends_clause + runs.precedes_common / 7, 3 * words.usual_end) ** 0.5
    ending *= reaches(words.runs.ends_clause[last], 2 * words.usual_end) ** 0.4
    # A name may always come first, as a brand does in a title.
    return opening * np.maximum(ending, 0.4 * runs.starts_clause * words.runs.has_capital[last])


def _shape(runs: Runs, words: _Words) -> np.ndarray:
    """No number or function word stands at a term's edge, and few terms are long."""
    first, inner, last = runs.words[:, 0], runs.words[:, 1:-1], runs.words[:, -1]
    doubts = inner.shape[1] + words.is_connector[inner].sum(axis=1)
    shape = 0.55 ** (doubts + (words.is_short[first] | words.is_short[last]))
    # A word that is mostly found in this run is no function word, however small the text.
    first_is_free, last_is_free = 2 * runs.counts < words.runs.counts[[first, last]]
    shape[words.seldom_starts[first] & first_is_free] /= 4
    shape[words.cannot_start[first] & first_is_free | words.is_connector[last] & last_is_free] = 0
    return shape * (words.has_letter[first] & words.has_letter[last])


def _describe_words(text: Text, words: Runs, pairs: Runs) -> _Words:
    tokens = text.tokens[: len(words.counts)]
    shares = words.counts / text.total_words * ~is_sign(tokens)
    usual_end, is_plain = words.ends_clause @ shares / shares.sum(), words.has_capital < 0.25
    is_connector = (shares > COMMON_SHARE) & (words.ends_clause <= usual_end / 4)
    # German verbs end clauses as nouns do, but do not follow articles.
    is_connector |= (shares > 2 * COMMON_SHARE) & (words.follows_common < 0.3)
    is_connector &= is_plain
    # `new` and `clinical` end no clause either, but stand between a function word and a noun.
    is_adjective = (words.follows_common >= 0.5) & (words.precedes_common <= 0.3)
    cannot_start = is_connector & ~(is_adjective & (shares < 3 * COMMON_SHARE))
    # Unlike adjectives, `its`, `within` and `might` almost never follow the commonest word, `the`.
    after_top, is_after = np.zeros(len(shares)), pairs.words[:, 0] == (top := shares.argmax())
    after_top[pairs.words[is_after, 1]] = pairs.counts[is_after]
    seldom_starts = is_plain & (shares > COMMON_SHARE / 10) & is_connector[top]
    seldom_starts &= after_top < shares[top] * words.counts / 4
    spellings = (matching(tokens, each) for each in (r"\pL", _SHORT_TOKEN, _ODD_TOKEN))
    return _Words(words, usual_end, is_connector, cannot_start, seldom_starts, *spellings)


def count_listed(text: Text, phrases: Iterable[str]) -> Found:
    """Those that the text holds."""
    parts = _parts_of(text, phrases)
    matcher, counts = Matcher(parts), np.zeros(len(parts), np.int64)
    for ids, marks in text.parts() if len(parts) else ():
        np.add.at(counts, matcher.find(ids, marks & BREAK > 0).phrases, 1)
    return Found(parts, counts, np.ones(len(parts))).take(counts > 0)


def _split(text: Text, terms: Iterable[str]) -> list[list[str]]:
    spaced = (" ".join(words) for term in terms if len(words := words_in(term)) > 1)
    return [words for words in map(text.tokenizer.tokenize, spaced) if len(words) > 1]


def _parts_of(text: Text, terms: Iterable[str]) -> np.ndarray:
    """[phrases, 5] Each once. Single words are left out, as are phrases with an absent word."""
    split = [words for words in _split(text, terms) if len(words) <= MAX_PHRASE_WORDS]
    parts = np.full((len(split), MAX_PHRASE_WORDS), -1, np.int32)
    is_filled = np.arange(MAX_PHRASE_WORDS) < np.array(list(map(len, split)))[:, None]
    if split:
        words = strings([word for words in split for word in words])
        parts[is_filled] = places_in(words, text.tokens)
    parts = parts[(parts >= -1).all(axis=1)]
    return parts[np.sort(np.unique(_keys(parts), return_index=True)[1])]


def _keys(parts: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(parts), np.uint64)
    for words in parts.T:
        keys = extend(keys, words)
    return keys
