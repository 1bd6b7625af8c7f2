"""A word's senses, and names such as `bank#1`. Senses count from 0, the most frequent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from jaxemb.checks import checked
from jaxemb.data.corpus.vocabulary import Token
from jaxemb.errors import JaxembError, UnknownWordError
from jaxemb.model.model import Model
from jaxemb.model.senses import Reason
from jaxemb.model.typical import TYPICAL_WORDS

_NAME = re.compile(r"(.+)#([0-9]{1,9})")
_FREQUENT_WORDS, _RARITY_COST = 10_000, 0.05


@dataclass(frozen=True)
class Sense:
    """One sense of a word. It unpacks as `name, share, examples`."""

    name: str
    share: float
    """Of the word's occurrences."""
    examples: list[str] = field(default_factory=list)
    """Passages of the text, normalised and without rare words, if training was asked for some."""
    typical: list[str] = field(default_factory=list)
    """The words that mark its contexts, the most telling first."""
    label: str = ""
    """The name of the synset or of your own sense that it matches; else its first typical words."""
    definition: str | None = None
    synonyms: list[str] = field(default_factory=list)
    """The synset's other words."""
    synset: int | None = None
    """Its place in `wordnet_lexicon().synsets`."""
    reason: str | None = None
    """For a word's only sense, why it has no other: such as 'too rare' or 'none found'."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.name, self.share, self.examples))


def sense_name(word: str, sense: int) -> str:
    """`bank#1`, or the plain word for the sense -1."""
    return word if sense < 0 else f"{word}#{sense}"


def parse_sense(model: Model, word: str, sense: int | None = None) -> tuple[str, int | None]:
    """The word and the sense that a query asks for, if it exists. A real `c#7` is no sense."""
    named = sense is None and model.senses and word not in model and _NAME.fullmatch(word)
    if named and named[1] in model:
        word, sense = named[1], int(named[2])
    if sense is not None:
        count = len(sense_vectors(model, word))
        if not isinstance(sense, Integral) or not 0 <= sense < count:
            choices = "only sense 0" if count == 1 else f"senses 0 to {count - 1}"
            raise JaxembError(f"{word!r} has no sense {sense!r}: it has {choices}")
    return word, sense


def _word_id(model: Model, word: Token) -> int:
    if (found := model.vocabulary.find(word)) is None:
        raise UnknownWordError(f"{word!r} is not in the vocabulary, so it has no senses")
    return found


def sense_vectors(model: Model, word: str) -> np.ndarray:
    """[senses, dim] For a word of the vocabulary."""
    senses, index = model.require_senses(), _word_id(model, word)
    return senses.vectors[rows] if (rows := senses.rows(index)) else model.vectors[[index]]


def sense_shares(model: Model, word: str) -> np.ndarray:
    """[senses] Their shares of the word's occurrences."""
    senses = model.require_senses()
    index = senses.classifier.split_index[_word_id(model, word)]
    return senses.shares[index, : senses.sizes[index]] if index >= 0 else np.ones(1, np.float32)


@checked
def list_senses(model: Model, word: Token) -> list[Sense]:
    """The senses of a word of the vocabulary. Most have one, which has the word's own name."""
    senses, word_id = model.require_senses(), _word_id(model, word)
    word, rows = model.words[word_id], senses.rows(word_id)
    if not rows:
        reason = "NOT_RECORDED" if senses.reasons is None else Reason(senses.reasons[word_id]).name
        return [Sense(word, 1.0, reason=reason.lower().replace("_", " "))]

    typical = _near_centroids(model, word_id) if senses.typical is None else senses.typical[rows]
    listed = []
    for number, (row, share) in enumerate(zip(rows, sense_shares(model, word), strict=True)):
        examples = list(
            filter(None, (passage(model, ids) for ids in senses.examples[row].tolist()))
        )
        words = [model.words[other] for other in typical[number].tolist() if other >= 0]
        sense = Sense(sense_name(word, number), float(share), examples, words, ", ".join(words[:3]))
        if name := senses.names[row]:
            sense = replace(
                sense,
                label=name.label,
                definition=name.definition or None,
                synonyms=list(name.synonyms),
                synset=name.synset if name.synset >= 0 else None,
            )
        listed.append(sense)
    return listed


def passage(model: Model, ids: list[int]) -> str:
    return " ".join(model.vocabulary.spell(each) for each in ids if each >= 0)


def _near_centroids(model: Model, word_id: int) -> np.ndarray:
    """[senses, any] For a model that stores no typical words: frequent ones near each sense."""
    senses = model.require_senses()
    classifier, index = senses.classifier, senses.classifier.split_index[word_id]
    ids = np.arange(classifier.config.skipped, min(len(model), _FREQUENT_WORDS))
    directions = classifier.directions(index)[: senses.sizes[index]]
    cosines = directions @ classifier.table[ids[0] : ids[-1] + 1].T
    scores = (
        2 * cosines - cosines.mean(axis=0) - _RARITY_COST * np.log(ids + 1) - 9 * (ids == word_id)
    )
    best = np.argpartition(-scores, min(TYPICAL_WORDS, len(ids)) - 1)[:, :TYPICAL_WORDS]
    return ids[np.take_along_axis(best, np.take_along_axis(-scores, best, 1).argsort(), 1)]
