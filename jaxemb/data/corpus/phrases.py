"""Choose a text's terms of several words, by how much each behaves as a whole."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jaxemb.config.corpus import MAX_PHRASE_WORDS, PhrasesConfig
from jaxemb.data.corpus import runs
from jaxemb.data.corpus.counting import Text, matching, places_in, strings
from jaxemb.data.corpus.marks import BREAK
from jaxemb.data.corpus.matching import Matcher, extend
from jaxemb.data.corpus.runs import Runs
from jaxemb.data.corpus.vocabulary import words_in

_COMMON_SHARE = 1e-3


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
    chosen = [_count_listed(text, config.listed)]
    if config.max_phrases or config.lexicon:
        frequent = text.counts[text.counts >= config.phrase_count]
        is_common = frequent > _COMMON_SHARE * text.total_words
        levels = runs.count_runs(text, config.phrase_count, MAX_PHRASE_WORDS + 1, is_common)
        scored = score_runs(text, levels)
        scored = scored.take(np.lexsort((*scored.parts.T, -scored.scores)))
        best = min(config.max_phrases, np.count_nonzero(scored.scores > config.min_score))
        is_kept = np.isin(_keys(scored.parts), _keys(_parts_of(text, config.lexicon)))
        is_kept[:best] = True
        chosen.append(scored.take(is_kept & ~np.isin(_keys(scored.parts), _keys(chosen[0].parts))))
    return Found(*map(np.concatenate, zip(*chosen, strict=True)))


def score_runs(text: Text, levels: list[Runs]) -> Found:
    words, total = levels[0], text.total_words
    tokens = text.tokens[: len(words.counts)]
    has_letter, is_odd = matching(tokens, r"\pL"), matching(tokens, r"^[^\pL\pN]|[_\s]|[.,;:!?)]$")
    ends = words.sides[:, runs.ENDS_CLAUSE]
    is_connector = (words.counts > _COMMON_SHARE * total) & (ends < 0.04)
    is_connector &= words.sides[:, runs.IS_NAME] < 0.25
    found = []
    for length in range(2, MAX_PHRASE_WORDS + 1):
        level, longer = levels[length - 1 : length + 1]
        head = tail = np.arange(len(level.counts))
        heads, tails = [], []
        for each in range(length - 1, 0, -1):
            head, tail = levels[each].heads[head], levels[each].tails[tail]
            heads.append(levels[each - 1].counts[head] / total)
            tails.append(levels[each - 1].counts[tail] / total)
        share = level.counts / total
        chance = np.max(np.array(heads) * np.array(tails[::-1]), axis=0, initial=0)
        cohesion = (np.log(share / chance) / -np.log(share)).clip(0, 1)
        extended = np.zeros(len(share), np.int64)
        np.maximum.at(extended, longer.heads, longer.counts)
        np.maximum.at(extended, longer.tails, longer.counts)
        sides, edges = level.sides.T, level.words[:, [0, -1]]
        closes = sides[runs.ENDS_CLAUSE] + 0.2 * sides[runs.BEFORE_COMMON]
        opens = sides[runs.AFTER_COMMON] + 0.5 * sides[runs.STARTS_CLAUSE]
        scores = cohesion * np.sqrt(closes.clip(max=0.5) * opens * (1 - extended / level.counts))
        scores *= (has_letter & ~is_connector)[edges].all(axis=1)
        parts = np.pad(level.words, [(0, 0), (0, MAX_PHRASE_WORDS - length)], constant_values=-1)
        found.append(Found(parts, level.counts, scores).take(~is_odd[level.words].any(axis=1)))
    return Found(*map(np.concatenate, zip(*found, strict=True)))


def _count_listed(text: Text, phrases: tuple[str, ...]) -> Found:
    parts = _parts_of(text, phrases)
    matcher, counts = Matcher(parts), np.zeros(len(parts), np.int64)
    for ids, marks in text.parts() if len(parts) else ():
        np.add.at(counts, matcher.find(ids, marks & BREAK > 0).phrases, 1)
    if missing := len(set(map(tuple, _split(text, phrases)))) - np.count_nonzero(counts):
        warnings.warn(
            f"{missing:,} of the listed phrases were left out: the text lacks them, or they have "
            f"more than {MAX_PHRASE_WORDS} words",
            stacklevel=5,
        )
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
