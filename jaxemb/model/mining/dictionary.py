"""What a lexicon says of a model's terms, and of pairs of them."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from jaxemb.algorithms.ranking import OPPOSITE, OTHER, RELATED, SYNONYM
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.lexicon.relations import Lexicon, relate
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.model.mining.candidates import keys_of
from jaxemb.model.mining.terms import Terms

UNJUDGED = -1
_COMMON_WORDS, _FULL_SHARE = 2000, 0.25


class Dictionary:
    """With no lexicon, English gets WordNet, and another language nothing."""

    def __init__(self, terms: Terms, vocabulary: Vocabulary, lexicon: Lexicon | None) -> None:
        if lexicon is None:
            lexicon = wordnet_lexicon() if terms.language == "english" else Lexicon()
        self.terms, self.lexicon = terms, lexicon
        self.meanings: dict[str, list[int]] = defaultdict(list)
        """The synsets of each term, in lower case and with spaces."""
        self._common: set[str] = set()
        for number, synset in enumerate(lexicon.synsets):
            for word in synset:
                self.meanings[term := word.lower().replace("_", " ")].append(number)
                if word.islower():
                    self._common.add(term)
        self.is_listed = np.array([term in self.meanings for term in terms.spelt])
        self.is_name = self.is_listed & [term not in self._common for term in terms.spelt]
        if len(self._common) < len(self.meanings) / 2:  # Its capitals are not those of names.
            self.is_name[:], self._common = False, set(self.meanings)
        common = self.is_listed[terms.is_plain & (terms.widths == 1)][:_COMMON_WORDS]
        self.is_full = bool(common.sum() > _FULL_SHARE * len(common))
        """Whether it has so many of the common words that a word which it lacks may be none."""
        found = relate(lexicon, vocabulary)
        self._relations = [
            (relation, pairs[(pairs[:, 0] < pairs[:, 1]) & (pairs[:, 1] < len(terms))])
            for relation, pairs in (
                (RELATED, found.related),
                (OPPOSITE, found.opposed),
                (OPPOSITE, found.antonyms),
                (SYNONYM, found.synonyms),
            )
        ]

    @property
    def synonyms(self) -> np.ndarray:
        return self._relations[-1][1]

    def judge(self, pairs: np.ndarray) -> np.ndarray:
        """[pairs] Each one's relation, or UNJUDGED unless the lexicon has both terms."""
        keys, found = keys_of(pairs), np.where(self.is_listed[pairs].all(axis=1), OTHER, UNJUDGED)
        for relation, listed in self._relations:
            found[np.isin(keys, keys_of(listed))] = relation
        return found

    def overlap(self, first: str, second: str) -> float:
        """The share of their meanings that two terms have in common: little for king and queen."""
        own, other = (set(self.meanings.get(term, ())) for term in (first, second))
        return len(own & other) / max(1, len(own) * len(other)) ** 0.5

    def knows(self, word: str) -> bool:
        """Whether it is a form of an ordinary word."""
        return word in self._common or self.terms.stem(word)[-1:] in self._stems

    @cached_property
    def _stems(self) -> set[tuple[str, ...]]:
        words = " ".join(word for word in self._common if word.isalpha() and len(word) > 2)
        return set(zip(self.terms.stem(words)))
