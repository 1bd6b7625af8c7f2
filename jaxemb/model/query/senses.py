"""A word's senses, and names such as `bank#1`. Senses count from 0, the most frequent."""

import re
from numbers import Integral
from typing import NamedTuple

import numpy as np

from jaxemb.errors import JaxembError, UnknownWordError
from jaxemb.model.model import Model

_NAME = re.compile(r"(.+)#([0-9]{1,9})")


class Sense(NamedTuple):
    """One sense of a word."""

    name: str
    share: float
    """Of the word's occurrences."""
    examples: list[str]
    """From the text, normalised and without its rare words."""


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


def _word_id(model: Model, word: str) -> int:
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
    slot = senses.classifier.slots[_word_id(model, word)]
    return senses.shares[slot, : senses.sizes[slot]] if slot >= 0 else np.ones(1, np.float32)


def list_senses(model: Model, word: str) -> list[Sense]:
    """The senses of a word of the vocabulary. Most have one, which has the word's own name."""
    senses, index = model.require_senses(), _word_id(model, word)

    def examples(row: int) -> list[str]:
        windows = (window[window >= 0] for window in senses.examples[row])
        return [" ".join(model.words[other] for other in ids) for ids in windows if len(ids)]

    shares = sense_shares(model, word).tolist()
    return [
        Sense(sense_name(model.words[index], number), shares[number], examples(row))
        for number, row in enumerate(senses.rows(index))
    ] or [Sense(model.words[index], 1.0, [])]
