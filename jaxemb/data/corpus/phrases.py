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


def score_runs(text: Text, levels: list[Runs]) -> Found:
    """Each run that could be a phrase. Its score is a product of factors from 0 to 1."""
    words, total = levels[0], text.total_words
    tokens = text.tokens[: len(words.counts)]
    shares = words.counts / total * ~is_sign(tokens)
    is_odd, has_letter = matching(tokens, _ODD_TOKEN), matching(tokens, r"\pL")
    is_short = matching(tokens, _SHORT_TOKEN)
    usual_end = words.ends_clause @ shares / shares.sum()
    is_connector, cannot_start, seldom_starts = _function_words(levels, shares, usual_end)

    found = []
    for length in range(2, MAX_PHRASE_WORDS + 1):
        runs, longer = levels[length - 1 : length + 1]
        first, last, counts = runs.words[:, 0], runs.words[:, -1], runs.counts
        scores = _cohesion(levels[:length], total) * counts / (counts + _TRUSTED_COUNT)
        # A term is whole: no one word extends it, and its surroundings vary.
        for shorter in longer.heads, longer.tails:
            extended = np.zeros_like(counts)
            np.maximum.at(extended, shorter, longer.counts)
            scores *= (1 - extended / counts) ** 0.35
        scores *= (1 - runs.repeated) ** 0.7
        # It stands where a noun does: after a function word, and often last in its clause.
        opens = runs.follows_common + runs.starts_clause / 4
        closes = runs.ends_clause + runs.precedes_common / 7
        scores *= _reaches(opens, 0.7) ** 0.3 * _reaches(closes, 3 * usual_end) ** 0.5
        scores *= _reaches(words.ends_clause[last], 2 * usual_end) ** 0.4
        # Long runs, inner function words and letters or units at an edge are more often no term.
        doubts = length - 2 + is_connector[runs.words[:, 1:-1]].sum(axis=1)
        scores *= 0.55 ** (doubts + (is_short[first] | is_short[last]))
        # A word that is mostly found in this run is no function word, however small the text.
        is_free = 2 * counts < words.counts[first], 2 * counts < words.counts[last]
        scores *= np.where(seldom_starts[first] & is_free[0], 0.25, 1)
        scores *= ~(cannot_start[first] & is_free[0]) & ~(is_connector[last] & is_free[1])
        scores *= has_letter[first] & has_letter[last]
        parts = np.pad(runs.words, [(0, 0), (0, MAX_PHRASE_WORDS - length)], constant_values=-1)
        found.append(Found(parts, counts, scores).take(~is_odd[runs.words].any(axis=1)))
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


def _reaches(shares: np.ndarray, enough: float) -> np.ndarray:
    """It is 1 if `enough` is 0, so text with no punctuation is judged by its other evidence."""
    return np.minimum(1, (shares + 0.02) / (enough + 0.02))


def _function_words(
    levels: list[Runs], shares: np.ndarray, usual_end: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[words] Which are connectors, which cannot start a term, and which seldom do.

    They are told by their use, so that no language needs a list.
    """
    words, pairs = levels[:2]
    is_plain = words.has_capital < 0.25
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
    return is_connector, cannot_start, seldom_starts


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
