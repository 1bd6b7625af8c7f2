"""Find pairs of words that may be synonyms, for a person to review."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import snowballstemmer

from jaxemb.config.thesaurus import MiningConfig
from jaxemb.data.lexicon.relations import Lexicon, pair_keys, relate
from jaxemb.data.lexicon.sheets import Candidate
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.model.model import Model
from jaxemb.model.query.nearest import nearest_words

_NEGATION = re.compile(r"(un|non|dis|in|im|il|ir|anti)-?")


def mine_synonyms(
    model: Model, config: MiningConfig = MiningConfig(), lexicon: Lexicon | None = None
) -> list[Candidate]:
    """Words that are among each other's nearest, nearest first.

    Model numbers, forms of one word, negations and the lexicon's antonyms are left out.
    """
    # A search engine's stemmer already joins forms of one word.
    stem = cache(snowballstemmer.stemmer("english").stemWord)
    words = np.arange(min(config.top, len(model)))
    others, cosines = nearest_words(model, words, config.per_word, config.top)
    first, second, cosines = words.repeat(others.shape[1]), others.ravel(), cosines.ravel()
    keys = pair_keys(first, second)
    relations = relate(lexicon or wordnet_lexicon(), model.vocabulary)
    opposites = pair_keys(*np.concatenate([relations.antonyms, relations.opposed]).T)
    is_mutual = np.isin(keys, pair_keys(second, first)) & (first < second)
    kept = np.flatnonzero(is_mutual & (cosines >= config.min_cosine) & ~np.isin(keys, opposites))
    kept, counts = kept[np.argsort(-cosines[kept], kind="stable")], model.vocabulary.counts
    return [
        Candidate(model.words[a], model.words[b], float(cosine), int(counts[a]), int(counts[b]))
        for a, b, cosine in zip(first[kept], second[kept], cosines[kept], strict=True)
        if _may_be_synonyms(stem, model.words[a].casefold(), model.words[b].casefold())
    ]


def _may_be_synonyms(stem: Callable[[str], str], *words: str) -> bool:
    short, long = sorted(words, key=len)
    # Codes that differ in a digit share their n-grams and contexts, and name different things.
    if short == long or any(character.isdigit() for character in short + long):
        return False
    is_negation = long.endswith(short) and _NEGATION.fullmatch(long, 0, len(long) - len(short))
    return not is_negation and stem(short) != stem(long)
