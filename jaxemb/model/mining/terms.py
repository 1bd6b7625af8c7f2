"""The terms that may be paired, and what their spelling says about a pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex
import Stemmer
from rapidfuzz.distance import OSA, LCSseq, Postfix, Prefix
from rapidfuzz.process import cpdist

from jaxemb.algorithms.arrays import unit
from jaxemb.data.lexicon.solr import STOP_WORDS
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model

MAX_TERMS = 65_000
"""So that a pair of terms, or a term and its context, fits in 32 bits."""
LANGUAGES = tuple(name for name in Stemmer.algorithms() if "porter" not in name)

# No digits: sizes and model numbers share their n-grams and contexts, and name different things.
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:[- \u200c][\p{L}\p{M}]+)*|(?:\p{L}\.)+\p{L}")
_WEAK_LETTERS = regex.compile(r"(?<=.)[aeiouy]|(.)(?=\1)")
_WORDS_TO_TELL_LANGUAGE = 4000
_ENGLISH_SHARE, _FORMS_COSINE = 0.45, 0.5


@dataclass(frozen=True, eq=False)
class Terms:
    """A model's most frequent words and phrases, under the model's ids."""

    spelt: list[str]
    """In lower case, with spaces between a phrase's words."""
    counts: np.ndarray
    vectors: np.ndarray
    """Centred, and of unit length."""
    language: str

    def __len__(self) -> int:
        return len(self.spelt)

    @cached_property
    def is_plain(self) -> np.ndarray:
        return np.array([is_plain(term) for term in self.spelt], bool) & (self.counts > 0)

    @cached_property
    def stem(self) -> Callable[[str], tuple[str, ...]]:
        return stemming(self.language)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {term: at for at, term in reversed(list(enumerate(self.spelt)))}

    @cached_property
    def stems(self) -> list[tuple[str, ...]]:
        return list(map(self.stem, self.spelt))

    @cached_property
    def families(self) -> np.ndarray:
        """[terms] The id of the most frequent term with the same stem."""
        first: dict[tuple[str, ...], int] = {}
        return np.array([first.setdefault(stem, at) for at, stem in enumerate(self.stems)])

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array(list(map(len, self.spelt)))

    @cached_property
    def initials(self) -> np.ndarray:
        return np.array([term[:1] for term in self.spelt])

    @cached_property
    def widths(self) -> np.ndarray:
        """[terms] How many words."""
        return np.array([term.count(" ") + 1 for term in self.spelt])

    def take(self, ids: np.ndarray) -> list[str]:
        return list(map(self.spelt.__getitem__, ids.tolist()))


def stemming(language: str) -> Callable[[str], tuple[str, ...]]:
    """What a search engine keeps of a term, whatever its hyphens and endings."""
    stems = Stemmer.Stemmer(language, 0).stemWords
    return lambda term: tuple(stems(term.lower().replace("-", " ").replace("_", " ").split()))


def is_plain(term: str) -> bool:
    """Whether a term is made of letters, and is more than a stop word or a fragment."""
    words = term.split(" ")
    is_whole = words[0] not in STOP_WORDS and words[-1] not in STOP_WORDS
    return len(term) > 1 and is_whole and bool(_PLAIN.fullmatch(term, concurrent=False))


def shortenings(word: str) -> list[str]:
    """The word, and what it is less any later letter. Words that are one slip apart share one."""
    return [word[:cut] + word[cut + 1 :] for cut in range(1, len(word) + 1)]


def is_easy_slip(typed: str, meant: str) -> bool:
    """Whether they differ only in vowels, in doubled letters, or in the letters' order."""
    skeletons = {_WEAK_LETTERS.sub("", word) for word in (typed, meant)}
    return len(skeletons) == 1 or sorted(typed) == sorted(meant)


def _centred(vectors: np.ndarray) -> np.ndarray:
    vectors = unit(np.asarray(vectors, np.float32))
    return unit(vectors - vectors.mean(axis=0))


def check_language(language: str | None) -> None:
    if language not in (None, *LANGUAGES):
        raise JaxembError(f"language must be one of {', '.join(LANGUAGES)}, not {language!r}")


def terms_of(model: Model, counts: np.ndarray | None = None, language: str | None = None) -> Terms:
    """`counts` are those of a text, if that is not the model's own."""
    check_language(language)
    size = min(len(model), MAX_TERMS)
    spelt = [model.vocabulary.spell(at).lower() for at in range(size)]
    if counts is None:
        counts = model.vocabulary.counts
    if not counts.any():  # Zipf's law, in a text in which the rarest word occurs 20 times.
        counts = 20 * size / np.arange(1, size + 1)
    vectors = _centred(model.vectors[:size])
    language = language or _language_of(spelt[:_WORDS_TO_TELL_LANGUAGE], vectors)
    return Terms(spelt, np.asarray(counts[:size], np.float32), vectors, language)


def _language_of(words: Sequence[str], vectors: np.ndarray) -> str:
    """English if WordNet knows the words; else that of the stemmer which best joins like words."""
    spelt_out = {word for word in words if word.isalpha() and len(word) > 3}
    known = spelt_out.intersection(chain(*wordnet_lexicon().synsets))
    if len(known) >= _ENGLISH_SHARE * len(spelt_out):
        return "english"

    def fit(language: str) -> float:
        first: dict[str, int] = {}
        stems = Stemmer.Stemmer(language, 0).stemWords(words)
        heads = np.array([first.setdefault(stem, at) for at, stem in enumerate(stems)])
        joined = np.flatnonzero(heads != np.arange(len(words)))
        return float(np.sum(np.vecdot(vectors[joined], vectors[heads[joined]]) - _FORMS_COSINE))

    fits = {language: fit(language) for language in LANGUAGES}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > max(0, 1.1 * fits["english"]) else "english"


class Spelling(NamedTuple):
    """How the two terms of each pair are spelt alike. All are [pairs]."""

    distance: np.ndarray
    """Letters to add, drop, change or swap."""
    prefix: np.ndarray
    suffix: np.ndarray
    shared: np.ndarray
    """The most letters that both hold in the same order."""
    is_shortening: np.ndarray
    """`qt` for `quart`."""
    edits: np.ndarray
    """The same number for pairs that differ in the same small way, as by `our` and `or`; or -1."""


def compare_spelling(terms: Terms, pairs: np.ndarray) -> Spelling:
    first, second = map(terms.take, pairs.T)
    scorers = OSA.distance, Prefix.similarity, Postfix.similarity, LCSseq.similarity
    distance, prefix, suffix, shared = (
        cpdist(first, second, scorer=scorer, dtype=np.int32) for scorer in scorers
    )
    short, long = np.sort(terms.lengths[pairs]).T
    suffix = np.minimum(suffix, short - prefix)
    is_shortening = (shared == short) & (prefix > 0) & (short <= 5) & (3 * short <= 2 * long)
    edits, numbers = np.full(len(pairs), -1), dict[tuple[object, ...], int]()
    small = np.flatnonzero((prefix + suffix >= 3) & (long - prefix - suffix <= 4))
    for at, start, end in zip(
        *(x.tolist() for x in (small, prefix[small], suffix[small])), strict=True
    ):
        parts = sorted(term[start : len(term) - end] for term in (first[at], second[at]))
        edits[at] = numbers.setdefault((*parts, start == 0, end == 0), len(numbers))
    return Spelling(distance, prefix, suffix, shared, is_shortening, edits)
